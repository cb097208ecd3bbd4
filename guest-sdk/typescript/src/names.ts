// The names of things in the schema.

export interface Names {
  /** Its name in the schema, if that isn't the one in the code. */
  name?: string;
  /** Its earlier names, so that a swap or a save keeps its values. */
  was?: string | readonly string[];
}

export function checkName(place: string, name: string): string {
  if (typeof name !== "string" || !/^[A-Za-z_][\w-]{0,63}$/.test(name)) {
    const rule = "up to 64 ASCII letters, digits, `_` or `-`, starting with a letter or `_`";
    throw new Error(`${place} can't have the name ${JSON.stringify(name)}: give it one of ${rule}`);
  }
  return name;
}

export function checkUnique(place: string, items: readonly { name: string }[]): void {
  const seen = new Set<string>();
  for (const { name } of items) {
    if (seen.has(name)) throw new Error(`${place} has \`${name}\` twice: remove one, or rename it`);
    seen.add(name);
  }
}

export function wasOf({ was = [] }: Names = {}): readonly string[] | undefined {
  return typeof was === "string" ? [was] : was.length > 0 ? was : undefined;
}
