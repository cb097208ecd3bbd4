// Vectors never change, so that they can be shared, and so that a tick's changes are found by identity.
// They hold 32-bit floats as the host does, and round after each step as other languages' SDKs do.

const { fround, sqrt } = Math;

/** A point or a direction in 2D. Its methods return new vectors. */
export class Vec2 {
  static readonly ZERO: Vec2 = Object.freeze(new Vec2(0, 0));
  static readonly X: Vec2 = Object.freeze(new Vec2(1, 0));
  static readonly Y: Vec2 = Object.freeze(new Vec2(0, 1));

  // Without `declare`, each would be set twice.
  declare readonly x: number;
  declare readonly y: number;

  constructor(x: number, y: number) {
    this.x = fround(x);
    this.y = fround(y);
  }

  /** Of length 1, by radians from `x` towards `y`. */
  static fromAngle(angle: number): Vec2 {
    return new Vec2(Math.cos(angle), Math.sin(angle));
  }

  add(other: Vec2): Vec2 {
    return new Vec2(this.x + other.x, this.y + other.y);
  }

  sub(other: Vec2): Vec2 {
    return new Vec2(this.x - other.x, this.y - other.y);
  }

  scale(factor: number): Vec2 {
    factor = fround(factor);
    return new Vec2(this.x * factor, this.y * factor);
  }

  divide(divisor: number): Vec2 {
    divisor = fround(divisor);
    return new Vec2(this.x / divisor, this.y / divisor);
  }

  /** `add(other.scale(factor))`, with one new vector in place of two. */
  addScaled(other: Vec2, factor: number): Vec2 {
    factor = fround(factor);
    return new Vec2(this.x + fround(other.x * factor), this.y + fround(other.y * factor));
  }

  dot(other: Vec2): number {
    return fround(fround(this.x * other.x) + fround(this.y * other.y));
  }

  length(): number {
    return fround(sqrt(this.dot(this)));
  }

  distance(other: Vec2): number {
    return this.sub(other).length();
  }

  /** Of length 1, or zero if it has no direction. */
  normalize(): Vec2 {
    const factor = fround(1 / this.length());
    return factor > 0 && factor < Infinity ? this.scale(factor) : Vec2.ZERO;
  }

  /** Shortened to `max`, if it is longer. */
  clampLength(max: number): Vec2 {
    return this.dot(this) > fround(max * max) ? this.divide(this.length()).scale(max) : this;
  }

  /** The nearest point in the box between two corners. */
  clamp(min: Vec2, max: Vec2): Vec2 {
    return new Vec2(clamp(this.x, min.x, max.x), clamp(this.y, min.y, max.y));
  }

  /** At most `distance` nearer to `goal`. */
  moveTowards(goal: Vec2, distance: number): Vec2 {
    const way = goal.sub(this);
    const length = way.length();
    return length <= distance || length <= 1e-4 ? goal : this.addScaled(way.divide(length), distance);
  }

  lerp(other: Vec2, share: number): Vec2 {
    return this.scale(1 - share).addScaled(other, share);
  }

  /** Radians from `x` towards `y`. */
  angle(): number {
    return Math.atan2(this.y, this.x);
  }

  rotate(angle: number): Vec2 {
    const { x: cos, y: sin } = Vec2.fromAngle(angle);
    return new Vec2(this.x * cos - this.y * sin, this.x * sin + this.y * cos);
  }

  equals(other: Vec2): boolean {
    return this.x === other.x && this.y === other.y;
  }

  toArray(): number[] {
    return [this.x, this.y];
  }

  toString(): string {
    return `[${this.x}, ${this.y}]`;
  }
}

/** A point or a direction in 3D. Its methods are those of {@link Vec2}. */
export class Vec3 {
  static readonly ZERO: Vec3 = Object.freeze(new Vec3(0, 0, 0));
  static readonly X: Vec3 = Object.freeze(new Vec3(1, 0, 0));
  static readonly Y: Vec3 = Object.freeze(new Vec3(0, 1, 0));
  static readonly Z: Vec3 = Object.freeze(new Vec3(0, 0, 1));

  declare readonly x: number;
  declare readonly y: number;
  declare readonly z: number;

  constructor(x: number, y: number, z: number) {
    this.x = fround(x);
    this.y = fround(y);
    this.z = fround(z);
  }

  add(other: Vec3): Vec3 {
    return new Vec3(this.x + other.x, this.y + other.y, this.z + other.z);
  }

  sub(other: Vec3): Vec3 {
    return new Vec3(this.x - other.x, this.y - other.y, this.z - other.z);
  }

  scale(factor: number): Vec3 {
    factor = fround(factor);
    return new Vec3(this.x * factor, this.y * factor, this.z * factor);
  }

  divide(divisor: number): Vec3 {
    divisor = fround(divisor);
    return new Vec3(this.x / divisor, this.y / divisor, this.z / divisor);
  }

  addScaled({ x, y, z }: Vec3, factor: number): Vec3 {
    factor = fround(factor);
    return new Vec3(this.x + fround(x * factor), this.y + fround(y * factor), this.z + fround(z * factor));
  }

  dot({ x, y, z }: Vec3): number {
    return fround(fround(fround(this.x * x) + fround(this.y * y)) + fround(this.z * z));
  }

  cross({ x, y, z }: Vec3): Vec3 {
    return new Vec3(
      fround(this.y * z) - fround(this.z * y),
      fround(this.z * x) - fround(this.x * z),
      fround(this.x * y) - fround(this.y * x),
    );
  }

  length(): number {
    return fround(sqrt(this.dot(this)));
  }

  distance(other: Vec3): number {
    return this.sub(other).length();
  }

  normalize(): Vec3 {
    const factor = fround(1 / this.length());
    return factor > 0 && factor < Infinity ? this.scale(factor) : Vec3.ZERO;
  }

  clampLength(max: number): Vec3 {
    return this.dot(this) > fround(max * max) ? this.divide(this.length()).scale(max) : this;
  }

  clamp(min: Vec3, max: Vec3): Vec3 {
    return new Vec3(clamp(this.x, min.x, max.x), clamp(this.y, min.y, max.y), clamp(this.z, min.z, max.z));
  }

  moveTowards(goal: Vec3, distance: number): Vec3 {
    const way = goal.sub(this);
    const length = way.length();
    return length <= distance || length <= 1e-4 ? goal : this.addScaled(way.divide(length), distance);
  }

  lerp(other: Vec3, share: number): Vec3 {
    return this.scale(1 - share).addScaled(other, share);
  }

  equals(other: Vec3): boolean {
    return this.x === other.x && this.y === other.y && this.z === other.z;
  }

  toArray(): number[] {
    return [this.x, this.y, this.z];
  }

  toString(): string {
    return `[${this.x}, ${this.y}, ${this.z}]`;
  }
}

/** A rotation in 3D. */
export class Quat {
  static readonly IDENTITY: Quat = Object.freeze(new Quat(0, 0, 0, 1));

  declare readonly x: number;
  declare readonly y: number;
  declare readonly z: number;
  declare readonly w: number;

  constructor(x: number, y: number, z: number, w: number) {
    this.x = fround(x);
    this.y = fround(y);
    this.z = fround(z);
    this.w = fround(w);
  }

  /** By radians around an axis of length 1. */
  static fromAxisAngle(axis: Vec3, angle: number): Quat {
    const { x, y, z } = axis.scale(Math.sin(angle / 2));
    return new Quat(x, y, z, Math.cos(angle / 2));
  }

  /** `other`, and then this one. */
  multiply(other: Quat): Quat {
    const { x, y, z, w } = this;
    return new Quat(
      w * other.x + x * other.w + y * other.z - z * other.y,
      w * other.y - x * other.z + y * other.w + z * other.x,
      w * other.z + x * other.y - y * other.x + z * other.w,
      w * other.w - x * other.x - y * other.y - z * other.z,
    );
  }

  inverse(): Quat {
    return new Quat(-this.x, -this.y, -this.z, this.w);
  }

  /** Undoes the drift of many multiplications. */
  normalize(): Quat {
    const length = Math.hypot(this.x, this.y, this.z, this.w);
    return new Quat(this.x / length, this.y / length, this.z / length, this.w / length);
  }

  rotate(vector: Vec3): Vec3 {
    const axis = new Vec3(this.x, this.y, this.z);
    const turn = axis.cross(vector).scale(2);
    return vector.addScaled(turn, this.w).add(axis.cross(turn));
  }

  equals(other: Quat): boolean {
    return this.x === other.x && this.y === other.y && this.z === other.z && this.w === other.w;
  }

  toArray(): number[] {
    return [this.x, this.y, this.z, this.w];
  }

  toString(): string {
    return `[${this.toArray().join(", ")}]`;
  }
}

/** A position, in a game of either number of dimensions. */
export type Vector = Vec2 | Vec3;

/** What the host takes for a vector of either sort. */
export function toVec3(vector: Vector): Vec3 {
  return vector instanceof Vec3 ? vector : new Vec3(vector.x, vector.y, 0);
}

export function toVec2({ x, y }: { x: number; y: number }): Vec2 {
  return new Vec2(x, y);
}

function clamp(value: number, min: number, max: number): number {
  return value < min ? min : value > max ? max : value;
}
