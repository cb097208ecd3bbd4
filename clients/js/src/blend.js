// Values between two positions or two rotations.

/** @typedef {{x: number, y: number, z?: number}} Position */
/** @typedef {{x: number, y: number, z: number, w: number}} Quat */

/** Quaternions closer than this are blended in a line, because the arc's formula divides by almost zero. */
const NEARLY_PARALLEL = 0.9995;

/**
 * @param {Position} from
 * @param {Position} to
 * @param {number} alpha
 * @returns {Position}
 */
export function blendPosition(from, to, alpha) {
  const x = from.x + (to.x - from.x) * alpha;
  const y = from.y + (to.y - from.y) * alpha;
  return from.z === undefined || to.z === undefined ? { x, y } : { x, y, z: from.z + (to.z - from.z) * alpha };
}

/**
 * Turns the short way.
 * @param {number | Quat} from Radians in 2D.
 * @param {number | Quat} to
 * @param {number} alpha
 * @returns {number | Quat}
 */
export function blendRotation(from, to, alpha) {
  if (typeof from === "object" && typeof to === "object") return slerp(from, to, alpha);
  const turn = Number(to) - Number(from);
  return Number(from) + Math.atan2(Math.sin(turn), Math.cos(turn)) * alpha;
}

/**
 * @param {Quat} from
 * @param {Quat} to
 * @param {number} alpha
 * @returns {Quat}
 */
function slerp(from, to, alpha) {
  const dot = from.x * to.x + from.y * to.y + from.z * to.z + from.w * to.w;
  let [a, b] = [1 - alpha, alpha];
  if (Math.abs(dot) < NEARLY_PARALLEL) {
    const angle = Math.acos(Math.abs(dot));
    [a, b] = [Math.sin(a * angle), Math.sin(b * angle)];
  }
  // A quaternion and its negative are the same rotation, and the nearer of the two is the short way.
  if (dot < 0) b = -b;
  const x = a * from.x + b * to.x;
  const y = a * from.y + b * to.y;
  const z = a * from.z + b * to.z;
  const w = a * from.w + b * to.w;
  const length = Math.hypot(x, y, z, w) || 1;
  return { x: x / length, y: y / length, z: z / length, w: w / length };
}
