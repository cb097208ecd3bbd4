// A build on a machine that lacks the compiler.

import assert from "node:assert/strict";
import { test } from "node:test";

import { attempt, LANGUAGES, newFolder, tickhost } from "./support.js";

const GO_ARCHIVE = `go1.26.3.linux-${process.arch === "arm64" ? "arm64" : "amd64"}.tar.gz`;

/** The program that is looked for, and the command that installs it. */
const ADVICE = {
  rust: ["rustc", "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh"],
  typescript: ["node", "sudo apt-get install nodejs npm"],
  python: ["python3", "sudo apt-get install python3 python3-venv"],
  go: ["go", `curl -fL https://go.dev/dl/${GO_ARCHIVE} | tar -xzC ~/.local && export PATH=~/.local/go/bin:$PATH`],
  c: ["clang", "sudo apt-get install clang-19 lld-19 wasi-libc libclang-rt-19-dev-wasm32"],
};

for (const language of LANGUAGES) {
  const [program, command] = ADVICE[language];

  test(`without ${program}, a build prints the command that installs it`, async () => {
    const project = newFolder();
    await tickhost("new", project, "--lang", language);

    const { status, log } = await attempt(["build", project], { PATH: newFolder() });
    assert.equal(status, 1, log);
    assert.ok(log.includes(`there is no \`${program}\``), log);
    assert.equal(/run:\s+(.*?)( +#.*)?$/m.exec(log)?.[1], command, log);
  });
}
