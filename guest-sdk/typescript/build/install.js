// Installs the project's packages, which include the build's tools.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** @param {string} path */
export function readJson(path) {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    throw new Error(`${path}: ${/** @type {Error} */ (error).message}`, { cause: error });
  }
}

/**
 * Looks where Node would, so a workspace's packages count.
 * @param {string} name
 * @returns {string | undefined}
 */
function installedVersion(name, folder = process.cwd()) {
  const path = join(folder, "node_modules", name, "package.json");
  if (existsSync(path)) return readJson(path).version;
  return dirname(folder) === folder ? undefined : installedVersion(name, dirname(folder));
}

function runNpm() {
  const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  const shell = process.platform === "win32";
  const { error, status } = spawnSync("npm", ["install", ...flags], { stdio: "inherit", shell });
  if (error)
    throw new Error(`can't run npm, which comes with Node.js or as the package \`npm\`: ${error.message}`);
  if (status !== 0) throw new Error("`npm install` failed, and says why above");
}

/** @param {{ sdk: string, manifest: { dependencies?: object, devDependencies?: object } }} project */
export function install({ sdk, manifest }) {
  /** @type {Record<string, string>} */
  const wanted = { ...manifest.dependencies, ...manifest.devDependencies };
  for (const [tool, version] of Object.entries(readJson(join(sdk, "package.json")).peerDependencies)) {
    // How values cross to the host differs between versions of the engine. The other tools may be newer.
    if (tool === "componentize-qjs" ? wanted[tool] !== version : !(tool in wanted)) {
      throw new Error(`package.json: put "${tool}": "${version}" in "devDependencies"`);
    }
  }

  // Only npm can tell whether a range is met, so the stamp keeps what it was last asked for.
  const stamp = join(sdk, "..", "installed.json");
  const last = existsSync(stamp) ? readJson(stamp) : {};
  const isMet = Object.entries(wanted).every(([name, range]) => {
    const found = installedVersion(name);
    return found === range || (found !== undefined && last[name]?.join() === [range, found].join());
  });
  if (isMet) return;
  runNpm();
  const installed = Object.entries(wanted).map(([name, range]) => [name, [range, installedVersion(name)]]);
  writeFileSync(stamp, JSON.stringify(Object.fromEntries(installed)));
}
