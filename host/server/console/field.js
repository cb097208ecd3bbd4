// One field of an entity: its live value, in an input that edits it.

import { explain } from "./api.js";
import { make, setText } from "./dom.js";
import { rounded } from "./format.js";

/** @import { Field } from "./types.js" */

/** @typedef {{field: Field, tick: number | undefined}} Reading A field, read after this tick. */
/** @typedef {"live" | "draft" | "pending" | "refused"} State */

let rowsMade = 0;

export class FieldRow {
  node;
  #input;
  #label;
  #note = make("p");
  #write;
  #field;
  /** @type {State} */
  #state = "live";
  /** The user is in the input and may be about to type, so its text stands still. */
  #isHeld = false;
  /** @type {{tick: number} | undefined} The edit that is pending, and when it is due. */
  #edit;

  /**
   * @param {Field} field
   * @param {(json: string) => Promise<number>} write Gives the tick that makes the change.
   */
  constructor(field, write) {
    this.#field = field;
    this.#write = write;
    const cases = casesOf(field.type);
    this.#input = cases ? this.#menu(cases) : this.#textBox();
    this.#input.id = `field-${++rowsMade}`;
    this.#input.ariaLabel = field.name;
    this.#note.id = `${this.#input.id}-note`;
    this.#note.role = "status";
    this.#input.setAttribute("aria-describedby", this.#note.id);
    this.#label = make("label", "clip", field.name, make("small", "", typeName(field.type)));
    this.#label.htmlFor = this.#input.id;
    this.node = make("li", "", this.#label, this.#input, this.#note);
  }

  /** @param {Reading} reading */
  update({ field, tick }) {
    this.#field = field;
    this.#label.title = `${field.name}: ${JSON.stringify(field.type)}\nsync: ${field.sync}, audience: ${field.audience}`;
    if (this.#edit && (tick ?? 0) >= this.#edit.tick) this.#enter("live");
    this.#showValue();
  }

  /** @param {string[]} cases As JSON. */
  #menu(cases) {
    const select = make("select", "", ...cases.map((json) => new Option(String(JSON.parse(json)), json)));
    select.addEventListener("change", () => this.#submit(select.value));
    return select;
  }

  #textBox() {
    const input = Object.assign(make("input"), { spellcheck: false, autocomplete: "off" });
    input.addEventListener("focus", () => {
      const shown = input.value;
      this.#isHeld = false;
      this.#showValue();
      this.#isHeld = true;
      if (input.value !== shown) input.select();
    });
    input.addEventListener("pointerdown", () => (this.#isHeld = true));
    input.addEventListener("blur", () => (this.#isHeld = false));
    input.addEventListener("input", () => this.#enter("draft", "Enter sets it, and Escape leaves it."));
    input.addEventListener("keydown", ({ key, isComposing }) => {
      if (isComposing) return;
      this.#isHeld = key !== "Enter" && key !== "Escape";
      if (key === "Enter" && this.#state !== "live") this.#submit(input.value);
      if (key === "Escape" && this.#state !== "pending") this.#enter("live");
      this.#showValue();
    });
    return input;
  }

  /** @param {string} typed */
  async #submit(typed) {
    const isBare = this.#field.type === "string" && !typed.trimStart().startsWith('"');
    const json = isBare ? JSON.stringify(typed) : typed.trim();
    try {
      JSON.parse(json);
    } catch {
      return this.#enter("refused", 'This isn\'t JSON, such as 12, [1, 2] or "text".');
    }
    this.#enter("pending", "Pending until the next tick.");
    const edit = (this.#edit = { tick: Infinity });
    try {
      edit.tick = await this.#write(json);
    } catch (error) {
      if (edit === this.#edit) this.#enter("refused", explain(error));
    }
  }

  /**
   * @param {State} state
   * @param {string} [note]
   */
  #enter(state, note = "") {
    this.#edit = undefined;
    this.#state = this.node.dataset.state = state;
    this.#input.ariaInvalid = String(state === "refused");
    setText(this.#note, note);
  }

  #showValue() {
    // A menu has no draft to correct, so after a refusal it goes back to the true value.
    const isLive =
      this.#state === "live" || (this.#state === "refused" && this.#input instanceof HTMLSelectElement);
    // Rounding lets a vector fit. An edit starts from the exact value, so that it changes only what was typed.
    const text = this.#input === document.activeElement ? this.#field.text : rounded(this.#field.text);
    if (isLive && !this.#isHeld && this.#input.value !== text) this.#input.value = text;
  }
}

/**
 * All values of a type that has few, as JSON.
 * @param {Field["type"]} type
 */
function casesOf(type) {
  if (typeof type === "object") return type.enum?.map((name) => JSON.stringify(name));
  return type === "bool" ? ["false", "true"] : undefined;
}

/** @param {Field["type"]} type */
function typeName(type) {
  return typeof type === "string" ? type : Object.keys(type).join();
}
