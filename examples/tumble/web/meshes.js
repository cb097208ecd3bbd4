// Shapes as lists of triangles. They have no normals, since the shader lights each face flat.

/** @typedef {Float32Array} Mesh */

/**
 * Two triangles for each cell of a grid, split as the server splits a height field.
 * @param {number} columns
 * @param {number} rows
 * @param {(column: number, row: number) => number[]} corner
 * @returns {Mesh}
 */
function grid(columns, rows, corner) {
  const corners = [];
  for (let v = 0; v < rows; v++) {
    for (let u = 0; u < columns; u++) {
      corners.push(corner(u, v), corner(u, v + 1), corner(u + 1, v));
      corners.push(corner(u + 1, v), corner(u, v + 1), corner(u + 1, v + 1));
    }
  }
  return new Float32Array(corners.flat());
}

/**
 * Spins an outline around `y`.
 * @param {number} sides
 * @param {[radius: number, y: number][]} outline
 */
function lathe(sides, outline) {
  return grid(sides, outline.length - 1, (side, row) => {
    const [radius, y] = outline[row] ?? [0, 0];
    const angle = (2 * Math.PI * (side + 0.5)) / sides;
    return [radius * Math.cos(angle), y, radius * Math.sin(angle)];
  });
}

/**
 * @param {number} radius
 * @param {number} length Between the centres of its caps.
 */
export function capsule(radius, length) {
  return lathe(14, Array.from({ length: 10 }, (_, ring) => {
    const angle = (Math.PI * ring) / 9;
    return [radius * Math.sin(angle), radius * Math.cos(angle) + (ring < 5 ? length : -length) / 2];
  }));
}

/** @param {Record<string, any>} island */
export function terrain({ heights, columns, spacing }) {
  return grid(columns - 1, heights.length / columns - 1, (x, z) => {
    return [x * spacing, heights[z * columns + x], z * spacing];
  });
}

export const CUBE = lathe(4, [[0, 0.5], [Math.SQRT1_2, 0.5], [Math.SQRT1_2, -0.5], [0, -0.5]]);
export const SPHERE = capsule(1, 0);
export const DISC = lathe(24, [[0, 0], [1, 0]]);
export const TRUNK = lathe(6, [[0.2, 1.5], [0.35, -0.5]]);
export const CROWN = lathe(7, [[0, 4.4], [0.85, 2.9], [0.45, 2.9], [1.15, 1.9], [0.7, 1.9], [1.45, 0.9], [0, 0.9]]);
