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

/** The names by which mouse buttons count as keys, with their bits in an event's `buttons`. */
const MOUSE_BUTTONS = Object.entries({ MouseLeft: 1, MouseRight: 2 });

export class Controls {
  /** @type {Map<number, Stick>} */
  sticks = new Map();

  /** @type {Set<string>} */
  #held = new Set();

  /**
   * Presses since the last input was sent, so that a tap shorter than a tick counts.
   * @type {Set<string>}
   */
  #tapped = new Set();

  #aim = 0;
  #aimsWithMouse = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    addEventListener("keydown", ({ code }) => {
      if (!(document.activeElement instanceof HTMLInputElement)) this.#press(code);
    });
    addEventListener("keyup", ({ code }) => this.#held.delete(code));
    addEventListener("blur", () => this.#held.clear());
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());

    canvas.addEventListener("pointerdown", ({ pointerType, pointerId, buttons, x, y }) => {
      this.#aimsWithMouse = pointerType === "mouse";
      if (this.#aimsWithMouse) this.#click(buttons);
      else this.sticks.set(pointerId, { from: { x, y }, to: { x, y }, shoots: x > innerWidth / 2 });
    });
    canvas.addEventListener("pointermove", ({ pointerType, pointerId, buttons, x, y }) => {
      const stick = this.sticks.get(pointerId);
      if (stick) stick.to = { x, y };
      this.#aimsWithMouse = pointerType === "mouse";
      if (!this.#aimsWithMouse) return;
      // The player's ship is always in the middle of the screen.
      this.#aim = Math.atan2(y - innerHeight / 2, x - innerWidth / 2);
      // While one button is held, a press or release of another comes as a move.
      this.#click(buttons);
    });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(type, ({ pointerId }) => {
        this.#click(0);
        this.sticks.delete(pointerId);
      });
    }
  }

  /** @param {boolean} consume Whether this is sent to the game, which uses up the taps. */
  read(consume) {
    /** @param {string[]} codes */
    const down = (...codes) => Number(codes.some((code) => this.#held.has(code) || this.#tapped.has(code)));
    let thrust = {
      x: down("KeyD", "ArrowRight") - down("KeyA", "ArrowLeft"),
      y: down("KeyS", "ArrowDown") - down("KeyW", "ArrowUp"),
    };
    let firing = down("Space", "MouseLeft") === 1;
    let zapping = down("ShiftLeft", "ShiftRight", "KeyE", "MouseRight") === 1;
    if (consume) this.#tapped.clear();

    let facing;
    for (const { from, to, shoots } of this.sticks.values()) {
      const pull = { x: (to.x - from.x) / STICK_RADIUS, y: (to.y - from.y) / STICK_RADIUS };
      if (!shoots) thrust = pull;
      else if (facing) zapping = true;
      else [facing, firing] = [pull, true];
    }
    facing ??= thrust;
    if (!this.#aimsWithMouse && (facing.x || facing.y)) this.#aim = Math.atan2(facing.y, facing.x);
    return { thrust, aim: this.#aim, firing, zapping };
  }

  /** @param {number} buttons Those of the mouse that are down. */
  #click(buttons) {
    for (const [code, bit] of MOUSE_BUTTONS) {
      if (!(buttons & bit)) this.#held.delete(code);
      else if (!this.#held.has(code)) this.#press(code);
    }
  }

  /** @param {string} code */
  #press(code) {
    this.#held.add(code);
    this.#tapped.add(code);
  }
}
