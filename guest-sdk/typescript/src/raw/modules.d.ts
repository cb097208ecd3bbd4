// What the engine and the build provide.

declare module "tickhost:game/*" {
  const calls: object;
  export default calls;
}

declare module "tickhost-main" {
  const game: unknown;
  export default game;
}

declare module "wasi:cli/stderr@*" {
  const calls: { getStderr(): { blockingWriteAndFlush(bytes: Uint8Array): void } };
  export default calls;
}

declare module "wasi:cli/exit@*" {
  const calls: { exit(status: { tag: "ok" | "err" }): never };
  export default calls;
}

declare module "wasi:random/insecure@*" {
  const calls: { getInsecureRandomU64(): bigint };
  export default calls;
}

/** The name in the project's package.json. */
declare const TICKHOST_PROJECT: string;

/** For each of the game's lines in the bundle: from which column on it is which `file:line`. */
declare const TICKHOST_PLACES: Record<number, [number, string][] | undefined>;

/** It writes to the server's log. */
// eslint-disable-next-line no-var -- Only this form merges with the declarations of Node and the DOM.
declare var console: Console;

interface Console {
  log(...parts: unknown[]): void;
  error(...parts: unknown[]): void;
  warn(...parts: unknown[]): void;
  info(...parts: unknown[]): void;
  debug(...parts: unknown[]): void;
}
