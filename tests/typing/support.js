// Builds small games, and runs the binary and the type checker in folders outside the checkout.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** No test here is about speed. */
export const BUDGETS = ["tick_budget", "mod_tick_budget", "load_budget"].map((name) => `--limit=${name}=1min`);

assert.ok(process.env.TICKHOST, "set TICKHOST to the server's binary, such as target/debug/tickhost");
export const BINARY = resolve(process.env.TICKHOST);

// Games outside the checkout then share their compiled dependencies with those in it.
process.env.CARGO_TARGET_DIR = resolve(process.env.CARGO_TARGET_DIR || join(ROOT, "target"));

const SCRATCH = mkdtempSync(join(tmpdir(), "tickhost-typing-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** @param {string[]} path From the top of the checkout, or absolute. */
export function read(...path) {
  return readFileSync(resolve(ROOT, ...path), "utf8");
}

/** @param {string} name */
export function fixture(name) {
  return read("tests/typing/fixtures", name);
}

/**
 * A folder that lasts as long as this process.
 * @param {Record<string, string>} [files]
 */
export function newFolder(files = {}) {
  const folder = mkdtempSync(join(SCRATCH, "folder-"));
  writeFiles(folder, files);
  return folder;
}

/**
 * @param {string} folder
 * @param {Record<string, string>} files
 */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/**
 * Runs a program, whatever comes of it.
 * @param {string} cwd
 * @param {string} program
 * @param {string[]} words
 */
export async function attempt(cwd, program, ...words) {
  const child = spawn(program, words, { cwd, stdio: ["ignore", "pipe", "pipe"] });
  const [output, log, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { status, output, log };
}

/**
 * Runs a program, which must succeed.
 * @param {string} cwd
 * @param {string} program
 * @param {string[]} words
 */
export async function run(cwd, program, ...words) {
  const { status, output, log } = await attempt(cwd, program, ...words);
  assert.equal(status, 0, `${program} ${words.join(" ")}\n${output}${log}`);
  return { output, log };
}

/**
 * Runs `tickhost generate ts`, and gives what it prints.
 * @param {string} cwd
 * @param {string[]} words
 */
export async function generate(cwd, ...words) {
  return (await run(cwd, BINARY, "generate", "ts", ...words, ...BUDGETS)).output;
}

/**
 * Builds a game in Rust with the checkout's SDK and its locked versions, and gives the component's path.
 * @param {string} name Of its crate, which has a file of its own in the target folder.
 * @param {Record<string, string>} files
 */
export async function buildRust(name, files) {
  const manifest = `
    package = { name = "typing-${name}", edition = "2024" }
    lib.crate-type = ["cdylib"]
    dependencies.tickhost-guest.path = ${JSON.stringify(join(ROOT, "guest-sdk/rust"))}
    [workspace]`;
  const project = newFolder({ "Cargo.toml": manifest, "Cargo.lock": read("Cargo.lock"), ...files });
  await run(project, BINARY, "build", ".", "-o", "game.wasm");
  return join(project, "game.wasm");
}

/** @param {{name: string}} schema */
export function buildEcho(schema) {
  return buildRust(schema.name, { "src/lib.rs": fixture("echo.rs"), "src/schema.json": JSON.stringify(schema) });
}

/** The rules that `tickhost new` writes. In a project of their own they would compile its copy of the SDK again. */
export function buildStarter() {
  return buildRust("starter", { "src/lib.rs": read("host/cli/templates/rust/src/lib.rs") });
}

/**
 * A `tsconfig.json` with the strictest options that a page may have.
 * @param {object} [changes]
 */
export function tsconfig(changes) {
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    noUncheckedIndexedAccess: true,
    verbatimModuleSyntax: true,
    skipDefaultLibCheck: true,
    noEmit: true,
    target: "es2023",
    lib: ["es2023", "dom"],
    module: "esnext",
    moduleResolution: "bundler",
    types: [],
    ...changes,
  };
  return JSON.stringify({ compilerOptions });
}

/**
 * Runs `tsc` on a folder's project, and gives its errors.
 * @param {string} folder
 * @param {string[]} words
 */
export async function typeErrors(folder, ...words) {
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  const { status, output, log } = await attempt(folder, process.execPath, tsc, "--pretty", "false", ...words);
  const errors = output.split(/\n(?=\S)/).filter(Boolean);
  assert.equal(status === 0, errors.length === 0, log);
  return errors;
}

/**
 * A line of `file` that ends in `//~ text` must get an error that has the text. No other line or file may get one.
 * @param {string} folder
 * @param {string} file
 */
export async function checkMistakes(folder, file) {
  const marks = read(folder, file).split("\n").flatMap((line, index) => {
    const [, words] = line.split("//~ ");
    return words ? [{ place: `${file}(${index + 1},`, words }] : [];
  });
  assert.ok(marks.length > 0, `${file} marks no mistake`);
  const errors = await typeErrors(folder);
  const stray = errors.filter((error) => !marks.some(({ place }) => error.startsWith(place)));
  const missing = marks
    .map((mark) => ({ ...mark, errors: errors.filter((error) => error.startsWith(mark.place)) }))
    .filter(({ words, errors }) => !errors.some((error) => error.includes(words)));
  assert.deepEqual({ stray, missing }, { stray: [], missing: [] });
}

/**
 * The code blocks of a Markdown page that are in one of `languages`.
 * @param {string} page
 * @param {string[]} languages
 */
export function blocksIn(page, ...languages) {
  const markdown = read(page);
  return [...markdown.matchAll(/^```(\w*).*\n([^]*?)^```$/gm)]
    .filter(([, language]) => languages.includes(language))
    .map(({ 1: language, 2: code, index }) => ({ language, code, line: markdown.slice(0, index).split("\n").length }));
}
