// Picks an entity by its kind or its id, which also reaches those that aren't on the map.

import { element, optionsOf, setText } from "./dom.js";
import { nameOf, shorten } from "./format.js";

/** @import { Choice } from "./dom.js" */
/** @import { View } from "./types.js" */

const MAX_ROWS = 200;

export class Entities {
  #kinds = element("entity-kind", HTMLSelectElement);
  #rows = element("entities", HTMLSelectElement);
  #id = element("entity-id", HTMLInputElement);
  #showKinds = optionsOf(this.#kinds);
  #showRows = optionsOf(this.#rows);
  /** @type {View | undefined} */
  #view;
  #chosen = 0;

  /** @param {(id: number) => void} choose */
  constructor(choose) {
    this.#kinds.addEventListener("change", () => this.show(this.#view, this.#chosen));
    this.#rows.addEventListener("change", () => choose(Number(this.#rows.value)));
    // A list chooses at the press but says so at the release, and a view in between would undo the choice.
    this.#rows.addEventListener("mousedown", ({ target }) => {
      if (target instanceof HTMLOptionElement && !target.disabled) choose(Number(target.value));
    });
    this.#id.addEventListener("keydown", ({ key }) => {
      const digits = /^\s*#?(\d{1,15})\s*$/.exec(this.#id.value)?.[1];
      if (key !== "Enter" || !digits) return;
      choose(Number(digits));
      this.#id.value = "";
    });
  }

  /**
   * @param {View | undefined} view
   * @param {number} chosen
   */
  show(view, chosen) {
    const { kinds = [], entities = [], sessions = [] } = view ?? {};
    const newlyChosen = chosen === this.#chosen ? undefined : entities.find(([id]) => id === chosen);
    const kind =
      newlyChosen?.[1] ??
      Math.max(
        0,
        kinds.findIndex(({ name }) => name === this.#kinds.value),
      );
    [this.#view, this.#chosen] = [view, chosen];
    this.#kinds.disabled = this.#rows.disabled = this.#id.disabled = !view;
    // The labels have no counts, because a change would disturb the open menu.
    this.#showKinds(
      kinds.map(({ name }) => ({ value: name, label: name })),
      kinds[kind]?.name ?? "",
    );
    setText("entity-count", view ? String(entities.length + view.omitted) : "");

    const owners = new Map(sessions.map((session) => [session.id, shorten(nameOf(session), 40)]));
    const ofKind = entities.filter((row) => row[1] === kind).sort(([a], [b]) => a - b);
    /** @type {Choice[]} */
    const rows = ofKind
      .filter(([id], index) => index < MAX_ROWS || id === chosen)
      .map(([id, , owner]) => ({
        value: String(id),
        label: `#${id} ${owners.get(owner ?? 0) ?? ""}`.trim(),
      }));
    const more = (kinds[kind]?.count ?? 0) - rows.length;
    if (more > 0) rows.push({ value: "more", label: `and ${more} more`, disabled: true });
    this.#showRows(rows, String(chosen));
  }
}
