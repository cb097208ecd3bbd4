// The scoreboard, the clock and the messages. Names come from other players, so they only ever go in as text.

import { colour } from "./shapes.js";

/** @import { Client } from "./tickhost/index.js" */

/** @typedef {{ship: number, name: string, hue: number, gems: number}} Pilot */

const TOP_SCORES = 8;
const FEED_LINES = 5;
const TRANSPORT_NAMES = { webtransport: "WebTransport", websocket: "WebSocket" };

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

/**
 * Keeps the HUD up to date until the client closes.
 * @param {Client} client
 */
export function showHud(client) {
  const hud = element("hud", HTMLElement);
  const feed = element("feed", HTMLElement);
  feed.replaceChildren();

  /** @param {(Node | string)[]} parts */
  function report(...parts) {
    feed.append(make("li", ...parts));
    if (feed.children.length > FEED_LINES) feed.firstElementChild?.remove();
  }

  client.on("data", (name, value) => {
    if (name === "Scoreboard") showScores(value.pilots, client.mine("Ship")?.id);
    if (name === "Round") element("clock", HTMLElement).textContent = minutes(value.seconds_left);
  });
  client.on("event", (name, payload) => {
    if (name === "Downed") report(nameTag(payload.by), " shot down ", nameTag(payload.victim));
  });
  client.on("frame", () => {
    hud.hidden = false;
    element("energy", HTMLProgressElement).value = client.mine("Ship")?.fields.energy ?? 0;
  });
  client.on("resume", ({ wentBack }) => wentBack && report("The room went back to an earlier save"));
  for (const name of /** @type {const} */ (["frame", "status", "away", "resume"])) {
    client.on(name, () => {
      showBanner(client);
      showLink(client);
    });
  }
  client.on("close", () => (hud.hidden = true));
}

/**
 * @param {Pilot[]} pilots Best first.
 * @param {number | undefined} myShip
 */
function showScores(pilots, myShip) {
  const shown = pilots.filter((pilot, place) => place < TOP_SCORES || pilot.ship === myShip);
  element("scores", HTMLElement).replaceChildren(...shown.map((pilot) => {
    const row = make("li", nameTag(pilot), make("span", String(pilot.gems)));
    row.classList.toggle("me", pilot.ship === myShip);
    return row;
  }));
}

/** @param {Client} client */
function showBanner(client) {
  const winner = client.data.Round?.winner;
  let text = "";
  if (client.away) text = "Reconnecting…";
  else if (client.status.paused) text = `Paused: ${client.status.reason}`;
  else if (winner) text = `${winner.name} wins with ${winner.gems} gems`;
  else if (client.mine("Ship")?.fields.health === 0) text = "Shot down!";
  setText("banner", text);
}

/** @param {Client} client */
function showLink({ transport, roundTrip, away }) {
  const delay = roundTrip > 0 ? ` · ${Math.round(roundTrip * 1000)} ms` : "";
  setText("link", transport && !away ? TRANSPORT_NAMES[transport] + delay : "");
}

/**
 * Leaves the same text alone, which a screen reader would say again.
 * @param {string} id
 * @param {string} text
 */
function setText(id, text) {
  const found = element(id, HTMLElement);
  if (found.textContent !== text) found.textContent = text;
}

/** @param {number} seconds */
function minutes(seconds) {
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {Pilot} pilot */
function nameTag({ name, hue }) {
  const tag = make("bdi", name);
  tag.style.color = colour(hue, 75);
  return tag;
}

/**
 * @param {string} tag
 * @param {(Node | string)[]} children
 */
function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}
