// Runs the tests. Node can't load TypeScript or the host's modules, so each file is bundled first.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import * as esbuild from "esbuild";

const tests = fileURLToPath(new URL(".", import.meta.url));
const out = mkdtempSync(join(tmpdir(), "tickhost-typescript-"));

/**
 * What needs the host is tested in it, by the games in `games`.
 * @type {esbuild.Plugin}
 */
const withoutHost = {
  name: "without-host",
  setup(build) {
    build.onResolve({ filter: /^tickhost:game\// }, ({ path }) => ({ path, namespace: "host" }));
    build.onLoad({ filter: /./, namespace: "host" }, () => ({ contents: "export default {}" }));
  },
};

try {
  await esbuild.build({
    entryPoints: [join(tests, "*.test.ts")],
    outdir: out,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    format: "esm",
    platform: "node",
    keepNames: true,
    sourcemap: "inline",
    define: { TICKHOST_PROJECT: '"tested"' },
    plugins: [withoutHost],
  });
  const files = readdirSync(out).map((name) => join(out, name));
  const flags = ["--enable-source-maps", "--test", "--test-reporter=spec"];
  const env = { ...process.env, TESTS: tests, SCRATCH: out };
  process.exitCode = spawnSync(process.execPath, [...flags, ...files], { stdio: "inherit", env }).status ?? 1;
} finally {
  rmSync(out, { recursive: true });
}
