// Joins the game, and ties the client to the controls, the scene and the HUD.

import { connect, renderLoop } from "./tickhost/index.js";

import { Camera } from "./camera.js";
import { Controls } from "./controls.js";
import { element, Hud } from "./hud.js";
import { Renderer } from "./renderer.js";
import { Scene } from "./scene.js";

const canvas = element("scene", HTMLCanvasElement);
const menu = element("menu", HTMLFormElement);
const controls = new Controls(canvas);
const renderer = new Renderer(canvas);

// A sandboxed page may get no "submit". Enter clicks the button too.
element("play", HTMLButtonElement).addEventListener("click", (event) => {
  event.preventDefault();
  play(element("name", HTMLInputElement).value);
});

/** @param {string} name */
function play(name) {
  const room = new URLSearchParams(location.search).get("room") || undefined;
  const client = connect({ name, room });
  const camera = new Camera();
  const [scene, hud] = [new Scene(client), new Hud(client, camera)];
  menu.hidden = true;

  renderLoop(client, (moment, seconds) => {
    const me = client.mine("Player");
    if (!me) return;
    camera.follow(moment.position(me), seconds);
    renderer.draw(scene.things(moment, seconds), camera, (moment.tick + moment.alpha) * client.tickSeconds);
    hud.draw(moment);
  });

  // The game reads input once a tick, so sending it more often gains nothing.
  let steering = 0;
  let sent = "";
  function startSteering() {
    clearInterval(steering);
    sent = "";
    steering = window.setInterval(() => {
      const { steer, pointer } = controls.read();
      if (JSON.stringify(steer) !== sent) client.send("Steer", steer);
      sent = JSON.stringify(steer);
      if (pointer) client.send("Throw", camera.rayThrough(pointer));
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
