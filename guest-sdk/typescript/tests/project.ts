// A project in a scratch folder, for the binary in $TICKHOST.

import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const { TESTS = "", SCRATCH = "", TICKHOST = "tickhost" } = process.env;
const ROOT = join(TESTS, "../../..");

export interface Dump {
  data: Record<string, unknown>;
  entities: { id: number; kind: string; fields: Record<string, unknown> }[];
}

export function gameSource(name: string): string {
  return readFileSync(join(TESTS, "games", name), "utf8");
}

export class Project {
  readonly dir = mkdtempSync(join(SCRATCH, "project-"));

  constructor(source: string) {
    cpSync(join(ROOT, "host/cli/templates/typescript"), this.dir, { recursive: true });
    symlinkSync(join(ROOT, "node_modules"), join(this.dir, "node_modules"));
    this.write("src/game.ts", source);
  }

  write(name: string, text: string): void {
    writeFileSync(join(this.dir, name), text);
  }

  run(...flags: string[]): { isOk: boolean; out: string; log: string } {
    const options = { cwd: this.dir, encoding: "utf8", maxBuffer: 1 << 26 } as const;
    const { error, status, stdout, stderr } = spawnSync(TICKHOST, flags, options);
    if (error) throw error;
    return { isOk: status === 0, out: stdout, log: stderr };
  }

  /** Runs what was last built. */
  sim(mode: string, ticks: number, ...more: string[]): { isOk: boolean; log: string; world: Dump } {
    const flags = ["--ticks", String(ticks), "--set", `mode=${mode}`, "--limit", "tick_budget=20s", ...more];
    const { isOk, out, log } = this.run("sim", ".tickhost/game.wasm", "--dump", "--json", ...flags);
    return { isOk, log, world: JSON.parse(out || "{}").world };
  }
}
