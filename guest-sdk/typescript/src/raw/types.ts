// The WIT's records and variants, as the engine converts them. The WIT's own comments say what each means.

export type Xy = { x: number; y: number };
export type Xyz = Xy & { z: number };

export type Value =
  | { tag: "boolean"; val: boolean }
  | { tag: "signed" | "unsigned" | "entity"; val: bigint }
  | { tag: "float"; val: number }
  | { tag: "vec2"; val: Xy }
  | { tag: "vec3"; val: Xyz }
  | { tag: "quat"; val: Xyz & { w: number } }
  | { tag: "text"; val: string }
  | { tag: "bytes" | "encoded"; val: Uint8Array };

/** The host gives plain arrays. It takes typed ones too, and faster. */
export type Cells =
  | { tag: "f32s" | "f64s" | "u32s" | "s32s"; val: ArrayLike<number> }
  | { tag: "u64s" | "s64s"; val: ArrayLike<bigint> }
  | { tag: "encoded"; val: Uint8Array };

export type Staleness = { version: bigint; rows: number; ranges: number[] };
export type Leftover = { entity: bigint; owner: bigint; remaining: number; interval: number; value: Value };

export interface Contacts {
  phases: Uint8Array;
  triggers: Uint8Array;
  entities: bigint[];
  kinds: number[];
  colliders: Uint8Array;
  normals: number[];
  points: number[];
  depths: number[];
  impulses: number[];
}

export type Outline = { shape: number; numbers: number[]; position: Xyz; rotation: number[] };
export type Filter = { mask: number; triggers: boolean; ignore: bigint };
export type Walk = { up: Xyz; maxSlope: number; stepHeight: number };
export type Slid = { position: Xyz; ground: bigint; hits: Hit[] };

export interface Hit {
  entity: bigint;
  kind: number;
  collider: number;
  fraction: number;
  normal: Xyz;
  point: Xyz;
  depth: number;
}

export type Property = { name: string; value: Value };
export type MapInfo = { version: bigint; orientation: string; levels: Level[] };
export type Level = { name: string; position: Xy; size: Xy; cellSize: Xy; properties: Property[] };
export type Cell = { column: number; row: number; number: number; flips: number };
export type Shape = { sort: string; centre: Xy; size: Xy; rotation: number; points: Xy[] };

export interface Layer {
  name: string;
  class: string;
  sort: string;
  visible: boolean;
  origin: Xy;
  cellSize: Xy;
  properties: Property[];
  valueNames: [number, string][];
  tiles: number;
  values: number;
  objects: number;
}

export interface MapObject {
  id: string;
  name: string;
  class: string;
  visible: boolean;
  shape: Shape;
  tile: [number, number] | null | undefined;
  properties: Property[];
}

export interface TileInfo {
  tileset: string;
  id: number;
  class: string;
  size: Xy;
  shapes: Shape[];
  properties: Property[];
}

export type Search = { diagonals: boolean; smooth: boolean; radius: number; maxSteps: number };
export type Path = { outcome: number; points: Xy[]; length: number };

export type FollowUp = { request: number; context: Value };
export type Entry = { key: string; version: bigint; value: Uint8Array };
export type Answer = { number: bigint; body: Uint8Array; entries: Entry[] };
export type Outcome = { tag: "ok"; val: Answer } | { tag: "err"; val: { code: number; message: string } };
export type Edit = { tag: "put"; val: Uint8Array } | { tag: "delete" | "keep" };
export type Change = { key: string; expect: bigint | undefined; edit: Edit };

export interface HttpCall {
  service: string;
  method: string;
  path: string;
  contentType: string | undefined;
  body: Uint8Array;
  afterSave: boolean;
}
