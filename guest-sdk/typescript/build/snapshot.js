// Runs the bundle's top level in the engine, and keeps the engine as it then is as the component.

import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { componentize } from "componentize-qjs";

/**
 * Nothing is written until `save`. A component whose inputs are the same is left alone, so that the host
 * finds its compiled code again.
 * @param {{ sdk: string, source: string }} project
 */
export async function snapshot({ sdk, source }) {
  const own = (/** @type {string} */ name) => join(sdk, "..", name);
  const [component, stamp, witPath] = [own("game.wasm"), own("game.inputs"), own("engine")];
  const world = join(sdk, "build/engine.wit");

  const hash = createHash("sha256").update(source);
  const contract = readdirSync(own("wit")).map((name) => join(own("wit"), name));
  for (const file of [world, join(sdk, "package.json"), ...contract]) hash.update(readFileSync(file));
  const inputs = hash.digest("hex");
  if (existsSync(component) && existsSync(stamp) && readFileSync(stamp, "utf8") === inputs) {
    return { save() {} };
  }

  rmSync(witPath, { recursive: true, force: true });
  cpSync(own("wit"), join(witPath, "deps/game"), { recursive: true });
  cpSync(world, join(witPath, "engine.wit"));
  const made = await componentize({ witPath, world: "engine", jsSource: source, sync: true });
  return {
    save() {
      rmSync(stamp, { force: true });
      // Another process may be reading the last one.
      writeFileSync(`${component}.new`, made.component);
      renameSync(`${component}.new`, component);
      writeFileSync(stamp, inputs);
    },
  };
}
