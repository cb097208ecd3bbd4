// Keyboard and touch, sent as the game's `Steer` and `Interact` commands.

import { element } from "./hud.js";

/** @import { Client } from "./tickhost/index.js" */
/** @import { Point } from "./level.js" */

/** How far a finger moves for full speed, in pixels. */
const STICK_RADIUS = 40;

/**
 * Steers the client's hero until the client closes.
 * @param {Client} client
 * @param {HTMLCanvasElement} canvas
 */
export function control(client, canvas) {
  const closed = new AbortController();
  const options = { signal: closed.signal };
  const chat = element("say", HTMLInputElement);
  /** @type {Set<string>} */
  const held = new Set();
  /**
   * Presses since the last command, so that a tap shorter than a tick counts.
   * @type {Set<string>}
   */
  const tapped = new Set();
  /** @type {{finger: number, from: Point, pull: Point} | undefined} */
  let stick;

  /** @param {string} code */
  function press(code) {
    held.add(code);
    tapped.add(code);
  }

  addEventListener("keydown", ({ code, repeat, target }) => repeat || target === chat || press(code), options);
  addEventListener("keyup", ({ code }) => held.delete(code), options);
  addEventListener("blur", () => held.clear(), options);
  for (const [id, code] of Object.entries({ strike: "Space", use: "KeyE" })) {
    const button = element(id, HTMLButtonElement);
    button.addEventListener("pointerdown", () => press(code), options);
    button.addEventListener("pointerleave", () => held.delete(code), options);
  }

  canvas.addEventListener("pointerdown", ({ pointerId, x, y }) => {
    canvas.setPointerCapture(pointerId);
    stick = { finger: pointerId, from: { x, y }, pull: { x: 0, y: 0 } };
  }, options);
  canvas.addEventListener("pointermove", ({ pointerId, x, y }) => {
    if (stick?.finger !== pointerId) return;
    stick.pull = { x: (x - stick.from.x) / STICK_RADIUS, y: (y - stick.from.y) / STICK_RADIUS };
  }, options);
  canvas.addEventListener("lostpointercapture", ({ pointerId }) => {
    if (stick?.finger === pointerId) stick = undefined;
  }, options);

  let sent = "";
  function send() {
    if (client.away || !client.mine("Hero")) return;
    /** @param {string[]} codes */
    const down = (...codes) => Number(codes.some((code) => held.has(code) || tapped.has(code)));
    const heading = stick?.pull ?? {
      x: down("KeyD", "ArrowRight") - down("KeyA", "ArrowLeft"),
      y: down("KeyS", "ArrowDown") - down("KeyW", "ArrowUp"),
    };
    const steer = { heading, striking: down("Space") === 1 };
    if (JSON.stringify(steer) !== sent) client.send("Steer", steer);
    sent = JSON.stringify(steer);
    if (tapped.has("KeyE")) client.send("Interact", {});
    tapped.clear();
  }

  client.on("welcome", () => {
    const timer = setInterval(send, client.tickSeconds * 1000);
    client.on("close", () => clearInterval(timer));
  });
  // The game stops a hero whose player is away.
  client.on("resume", () => (sent = ""));
  client.on("move", () => (sent = ""));
  client.on("close", () => closed.abort());
}
