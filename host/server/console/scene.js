// What the map shows of a view, in the map's two dimensions.

import { nameOf, shorten } from "./format.js";
import { flatten, outlineOf } from "./outline.js";

/** @import { Outline, Point } from "./outline.js" */
/** @import { View } from "./types.js" */

/** @typedef {{left: number, top: number, right: number, bottom: number}} Bounds */
/** @typedef {Outline & {isTrigger: boolean, bounds: Bounds}} Part A collider. */
/** @typedef {{id: number, kind: number, at: Point, parts: Part[]}} Mark An entity that has a position. */
/** @typedef {{id: number, name: string, at: Point, sight?: {radius: number, margin: number}}} Watcher A session. */
/** @typedef {{marks: Mark[], watchers: Watcher[]}} Scene */

const MAX_NAME_CHARS = 20;

/**
 * @param {View} view
 * @returns {Scene}
 */
export function sceneOf({ entities, bodies, sessions, dimensions }) {
  /** @type {Mark[]} */
  const marks = [];
  /** @type {Map<number, Point>} Where each session's first entity is. */
  const homes = new Map();
  for (const [id, kind, owner, position, rotation, body] of entities) {
    if (!position?.every(Number.isFinite)) continue;
    const parts = (bodies[body ?? -1] ?? []).map((collider) => {
      const outline = outlineOf(collider, position, rotation, dimensions);
      return {
        ...outline,
        isTrigger: Boolean(collider.trigger),
        bounds: boundsOf(outline.paths.flat(), outline.radius),
      };
    });
    const at = flatten(position, dimensions);
    marks.push({ id, kind, at, parts });
    if (owner && !homes.has(owner)) homes.set(owner, at);
  }
  const watchers = sessions.flatMap((session) => {
    const sight = typeof session.sight === "object" ? session.sight : undefined;
    const at = sight ? flatten(sight.point, dimensions) : homes.get(session.id);
    return at ? [{ id: session.id, name: shorten(nameOf(session), MAX_NAME_CHARS), at, sight }] : [];
  });
  return { marks, watchers };
}

/**
 * Holds the entities and their solid colliders. A trigger is often far larger than all that matters.
 * @param {Mark[]} marks
 */
export function extentOf(marks) {
  /** @type {(part: Part) => Point[]} */
  const corners = ({ isTrigger, bounds }) =>
    isTrigger
      ? []
      : [
          [bounds.left, bounds.top],
          [bounds.right, bounds.bottom],
        ];
  return boundsOf(
    marks
      .flatMap(({ at, parts }) => [at, ...parts.flatMap(corners)])
      .filter((it) => it.every(Number.isFinite)),
  );
}

/**
 * @param {Point[]} points
 * @returns {Bounds}
 */
function boundsOf(points, radius = 0) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points) {
    left = Math.min(left, x - radius);
    top = Math.min(top, y - radius);
    right = Math.max(right, x + radius);
    bottom = Math.max(bottom, y + radius);
  }
  return { left, top, right, bottom };
}
