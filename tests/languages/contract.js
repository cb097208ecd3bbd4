// What the WIT declares.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { ROOT } from "./support.js";

/** Every function of the world `game`: an import as `interface.function`, and a hook by its own name. */
export function contract() {
  const folder = join(ROOT, "wit");
  const files = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  const wit = files.join("\n").replaceAll(/\/\/.*/g, "");
  const hooks = captures(wit, /^\s*export ([\w-]+);/gm);

  const names = [...wit.matchAll(/^interface ([\w-]+) \{(.*?)^\}/gms)].flatMap(([, name, body]) =>
    captures(body, /([\w-]+): func\b/g).map((func) => (hooks.includes(name) ? func : `${name}.${func}`)),
  );
  assert.equal(names.length, wit.match(/\bfunc\b/g)?.length, "the WIT has a function that this can't read");
  return names;
}

/**
 * @param {string} text
 * @param {RegExp} pattern
 */
function captures(text, pattern) {
  return [...text.matchAll(pattern)].map((match) => match[1]);
}
