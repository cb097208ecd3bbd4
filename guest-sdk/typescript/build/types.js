// Checks the game's types, which the bundler only strips.

import { resolve } from "node:path";

import ts from "typescript";

/** @param {readonly ts.Diagnostic[]} diagnostics */
function failure(diagnostics) {
  const format = process.stderr.isTTY ? ts.formatDiagnosticsWithColorAndContext : ts.formatDiagnostics;
  const host = {
    getCanonicalFileName: String,
    getCurrentDirectory: process.cwd,
    getNewLine: () => "\n",
  };
  return new Error(format(diagnostics, host));
}

/**
 * Throws the errors in the project's own files. The SDK's are left out, which saves time, and lets the
 * project choose any options.
 * @param {{ sdk: string, main: string }} project
 */
export function checkTypes({ sdk, main }) {
  const config = ts.getParsedCommandLineOfConfigFile("tsconfig.json", undefined, {
    ...ts.sys,
    onUnRecoverableConfigFileDiagnostic(diagnostic) {
      throw failure([diagnostic]);
    },
  });
  if (config === undefined || config.errors.length > 0) throw failure(config?.errors ?? []);
  const program = ts.createProgram([...config.fileNames, resolve(main)], config.options);
  const own = program
    .getSourceFiles()
    .filter((file) => !resolve(file.fileName).startsWith(sdk) && !file.fileName.includes("/node_modules/"));
  const errors = [
    ...program.getOptionsDiagnostics(),
    ...own.flatMap((file) => [
      ...program.getSyntacticDiagnostics(file),
      ...program.getSemanticDiagnostics(file),
    ]),
  ];
  if (errors.length > 0) throw failure(errors);
}
