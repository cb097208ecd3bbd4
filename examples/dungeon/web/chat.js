// What players in all rooms say.

import { element, title } from "./hud.js";

/** @import { Client } from "./tickhost/index.js" */

const MAX_LINES = 6;

/**
 * Enter starts a line, and sends it.
 * @param {Client} client
 */
export function showChat(client) {
  const [lines, input] = [element("lines", HTMLElement), element("say", HTMLInputElement)];
  const closed = new AbortController();

  addEventListener("keydown", ({ key, target }) => {
    if (key !== "Enter" && key !== "Escape") return;
    if (target !== input) return key === "Enter" && input.focus();
    if (key === "Enter" && input.value.trim() && !client.away) client.send("Say", { text: input.value });
    input.value = "";
    input.blur();
  }, { signal: closed.signal });

  client.on("event", (name, said) => {
    if (name !== "Said") return;
    const [line, speaker] = [document.createElement("li"), document.createElement("b")];
    speaker.textContent = `${said.name} (${title(said.room)})`;
    line.append(speaker, ` ${said.text}`);
    lines.append(line);
    if (lines.children.length > MAX_LINES) lines.firstElementChild?.remove();
  });
  client.on("close", () => closed.abort());
}
