// The keyboard, read as the game's `Steer` command, and where the pointer is held down.

export class Controls {
  /** @type {Set<string>} */
  #held = new Set();

  /**
   * Presses since the last read, so that a tap shorter than a tick counts.
   * @type {Set<string>}
   */
  #tapped = new Set();

  #pointer = { x: 0, y: 0 };

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    addEventListener("keydown", ({ code, target }) => target instanceof HTMLInputElement || this.#press(code));
    addEventListener("keyup", ({ code }) => this.#held.delete(code));
    addEventListener("blur", () => this.#held.clear());
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("pointermove", ({ x, y }) => (this.#pointer = { x, y }));
    canvas.addEventListener("pointerdown", ({ x, y }) => {
      this.#pointer = { x, y };
      this.#press("Pointer");
    });
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => this.#held.delete("Pointer"));
  }

  read() {
    /** @param {string[]} codes */
    const down = (...codes) => Number(codes.some((code) => this.#held.has(code) || this.#tapped.has(code)));
    const heading = {
      x: down("KeyD", "ArrowRight") - down("KeyA", "ArrowLeft"),
      y: down("KeyS", "ArrowDown") - down("KeyW", "ArrowUp"),
    };
    const steer = { heading, jumping: down("Space") === 1 };
    const pointer = down("Pointer") ? this.#pointer : null;
    this.#tapped.clear();
    return { steer, pointer };
  }

  /** @param {string} code */
  #press(code) {
    this.#held.add(code);
    this.#tapped.add(code);
  }
}
