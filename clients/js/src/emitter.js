// Typed listeners.

/**
 * TypeScript refuses a function with fewer parameters than a union of tuples has, so the second type takes those.
 * Its two unlike signatures give no types to parameters: the first type alone does, and one narrows the next.
 * @template {unknown[]} Args
 * @typedef {((...args: Args) => void)
 *   | {(first: Args[0], second: Args[1]): void, <_>(first: Args[0], second: Args[1]): void}} Listener
 */

/** @template {Record<string, unknown[]>} Events The arguments of each event's listeners, by its name. */
export class Emitter {
  /** @type {Map<keyof Events, ((...args: any) => void)[]>} */
  #listeners;

  /** @param {readonly (keyof Events)[]} names */
  constructor(names) {
    this.#listeners = new Map(names.map((name) => [name, []]));
  }

  /**
   * Adds a listener, and returns a function that removes it.
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {Listener<Events[Name]>} listener
   * @returns {() => void}
   */
  on(name, listener) {
    if (!this.#listeners.has(name)) {
      throw new TypeError(`can't listen for "${String(name)}", only for ${[...this.#listeners.keys()].join(", ")}`);
    }
    // The lists are replaced rather than altered, so a listener may add and remove listeners.
    this.#listeners.set(name, [...this.#of(name), listener]);
    return () => void this.#listeners.set(name, this.#of(name).filter((other) => other !== listener));
  }

  /**
   * As with `EventTarget`, what a listener throws is reported as uncaught, and the others still run.
   * @protected
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {Events[Name]} args
   */
  emit(name, ...args) {
    for (const listener of this.#of(name)) {
      try {
        listener(...args);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  /** @param {keyof Events} name */
  #of(name) {
    return this.#listeners.get(name) ?? [];
  }
}
