// Hearts, gold and notices.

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
    const { health, gold } = hero.fields;
    mostHealth = Math.max(mostHealth, health);
    hearts.textContent = "♥".repeat(health).padEnd(mostHealth, "♡");
    hearts.ariaLabel = `Health ${health}`;
    element("gold", HTMLElement).textContent = `${gold} gold`;
    hud.hidden = false;
  });
  client.on("change", ({ mine, fields }, changed) => {
    if (mine && changed.includes("health") && fields.health === 0) notify("You fell, and lost half of your gold");
  });
  client.on("refusal", ({ message }) => notify(message));
  client.on("away", () => notify("Reconnecting…", Infinity));
  client.on("resume", () => notify(""));
  client.on("close", () => (hud.hidden = true));
}
