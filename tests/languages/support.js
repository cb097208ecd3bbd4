// Builds the test games, and runs the binary on them.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const HERE = join(ROOT, "tests/languages");

/** The slowest comes first, so that the others run beside it. */
export const LANGUAGES = ["python", "typescript", "go", "c", "rust"];

/** The time-out only ends a test that hangs. */
export const SUITE = { concurrency: 2, timeout: 3_600_000 };

/** No test here is about speed. */
export const BUDGETS = ["tick_budget", "mod_tick_budget", "load_budget"].map((name) => `--limit=${name}=1min`);

assert.ok(process.env.TICKHOST, "set TICKHOST to the server's binary, such as target/debug/tickhost");
export const BINARY = resolve(process.env.TICKHOST);

// Rust projects outside the checkout then share their compiled dependencies with those in it.
const TARGET = (process.env.CARGO_TARGET_DIR = resolve(process.env.CARGO_TARGET_DIR || join(ROOT, "target")));

const SCRATCH = mkdtempSync(join(tmpdir(), "tickhost-languages-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** An empty folder outside the checkout, which lasts as long as this process. */
export function newFolder() {
  return mkdtempSync(join(SCRATCH, "folder-"));
}

/**
 * Runs the binary, whatever comes of it.
 * @param {string[]} words
 */
export async function attempt(words, env = process.env) {
  const child = spawn(BINARY, words, { env, stdio: ["ignore", "pipe", "pipe"] });
  const [output, log, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { status, output, log };
}

/**
 * Runs the binary, which must succeed.
 * @param {string[]} words
 */
export async function tickhost(...words) {
  const { status, output, log } = await attempt(words);
  assert.equal(status, 0, `tickhost ${words.join(" ")}\n${log}`);
  return { output, log };
}

/**
 * Runs `check` or `sim`, and gives what it reports.
 * @param {string[]} words
 */
export async function report(...words) {
  return JSON.parse((await tickhost(...words, ...BUDGETS, "--json")).output);
}

/**
 * Gives the flag that has `sim` play these lines.
 * @param {object[]} lines
 */
export function script(...lines) {
  const path = join(newFolder(), "script.jsonl");
  writeFileSync(path, lines.map((line) => JSON.stringify(line)).join("\n"));
  return `--script=${path}`;
}

/**
 * Gives the path of a copy of the component, which no later build changes.
 * @param {string} project
 */
export async function build(project) {
  const component = join(newFolder(), "game.wasm");
  await tickhost("build", project, "-o", component);
  return component;
}

/**
 * Makes a function that does its work once for each list of arguments.
 * @template T
 * @param {(...names: string[]) => T} work
 * @returns {(...names: string[]) => T}
 */
export function shared(work) {
  const results = new Map();
  return (...names) => {
    const key = names.join();
    if (!results.has(key)) results.set(key, work(...names));
    return results.get(key);
  };
}

/** The component of `tests/languages/LANGUAGE/NAME`. The Rust ones are members of the workspace. */
export const componentOf = shared((language, name) => {
  const source = join(HERE, language, name);
  return build(language === "rust" ? source : mirror(source, join(TARGET, "languages", language, name)));
});

/**
 * What a build leaves in the copy stays for the next run, and `tickhost build` decides whether it is still good.
 * @param {string} source
 * @param {string} copy
 */
function mirror(source, copy) {
  const sourcesIn = (/** @type {string} */ folder) =>
    readdirSync(folder).filter((name) => ![".tickhost", ".venv", "node_modules"].includes(name));
  mkdirSync(copy, { recursive: true });
  for (const name of sourcesIn(copy)) rmSync(join(copy, name), { recursive: true });
  for (const name of sourcesIn(source)) cpSync(join(source, name), join(copy, name), { recursive: true });
  return copy;
}
