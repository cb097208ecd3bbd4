// Joins the game, its packages and the SDK into the one module that the engine takes.

import { existsSync } from "node:fs";
import { SourceMap } from "node:module";
import { join, resolve } from "node:path";

import * as esbuild from "esbuild";

/**
 * For each line of the bundle that isn't the SDK's: from which column on it is which `file:line`.
 * `src/runtime/failures.ts` reads it.
 * @param {string} code
 * @param {SourceMap} map
 * @param {string} sdk
 */
function placesOf(code, map, sdk) {
  /** @type {Record<number, [number, string][]>} */
  const places = {};
  code.split("\n").forEach((text, line) => {
    /** @type {[number, string][]} */
    const found = [];
    for (const { index } of text.matchAll(/\w+|\S/g)) {
      const entry = map.findEntry(line, index);
      if (!("generatedLine" in entry) || entry.generatedLine !== line) continue;
      const file = decodeURIComponent(entry.originalSource);
      if (resolve(file).startsWith(sdk)) break;
      const place = `${file}:${entry.originalLine + 1}`;
      if (found.at(-1)?.[1] !== place) found.push([index + 1, place]);
    }
    // The engine counts from 1, and this table takes the first line.
    if (found.length > 0) places[line + 2] = found;
  });
  return places;
}

/**
 * Rewrites the engine's report of an exception at the game's top level.
 * @param {Error} error
 * @param {Record<number, [number, string][]>} places
 */
function explain(error, places) {
  const lines = error.message.replace(/^.*?JavaScript module evaluation: (Error: )?/s, "").split("\n");
  const explained = lines.flatMap((text) => {
    if (!/^\s+at /.test(text)) return text.trim() === "" ? [] : [text];
    const [, line, column] = /user\.js:(\d+):(\d+)/.exec(text) ?? [];
    const found = places[Number(line)];
    const place = found?.findLast(([start]) => start <= Number(column)) ?? found?.[0];
    return place === undefined ? [] : [`    at ${place[1]}`];
  });
  return new Error(explained.join("\n"));
}

/** @param {{ sdk: string, name: string, main: string }} project */
export async function bundle({ sdk, name, main }) {
  if (!existsSync(main)) {
    throw new Error(`there is no ${main}: write the game there, or name its file as "main" in package.json`);
  }
  const { outputFiles } = await esbuild
    .build({
      entryPoints: [join(sdk, "src/runtime/entry.ts")],
      alias: { tickhost: join(sdk, "src/index.ts"), "tickhost-main": resolve(main) },
      external: ["tickhost:game/*", "wasi:*"],
      define: { TICKHOST_PROJECT: JSON.stringify(name.replace(/^@.*\//, "").replace(/[^\w-]/g, "-")) },
      bundle: true,
      format: "esm",
      platform: "neutral",
      mainFields: ["module", "main"],
      target: "es2023",
      // A kind is named after its class, which the bundler renames when two files use one name.
      keepNames: true,
      sourcemap: "external",
      sourcesContent: false,
      outfile: "game.js",
      write: false,
      logLevel: "silent",
    })
    .catch(async (/** @type {esbuild.BuildFailure} */ { errors }) => {
      if (errors.some(({ text }) => text.includes('for import "default"') && text.includes(main))) {
        throw new Error(`${main}: end it with \`export default game({ .. })\``);
      }
      throw new Error((await esbuild.formatMessages(errors, { kind: "error" })).join(""));
    });
  const output = (/** @type {string} */ end) =>
    outputFiles.find(({ path }) => path.endsWith(end))?.text ?? "";
  const code = output(".js");
  const places = placesOf(code, new SourceMap(JSON.parse(output(".map"))), sdk);
  return {
    source: `const TICKHOST_PLACES = ${JSON.stringify(places)};\n${code}`,
    explain: (/** @type {Error} */ error) => explain(error, places),
  };
}
