// The scoreboard, and the labels over the scene. Names come from other players, so they only ever go in as text.

/** @import { Client, Entity, Moment } from "./tickhost/index.js" */
/** @import { Camera, Vec3 } from "./camera.js" */

const TOP_SCORES = 8;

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

export class Hud {
  #client;
  #camera;
  #labels = element("labels", HTMLElement);

  /** @type {Map<Entity, HTMLElement>} */
  #names = new Map();

  /**
   * @param {Client} client
   * @param {Camera} camera
   */
  constructor(client, camera) {
    this.#client = client;
    this.#camera = camera;
    this.#labels.replaceChildren();
    // The last session may have ended while the game was paused.
    element("banner", HTMLElement).textContent = "";

    client.on("spawn", (entity) => {
      if (entity.kind !== "Player") return;
      this.#names.set(entity, this.#labels.appendChild(tag(entity.fields.name, entity.fields.hue)));
      this.#showScores();
    });
    client.on("remove", (entity) => {
      this.#names.get(entity)?.remove();
      if (this.#names.delete(entity)) this.#showScores();
    });
    client.on("change", (_, fields) => fields.includes("score") && this.#showScores());
    client.on("event", (name, { at, points, hue }) => {
      // A hidden tab ends no animations, so its labels would pile up.
      if (name !== "Scored" || document.hidden) return;
      const label = this.#labels.appendChild(tag(`+${points}`, hue));
      label.className = "points";
      label.addEventListener("animationend", () => label.remove());
      if (!this.#pin(label, at)) label.remove();
    });
    client.on("status", ({ paused, reason }) => {
      element("banner", HTMLElement).textContent = paused ? `Paused: ${reason}` : "";
    });
    client.on("welcome", () => (element("hud", HTMLElement).hidden = false));
    client.on("close", () => (element("hud", HTMLElement).hidden = true));
  }

  /** @param {Moment} moment */
  draw(moment) {
    for (const [player, label] of this.#names) {
      const at = moment.position(player);
      label.hidden = !this.#pin(label, { ...at, y: at.y + 1 });
    }
  }

  /**
   * Puts a label over a point of the world, and says whether that is in front of the camera.
   * @param {HTMLElement} label
   * @param {Vec3} at
   */
  #pin(label, at) {
    const pixel = this.#camera.project(at);
    if (pixel) Object.assign(label.style, { left: `${pixel.x}px`, top: `${pixel.y}px` });
    return pixel !== null;
  }

  #showScores() {
    const ranked = this.#client.all("Player").toSorted((a, b) => b.fields.score - a.fields.score);
    const shown = ranked.filter((player, place) => place < TOP_SCORES || player.mine);
    element("scores", HTMLElement).replaceChildren(...shown.map(({ mine, fields }) => {
      const row = document.createElement("li");
      row.append(tag(fields.name, fields.hue), tag(String(fields.score), fields.hue));
      row.classList.toggle("me", mine);
      return row;
    }));
  }
}

/**
 * @param {string} text
 * @param {number} hue
 */
function tag(text, hue) {
  const made = document.createElement("bdi");
  made.textContent = text;
  made.style.color = `hsl(${hue} 80% 38%)`;
  return made;
}
