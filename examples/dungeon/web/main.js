// Joins the game, and ties the client to the map, the controls, the scene and the HUD.

import { connect, renderLoop } from "./tickhost/index.js";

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

/** @param {string} name */
function play(name) {
  const client = connect({ name });
  const scene = new Scene(canvas, client);
  menu.hidden = true;
  showHud(client);
  control(client, canvas);
  renderLoop(client, (moment, seconds) => scene.draw(moment, seconds));

  // The game names its map, and gives it a new version when the file is edited.
  let wanted = "";
  client.on("data", async () => {
    const { file, version } = client.data.CurrentMap;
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
