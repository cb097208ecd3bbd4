// Flattens colliders onto the map, which has x and y of a 2D game, and x and z of a 3D one.

/** @import { Collider, Rotation, Shape } from "./types.js" */

/** @typedef {[number, number]} Point */
/** @typedef {(vector: number[]) => Point} Projection */

/**
 * @typedef {object} Outline
 * @property {"round" | "area" | "line" | "facets"} form `round` is all within `radius` of one point or of the line
 *   between two. An `area` may have holes, while `facets` may overlap.
 * @property {Point[][]} paths
 * @property {number} [radius]
 * @property {number[]} [shades] For each facet of a height field, how high it is, from 0 to 1.
 */

/** A height field is drawn with at most this many cells along a side. */
const MAX_CELLS = 48;

/**
 * @param {number[]} vector
 * @param {number} dimensions
 * @returns {Point}
 */
export function flatten([x = 0, y = 0, z = 0], dimensions) {
  return [x, dimensions === 3 ? z : y];
}

/**
 * @param {Collider} collider
 * @param {number[]} position Its entity's.
 * @param {Rotation} rotation Its entity's.
 * @param {number} dimensions
 */
export function outlineOf(collider, position, rotation, dimensions) {
  /** @type {Projection} */
  const project = (vector) => {
    const inEntity = move(turn(vector, collider.rotation ?? null), collider.offset ?? []);
    return flatten(move(turn(inEntity, rotation), position), dimensions);
  };
  return trace(collider.shape, project, dimensions);
}

/**
 * @param {Shape} shape
 * @param {Projection} project
 * @param {number} dimensions
 * @returns {Outline}
 */
function trace(
  { ball, box, capsule, hull, polyline, region, mesh, height_field: field },
  project,
  dimensions,
) {
  const points = (/** @type {number[]} */ numbers) => chunks(numbers, dimensions).map(project);
  if (ball) return { form: "round", paths: [[project([])]], radius: ball };
  if (capsule) {
    const ends = [-0.5, 0.5].map((side) => project([0, side * capsule.length]));
    return { form: "round", paths: [ends], radius: capsule.radius };
  }
  if (box) {
    const corner = (/** @type {number} */ bits) =>
      box.map((size, axis) => size * (((bits >> axis) & 1) - 0.5));
    const corners = Array.from({ length: 2 ** dimensions }, (_, bits) => project(corner(bits)));
    return { form: "area", paths: [convexHull(corners)] };
  }
  if (hull) return { form: "area", paths: [convexHull(points(hull))] };
  if (polyline) return { form: "line", paths: [points(polyline)] };
  if (region) return { form: "area", paths: region.map(points) };
  if (mesh) {
    const corners = points(mesh.points);
    const triangles = chunks(mesh.triangles, 3).map((indices) =>
      indices.map((index) => corners[index] ?? project([])),
    );
    return { form: "facets", paths: triangles };
  }
  if (field?.columns) return terrain(field.heights, field.columns, field.spacing, project);
  if (field)
    return { form: "line", paths: [field.heights.map((y, index) => project([index * field.spacing, y]))] };
  return { form: "line", paths: [] };
}

/**
 * @param {number[]} heights
 * @param {number} columns
 * @param {number} spacing
 * @param {Projection} project
 * @returns {Outline}
 */
function terrain(heights, columns, spacing, project) {
  const rows = heights.length / columns;
  const stride = Math.ceil((Math.max(columns, rows) - 1) / MAX_CELLS);
  const [low, high] = [heights.reduce((a, b) => Math.min(a, b)), heights.reduce((a, b) => Math.max(a, b))];
  const [paths, shades] = [/** @type {Point[][]} */ ([]), /** @type {number[]} */ ([])];
  for (let row = 0; row < rows - 1; row += stride) {
    for (let column = 0; column < columns - 1; column += stride) {
      const [right, far] = [Math.min(column + stride, columns - 1), Math.min(row + stride, rows - 1)];
      /** @type {Point[]} */
      const cell = [
        [column, row],
        [right, row],
        [right, far],
        [column, far],
      ];
      const corners = cell.map(([x, z]) => [x * spacing, heights[z * columns + x] ?? 0, z * spacing]);
      paths.push(corners.map(project));
      shades.push((corners.reduce((mean, [, y = 0]) => mean + y / 4, 0) - low) / (high - low || 1));
    }
  }
  return { form: "facets", paths, shades };
}

/**
 * @param {number[]} vector
 * @param {Rotation} rotation
 */
function turn([x = 0, y = 0, z = 0], rotation) {
  if (typeof rotation === "number") {
    const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
    return [x * cos - y * sin, x * sin + y * cos, z];
  }
  if (!Array.isArray(rotation)) return [x, y, z];
  const [i = 0, j = 0, k = 0, w = 1] = rotation;
  const twice = 2 / (i * i + j * j + k * k + w * w || 1);
  const [a, b, c] = [twice * (j * z - k * y), twice * (k * x - i * z), twice * (i * y - j * x)];
  return [x + w * a + j * c - k * b, y + w * b + k * a - i * c, z + w * c + i * b - j * a];
}

/**
 * @param {number[]} vector
 * @param {number[]} by
 */
function move(vector, by) {
  return vector.map((number, axis) => number + (by[axis] ?? 0));
}

/**
 * @param {number[]} numbers
 * @param {number} size
 */
function chunks(numbers, size) {
  return Array.from({ length: numbers.length / size }, (_, index) =>
    numbers.slice(index * size, (index + 1) * size),
  );
}

/**
 * By Andrew's monotone chain.
 * @param {Point[]} points
 */
function convexHull(points) {
  const half = (/** @type {Point[]} */ sorted) => {
    /** @type {Point[]} */
    const chain = [];
    for (const [x, y] of sorted) {
      for (let [a, b] = chain.slice(-2); a && b; [a, b] = chain.slice(-2)) {
        if ((b[0] - a[0]) * (y - a[1]) > (b[1] - a[1]) * (x - a[0])) break;
        chain.pop();
      }
      chain.push([x, y]);
    }
    return chain.slice(0, -1);
  };
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...half(sorted), ...half(sorted.toReversed())];
}
