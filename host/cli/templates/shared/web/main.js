// The server provides the client, and tells it the game's kinds and commands.
import { connect, renderLoop } from "./tickhost/index.js";

// For types in your editor, run this in the game's folder, and again when the schema changes:
//   tickhost generate ts . -o web/game.d.ts --with-client
/** @import { Game } from "./game.js" */
/** @import { Client } from "./tickhost/index.js" */

/** The side of the field, as the rules have it. */
const SIDE = 600;

const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));
const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("field"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

const name = new URLSearchParams(location.search).get("name") ?? `Player ${Math.ceil(Math.random() * 99)}`;
/** @type {Client<Game>} */
const client = connect({ name });
client.on("close", ({ reason }) => (notice.textContent = `Disconnected: ${reason}`));
await client.ready;
notice.textContent = "Collect the gems. Steer with the arrow keys or WASD.";

/** @type {Set<string>} */
const held = new Set();

function steer() {
  const push = (/** @type {string[]} */ ...keys) => Number(keys.some((key) => held.has(key)));
  const x = push("ArrowRight", "KeyD") - push("ArrowLeft", "KeyA");
  const y = push("ArrowDown", "KeyS") - push("ArrowUp", "KeyW");
  if (!client.closed) client.send("Steer", { heading: { x, y } });
}

addEventListener("keydown", ({ code, repeat }) => {
  held.add(code);
  if (!repeat) steer();
});
addEventListener("keyup", ({ code }) => {
  held.delete(code);
  steer();
});
addEventListener("blur", () => {
  held.clear();
  steer();
});

/**
 * @param {{x: number, y: number}} at
 * @param {number} radius
 * @param {string} colour
 */
function disc(at, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
  pen.fill();
}

pen.scale(canvas.width / SIDE, canvas.height / SIDE);
pen.font = "14px system-ui";
pen.textAlign = "center";

// `moment` gives positions between two ticks, so that motion is smooth.
renderLoop(client, (moment) => {
  pen.clearRect(0, 0, SIDE, SIDE);
  for (const gem of client.all("Gem")) disc(moment.position(gem), 8, "#ffd166");
  for (const player of client.all("Player")) {
    const at = moment.position(player);
    disc(at, 16, player.mine ? "#4cc9f0" : "#f07178");
    pen.fillText(`${player.fields.name}: ${player.fields.score}`, at.x, at.y - 22);
  }
});
