// Joins the game, and ties the client to the map, the controls, the scene and the HUD.

import { connect, renderLoop } from "./tickhost/index.js";

import { showChat } from "./chat.js";
import { control } from "./controls.js";
import { element, notify, showHud } from "./hud.js";
import { loadLevel } from "./level.js";
import { Scene } from "./scene.js";

const canvas = element("scene", HTMLCanvasElement);
const menu = element("menu", HTMLFormElement);

// A sandboxed page may get no "submit". Enter clicks the button too.
element("play", HTMLButtonElement).addEventListener("click", (event) => {
  event.preventDefault();
  play(element("name", HTMLInputElement).value);
});

/** The secret that finds this browser's bag again. A sandboxed page has no storage, and gets a new one each time. */
function playerId() {
  const random = crypto.getRandomValues(new Uint8Array(16));
  const fresh = Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
  try {
    return (localStorage.dungeonPlayer ??= fresh);
  } catch {
    return fresh;
  }
}

/** @param {string} name */
function play(name) {
  const client = connect({ name, parameters: { player: playerId() } });
  const scene = new Scene(canvas, client);
  menu.hidden = true;
  showHud(client);
  showChat(client);
  control(client, canvas);
  renderLoop(client, (moment, seconds) => scene.draw(moment, seconds));

  // Each room names its map, and gives it a new version when the file is edited.
  let wanted = "";
  client.on("move", () => ([wanted, scene.level] = ["", undefined]));
  client.on("frame", async () => {
    const { file, version } = client.data.CurrentMap ?? {};
    const edition = `${file} ${version}`;
    if (!file || edition === wanted) return;
    wanted = edition;
    try {
      const level = await loadLevel(file, version);
      // A later map may have overtaken this one.
      if (edition === wanted) scene.level = level;
    } catch (error) {
      notify(`The map didn't load: ${error}`, Infinity);
    }
  });

  client.on("close", (close) => {
    element("reason", HTMLElement).textContent = `Disconnected (${close.name}): ${close.reason}`;
    menu.hidden = false;
  });
}
