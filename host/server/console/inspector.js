// Shows the chosen entity's fields as they change.

import { element, List, setText } from "./dom.js";
import { FieldRow } from "./field.js";
import { nameOf, shorten } from "./format.js";
import { poll, Turns } from "./poll.js";

/** @import { Api } from "./api.js" */
/** @import { Reading } from "./field.js" */
/** @import { Entity, View } from "./types.js" */

const POLL_MS = 200;

export class Inspector {
  #api;
  #turns = new Turns();
  /** @type {string | undefined} */
  #path;
  /** @type {View | undefined} */
  #view;
  #box = element("fields", HTMLElement);
  /** @type {List<Reading>} A new version may give a field another type, which needs another input. */
  #list = new List(
    this.#box,
    ({ field }) => JSON.stringify([field.name, field.type]),
    ({ field }) => {
      const path = this.#path ?? "";
      return new FieldRow(field, (json) => this.#write(path, field.name, json));
    },
  );

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
  }

  /** @param {View | undefined} view The room's latest. */
  note(view) {
    this.#view = view;
    if (!this.#path) setText("entity-note", view ? "Click an entity on the map, or pick one above." : "");
  }

  /** @param {string} path The entity's, or empty for none. */
  open(path) {
    if (path === this.#path) return;
    const signal = this.#turns.next();
    this.#path = path;
    this.#list.show([]);
    setText("entity-title", "Fields");
    setText("entity-note", "");
    if (!path) return;
    poll({
      signal,
      everyMs: POLL_MS,
      ask: async () => {
        const tick = this.#view?.tick;
        this.#show(await this.#api.get(path, signal), tick);
      },
      failed: ({ status, message }) => {
        // Its last values stay, for a look at what it was.
        this.#setDisabled(true);
        setText("entity-note", status === 404 ? "This entity is gone." : message);
      },
    });
  }

  /**
   * @param {Entity} entity
   * @param {number | undefined} tick One that had run before the entity was read.
   */
  #show({ id, kind, owner, group, fields }, tick) {
    const session = this.#view?.sessions.find((session) => session.id === owner);
    const owned = owner
      ? `owned by ${session ? shorten(nameOf(session), 40) : `session ${owner}`}`
      : "no owner";
    setText("entity-title", `${kind} #${id}`);
    setText("entity-note", group ? `${owned} · group ${group}` : owned);
    this.#list.show(fields.map((field) => ({ field, tick })));
    this.#setDisabled(false);
  }

  /** @param {boolean} disabled */
  #setDisabled(disabled) {
    for (const input of this.#box.querySelectorAll("input, select"))
      input.toggleAttribute("disabled", disabled);
  }

  /**
   * Gives the tick that makes the change.
   * @param {string} path
   * @param {string} name
   * @param {string} json It goes as it was typed, since a JavaScript number would round a 64-bit integer.
   */
  async #write(path, name, json) {
    /** @type {{tick: number}} */
    const { tick } = await this.#api.send("PATCH", path, `{"fields":{${JSON.stringify(name)}:${json}}}`);
    return tick;
  }
}
