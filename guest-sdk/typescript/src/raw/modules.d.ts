// What the engine and the build provide.

declare module "tickhost:game/*" {
  const calls: object;
  export default calls;
}

declare module "tickhost-main" {
  const game: unknown;
  export default game;
}
