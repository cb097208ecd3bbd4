// Builds the project in the current folder into .tickhost/game.wasm. `tickhost build` runs it.

import { fileURLToPath } from "node:url";

import { install, readJson } from "./build/install.js";

const sdk = fileURLToPath(new URL(".", import.meta.url));

async function build() {
  const manifest = readJson("package.json");
  install({ sdk, manifest });

  // These import the tools, so they come after the installation.
  const { bundle } = await import("./build/bundle.js");
  const { snapshot } = await import("./build/snapshot.js");
  const { name = "game", main = "src/game.ts" } = manifest;
  const { source, explain } = await bundle({ sdk, name, main });

  // The engine has a thread of its own, and works while types are checked.
  const taking = snapshot({ sdk, source }).catch(explain);
  const { checkTypes } = await import("./build/types.js");
  checkTypes({ sdk, main });
  const outcome = await taking;
  if (outcome instanceof Error) throw outcome;
  outcome.save();
}

build().catch((error) => {
  // A snapshot that is still being taken would keep the process waiting.
  process.stderr.write(`${error.message.trimEnd()}\n`, () => process.exit(1));
});
