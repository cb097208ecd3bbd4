/** Finds what is near a point of a square world. It is filled anew each tick, by a counting sort. */
export class Grid {
  /**
   * @param {number} side
   * @param {number} cell the size of a cell, and the furthest that a search reaches
   * @param {number} capacity
   */
  constructor(side, cell, capacity) {
    this.cell = cell;
    this.columns = Math.floor(side / cell) + 1;
    this.starts = new Uint32Array(this.columns ** 2 + 1);
    this.items = new Uint32Array(capacity);
  }

  /** @param {{ x: number, y: number }[]} points */
  fill(points) {
    const { starts, items } = this;
    starts.fill(0);
    for (const point of points) starts[this.#cellOf(point)]++;
    for (let cell = 1; cell < starts.length; cell++) starts[cell] += starts[cell - 1];
    points.forEach((point, index) => (items[--starts[this.#cellOf(point)]] = index));
  }

  /**
   * @param {{ x: number, y: number }} centre
   * @param {(index: number) => void} visit called for each point in the nine cells around the centre
   */
  near(centre, visit) {
    const { columns, starts, items } = this;
    const [column, row] = [Math.floor(centre.x / this.cell), Math.floor(centre.y / this.cell)];
    for (let y = Math.max(row - 1, 0); y <= Math.min(row + 1, columns - 1); y++) {
      const end = starts[y * columns + Math.min(column + 2, columns)];
      for (let at = starts[y * columns + Math.max(column - 1, 0)]; at < end; at++) visit(items[at]);
    }
  }

  /** @param {{ x: number, y: number }} point */
  #cellOf({ x, y }) {
    return Math.floor(y / this.cell) * this.columns + Math.floor(x / this.cell);
  }
}
