// Shapes, for colliders and for queries.

import { ErrorCode, GameError } from "../errors";
import type * as raw from "../raw";
import { type Quat, toVec3, type Vec2, type Vector } from "../vectors";

function flatten(points: readonly Vector[]): number[] {
  return points.flatMap((point) => point.toArray());
}

/** A shape around the origin. The host checks it when it is used. Its members are for the SDK. */
export class Shape {
  private constructor(
    readonly json: object,
    /** For one that a query can have: the WIT's number for it, and its measures. */
    private readonly query?: readonly [number, number[]],
    readonly rotation?: number | number[],
  ) {}

  /** A circle or a sphere. */
  static ball(radius: number): Shape {
    return new Shape({ ball: radius }, [1, [radius]]);
  }

  /** A rectangle or a box, by its whole size. */
  static box(size: Vector): Shape {
    return new Shape({ box: size.toArray() }, [2, size.toArray()]);
  }

  /** Along `y`. `length` is from the centre of one cap to that of the other. */
  static capsule(radius: number, length: number): Shape {
    return new Shape({ capsule: { radius, length } }, [3, [radius, length]]);
  }

  /** The convex hull of up to 256 points. */
  static hull(points: readonly Vector[]): Shape {
    const hull = flatten(points);
    return new Shape({ hull }, [4, hull]);
  }

  /** For static bodies. To close it, end with the first point. */
  static polyline(points: readonly Vector[]): Shape {
    return new Shape({ polyline: flatten(points) });
  }

  /**
   * For static bodies in 2D: all that lies within closed outlines, which don't cross. One that runs from `x`
   * towards `y` is solid inside, and one that runs the other way is a hole.
   */
  static region(outlines: readonly (readonly Vec2[])[]): Shape {
    return new Shape({ region: outlines.map(flatten) });
  }

  /** For static bodies. */
  static mesh(points: readonly Vector[], triangles: readonly (readonly [number, number, number])[]): Shape {
    return new Shape({ mesh: { points: flatten(points), triangles: triangles.flat() } });
  }

  /** For static bodies: heights in `y`, from the origin along `x`. In 3D, rows of `columns` follow along `z`. */
  static heightField(heights: readonly number[], spacing: number, columns?: number): Shape {
    return new Shape({ height_field: { heights: [...heights], columns, spacing } });
  }

  /** By an angle in 2D, or a `Quat` in 3D. */
  rotated(rotation: number | Quat): Shape {
    return new Shape(this.json, this.query, typeof rotation === "number" ? rotation : rotation.toArray());
  }

  outline(at: Vector): raw.Outline {
    if (!this.query)
      throw new GameError("a query's shape is a ball, a box, a capsule or a hull", ErrorCode.invalid);
    const [shape, numbers] = this.query;
    return { shape, numbers, position: toVec3(at), rotation: [this.rotation ?? []].flat() };
  }
}
