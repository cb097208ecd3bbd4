// Builds and updates elements. Names, values and logs come from games and players, so they only go in as text.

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
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [className]
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Leaves equal text alone, so that a selection in it lasts.
 * @param {HTMLElement | string} target An element, or its id.
 * @param {string} text
 */
export function setText(target, text) {
  const node = typeof target === "string" ? element(target, HTMLElement) : target;
  if (node.textContent === text) return;
  node.textContent = text;
  if (node.classList.contains("clip")) node.title = text;
}

/**
 * @param {HTMLElement} tag
 * @param {string} state Its text, which also picks its colour.
 */
export function setTag(tag, state) {
  setText(tag, state);
  tag.dataset.state = state;
}

/**
 * @template T
 * @typedef {{node: HTMLElement, update: (item: T) => void}} Row
 */

/**
 * Keeps an element's children in step with a list. A row lasts as long as its key, and so does the focus in it.
 * @template T
 */
export class List {
  #parent;
  #keyOf;
  #create;
  /** @type {Map<unknown, Row<T>>} */
  #rows = new Map();

  /**
   * @param {HTMLElement} parent
   * @param {(item: T) => unknown} keyOf
   * @param {(item: T) => Row<T>} create
   */
  constructor(parent, keyOf, create) {
    this.#parent = parent;
    this.#keyOf = keyOf;
    this.#create = create;
  }

  /** @param {T[]} items */
  show(items) {
    const wanted = new Map(items.map((item) => [this.#keyOf(item), item]));
    for (const [key, { node }] of this.#rows) {
      if (wanted.has(key)) continue;
      node.remove();
      this.#rows.delete(key);
    }
    let next = this.#parent.firstChild;
    for (const [key, item] of wanted) {
      const row = this.#rows.get(key) ?? this.#create(item);
      this.#rows.set(key, row);
      row.update(item);
      if (row.node === next) next = next.nextSibling;
      else this.#parent.insertBefore(row.node, next);
    }
  }
}

/** @typedef {{value: string, label: string, disabled?: boolean}} Choice */

/**
 * Gives a function that sets the options of a `select`, and which of them is chosen.
 * @param {HTMLSelectElement} select
 * @returns {(choices: Choice[], chosen: string) => void}
 */
export function optionsOf(select) {
  /** @type {List<Choice>} */
  const list = new List(
    select,
    ({ value }) => value,
    ({ value, disabled = false }) => {
      const node = Object.assign(make("option"), { value, disabled });
      return { node, update: ({ label }) => setText(node, label) };
    },
  );
  return (choices, chosen) => {
    list.show(choices);
    if (select.value !== chosen) select.value = chosen;
  };
}

/**
 * Clears a canvas and sizes it to its box. Its context then counts in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser has no 2D canvas");
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== across || canvas.height !== down)
    Object.assign(canvas, { width: across, height: down });
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "10.5px system-ui, sans-serif";
  return { context, width, height };
}
