// The room, hearts, the bag and notices.

/** @import { Client } from "./tickhost/index.js" */

let noticeTimer = 0;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${type.name} #${id}`);
}

/** @param {string} room */
export function title(room) {
  return room === "main" ? "Lobby" : room.charAt(0).toUpperCase() + room.slice(1);
}

/** @param {string} text */
export function notify(text, seconds = 2.5) {
  const notice = element("notice", HTMLElement);
  notice.textContent = text;
  clearTimeout(noticeTimer);
  if (seconds < Infinity) noticeTimer = window.setTimeout(() => notice.replaceChildren(), seconds * 1000);
}

/**
 * Keeps the HUD up to date until the client closes.
 * @param {Client} client
 */
export function showHud(client) {
  const [hud, hearts] = [element("hud", HTMLElement), element("hearts", HTMLElement)];
  let mostHealth = 0;
  notify("");

  client.on("frame", () => {
    const hero = client.mine("Hero");
    if (!hero) return;
    const { health, bag } = hero.fields;
    mostHealth = Math.max(mostHealth, health);
    hearts.textContent = "♥".repeat(health).padEnd(mostHealth, "♡");
    hearts.ariaLabel = `Health ${health}`;
    element("gold", HTMLElement).textContent = `${bag.gold} gold`;
    element("items", HTMLElement).textContent = bag.items.join(", ");
    element("room", HTMLElement).textContent = title(client.room ?? "");
    hud.hidden = false;
  });
  client.on("change", ({ mine, fields }, changed) => {
    if (mine && changed.includes("health") && fields.health === 0) notify("You fell, and lost half of your gold");
  });
  client.on("event", (name, payload) => name === "Stranded" && notify(`The portal is shut: ${payload.reason}`));
  client.on("move", () => notify(""));
  client.on("refusal", ({ message }) => notify(message));
  client.on("away", () => notify("Reconnecting…", Infinity));
  client.on("resume", () => notify(""));
  client.on("close", () => (hud.hidden = true));
}
