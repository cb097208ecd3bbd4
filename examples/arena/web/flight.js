// What one `Steer` does to a ship, for prediction. It follows `fly` in `src/ship.rs`.

/** @import { Client } from "./tickhost/index.js" */
/** @import { Point } from "./controls.js" */

const SIZE = 26;
const TOP_SPEED = 360;
const AGILITY = 5;

/**
 * @param {Client} client
 * @param {Record<string, any>} ship Its fields, which this alters.
 * @param {{thrust: Point, aim: number}} steer
 * @param {number} dt
 */
export function fly(client, ship, steer, dt) {
  if (ship.health === 0) return;
  const { at, velocity } = ship;
  const thrust = clampLength(steer.thrust, 1);
  const pull = Math.min(AGILITY * dt, 1);
  let to = {
    x: at.x + (velocity.x + (thrust.x * TOP_SPEED - velocity.x) * pull) * dt,
    y: at.y + (velocity.y + (thrust.y * TOP_SPEED - velocity.y) * pull) * dt,
  };
  for (const wall of client.all("Wall")) to = outside(wall.fields, to);
  to = clampLength(to, client.data.Field.radius - SIZE);
  Object.assign(ship, { at: to, angle: steer.aim, velocity: { x: (to.x - at.x) / dt, y: (to.y - at.y) / dt } });
}

/**
 * Pushes a ship out of a wall. It is near enough to the server's `slide`, and the predictor fades out the rest.
 * @param {Record<string, any>} wall
 * @param {Point} point
 */
function outside({ at, angle, radius, length }, point) {
  const axis = { x: -Math.sin(angle), y: Math.cos(angle) };
  const [x, y] = [point.x - at.x, point.y - at.y];
  const along = Math.max(-length / 2, Math.min(x * axis.x + y * axis.y, length / 2));
  const away = { x: x - axis.x * along, y: y - axis.y * along };
  const distance = Math.hypot(away.x, away.y);
  if (distance === 0 || distance >= radius + SIZE) return point;
  const push = (radius + SIZE) / distance - 1;
  return { x: point.x + away.x * push, y: point.y + away.y * push };
}

/**
 * @param {Point} point
 * @param {number} most
 */
function clampLength({ x, y }, most) {
  const scale = Math.min(most / Math.hypot(x, y), 1);
  return { x: x * scale, y: y * scale };
}
