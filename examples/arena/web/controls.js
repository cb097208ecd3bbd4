// Keyboard, mouse and touch, read as the game's `Steer` command.

/** @typedef {{x: number, y: number}} Point */

/**
 * A finger on the screen.
 * @typedef {object} Stick
 * @property {Point} from
 * @property {Point} to
 * @property {boolean} shoots
 */

/** How far a finger moves for full thrust, in pixels. */
export const STICK_RADIUS = 48;

export class Controls {
  /** @type {Map<number, Stick>} */
  sticks = new Map();

  /** @type {Set<string>} */
  #held = new Set();

  /**
   * Presses since the last read, so that a tap shorter than a tick counts.
   * @type {Set<string>}
   */
  #tapped = new Set();

  #aim = 0;
  #aimsWithMouse = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    addEventListener("keydown", ({ code }) => this.#press(code));
    addEventListener("keyup", ({ code }) => this.#held.delete(code));
    addEventListener("blur", () => this.#held.clear());
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());

    canvas.addEventListener("pointerdown", ({ pointerType, pointerId, x, y }) => {
      this.#aimsWithMouse = pointerType === "mouse";
      if (this.#aimsWithMouse) this.#press("Mouse");
      else this.sticks.set(pointerId, { from: { x, y }, to: { x, y }, shoots: x > innerWidth / 2 });
    });
    canvas.addEventListener("pointermove", ({ pointerType, pointerId, x, y }) => {
      const stick = this.sticks.get(pointerId);
      if (stick) stick.to = { x, y };
      this.#aimsWithMouse = pointerType === "mouse";
      // The player's ship is always in the middle of the screen.
      if (this.#aimsWithMouse) this.#aim = Math.atan2(y - innerHeight / 2, x - innerWidth / 2);
    });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(type, ({ pointerId }) => {
        this.#held.delete("Mouse");
        this.sticks.delete(pointerId);
      });
    }
  }

  read() {
    /** @param {string[]} codes */
    const down = (...codes) => Number(codes.some((code) => this.#held.has(code) || this.#tapped.has(code)));
    let thrust = {
      x: down("KeyD", "ArrowRight") - down("KeyA", "ArrowLeft"),
      y: down("KeyS", "ArrowDown") - down("KeyW", "ArrowUp"),
    };
    let firing = down("Space", "Mouse") === 1;
    this.#tapped.clear();

    let facing;
    for (const { from, to, shoots } of this.sticks.values()) {
      const pull = { x: (to.x - from.x) / STICK_RADIUS, y: (to.y - from.y) / STICK_RADIUS };
      if (shoots) [facing, firing] = [pull, true];
      else thrust = pull;
    }
    facing ??= thrust;
    if (!this.#aimsWithMouse && (facing.x || facing.y)) this.#aim = Math.atan2(facing.y, facing.x);
    return { thrust, aim: this.#aim, firing };
  }

  /** @param {string} code */
  #press(code) {
    if (document.activeElement instanceof HTMLInputElement && code !== "Mouse") return;
    this.#held.add(code);
    this.#tapped.add(code);
  }
}
