// Joins the game, and ties the client to the controls, the scene and the HUD.

import { Predictor, connect, renderLoop } from "./tickhost/index.js";

import { Controls } from "./controls.js";
import { fly } from "./flight.js";
import { element, showHud } from "./hud.js";
import { Scene } from "./scene.js";

const canvas = element("scene", HTMLCanvasElement);
const menu = element("menu", HTMLFormElement);
const controls = new Controls(canvas);

// A sandboxed page may get no "submit". Enter clicks the button too.
element("play", HTMLButtonElement).addEventListener("click", (event) => {
  event.preventDefault();
  play(element("name", HTMLInputElement).value);
});

/** @param {string} name */
function play(name) {
  const room = new URLSearchParams(location.search).get("room") || undefined;
  const client = connect({ name, room });
  const scene = new Scene(canvas, client);
  menu.hidden = true;
  showHud(client);
  const predictor = new Predictor(client, {
    command: "Steer",
    read: (consume) => controls.read(consume),
    step: (ship, steer, dt) => fly(client, ship, steer, dt),
  });
  renderLoop(client, (moment, seconds) => {
    const me = predictor.update(seconds);
    if (me) scene.draw(moment, seconds, me, controls.sticks);
  });

  client.on("close", (close) => {
    element("reason", HTMLElement).textContent = `Disconnected (${close.name}): ${close.reason}`;
    menu.hidden = false;
  });
}
