// Joins the game, and ties the client to the controls, the scene and the HUD.

import { connect, renderLoop } from "./tickhost/index.js";

import { Controls } from "./controls.js";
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
  renderLoop(client, (moment, seconds) => scene.draw(moment, seconds, controls.sticks));

  // The game reads input once a tick, so sending it more often gains nothing.
  let steering = 0;
  let sent = "";
  function startSteering() {
    clearInterval(steering);
    sent = "";
    steering = window.setInterval(() => {
      const steer = controls.read();
      if (JSON.stringify(steer) !== sent) client.send("Steer", steer);
      sent = JSON.stringify(steer);
    }, client.tickSeconds * 1000);
  }
  client.on("welcome", startSteering);
  // A swap may change a tick's length, and a paused game misses what it is sent.
  client.on("schema", startSteering);
  client.on("status", startSteering);

  client.on("close", (close) => {
    clearInterval(steering);
    element("reason", HTMLElement).textContent = `Disconnected (${close.name}): ${close.reason}`;
    menu.hidden = false;
  });
}
