// Follows the player from behind and above, and converts between the world and the screen.

/** @typedef {{x: number, y: number, z: number}} Vec3 */

const PITCH_DEGREES = 20;
const DISTANCE = 21;
/** The camera looks at this point, measured from the player. */
const AHEAD = { x: 0, y: 1.2, z: -9.5 };
const FOCAL_LENGTH = 1.9;
const [NEAR, FAR] = [1, 500];

export class Camera {
  /** @type {Vec3} */
  eye = { x: 0, y: 0, z: 0 };

  /** From the world to clip space. */
  matrix = new DOMMatrix();

  /** @type {Vec3 | undefined} */
  #focus;

  /**
   * @param {Vec3} player
   * @param {number} seconds
   */
  follow(player, seconds) {
    const focus = (this.#focus ??= { ...player });
    for (const axis of /** @type {const} */ (["x", "y", "z"])) {
      focus[axis] += (player[axis] - focus[axis]) * (1 - 0.005 ** seconds);
    }
    const pose = new DOMMatrix()
      .translate(focus.x + AHEAD.x, focus.y + AHEAD.y, focus.z + AHEAD.z)
      .rotate(-PITCH_DEGREES, 0, 0)
      .translate(0, 0, DISTANCE);
    const lens = new DOMMatrix([
      (FOCAL_LENGTH * innerHeight) / innerWidth, 0, 0, 0,
      0, FOCAL_LENGTH, 0, 0,
      0, 0, (NEAR + FAR) / (NEAR - FAR), -1,
      0, 0, (2 * NEAR * FAR) / (NEAR - FAR), 0,
    ]);
    this.eye = { x: pose.m41, y: pose.m42, z: pose.m43 };
    this.matrix = lens.multiply(pose.inverse());
  }

  /**
   * Where a point is on the screen, in pixels. There is none for a point behind the camera.
   * @param {Vec3} point
   */
  project(point) {
    const { x, y, w } = this.matrix.transformPoint(point);
    return w > NEAR ? { x: ((1 + x / w) * innerWidth) / 2, y: ((1 - y / w) * innerHeight) / 2 } : null;
  }

  /** @param {{x: number, y: number}} pixel */
  rayThrough(pixel) {
    const clip = { x: (2 * pixel.x) / innerWidth - 1, y: 1 - (2 * pixel.y) / innerHeight };
    const { x, y, z, w } = this.matrix.inverse().transformPoint(clip);
    const { eye } = this;
    return { eye, direction: { x: x / w - eye.x, y: y / w - eye.y, z: z / w - eye.z } };
  }
}
