// Builds the project in the current folder into .tickhost/game.wasm. `tickhost build` runs it.

import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const sdk = fileURLToPath(new URL(".", import.meta.url));

/** @param {string} path */
function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}

/** @param {string} tool */
function installedVersion(tool) {
  try {
    return createRequire(import.meta.url)(`${tool}/package.json`).version;
  } catch {
    return undefined;
  }
}

function checkTools() {
  if (parseInt(process.versions.node) < 20) {
    throw new Error(`the build needs Node.js 20 or later, and this is ${process.version}`);
  }
  for (const [tool, wanted] of Object.entries(readJson(join(sdk, "package.json")).peerDependencies)) {
    const found = installedVersion(tool);
    // How values cross to the host differs between versions of the engine. The other tools may be newer.
    if (found === undefined || (tool === "componentize-qjs" && found !== wanted)) {
      throw new Error(`package.json: put "${tool}": "${wanted}" in "devDependencies"`);
    }
  }
}

async function build() {
  checkTools();
  const { bundle } = await import("./build/bundle.js");
  const { componentize } = await import("componentize-qjs");
  const { name = "game", main = "src/game.ts" } = readJson("package.json");
  const { source, explain } = await bundle({ sdk, name, main });

  // The engine runs the game's top level and takes a snapshot, on a thread of its own while types are checked.
  const witPath = join(sdk, "..", "wit");
  const snapshot = componentize({ witPath, world: "game", jsSource: source, sync: true }).catch(explain);
  const { checkTypes } = await import("./build/types.js");
  checkTypes({ sdk, main });
  const outcome = await snapshot;
  if (outcome instanceof Error) throw outcome;
  writeFileSync(join(sdk, "..", "game.wasm"), outcome.component);
}

build().catch((error) => {
  // A snapshot that is still being taken would keep the process waiting.
  process.stderr.write(`${error.message.trimEnd()}\n`, () => process.exit(1));
});
