// A map as the host has read it. Lengths are in pixels, `y` points down, and every position is in the map's
// own space.

import { ErrorCode, GameError } from "../errors";
import * as raw from "../raw";
import { toVec2, Vec2 } from "../vectors";
import { Properties } from "./properties";

const CELLS_PER_CALL = 65_536;
const OBJECTS_PER_CALL = 256;

export interface Cell {
  readonly column: number;
  readonly row: number;
  readonly centre: Vec2;
  /** An IntGrid value, or a number for `map.tile`. */
  readonly number: number;
  /** Bits: 1 horizontal, 2 vertical, 4 diagonal, which comes first. */
  readonly flips: number;
}

export interface Outline {
  /** `rectangle`, `point`, `ellipse`, `capsule`, `polygon` or `polyline`. */
  readonly sort: string;
  readonly centre: Vec2;
  /** Before the rotation, which is in radians from `x` towards `y`. */
  readonly size: Vec2;
  readonly rotation: number;
  /** Of a polygon or a polyline, after the rotation, and in the same space as `centre`. */
  readonly points: Vec2[];
}

/** An object of Tiled, or an entity of LDtk. */
export interface MapObject {
  readonly id: string;
  readonly name: string;
  readonly class: string;
  readonly visible: boolean;
  readonly shape: Outline;
  /** For a tile object. */
  readonly tile: Pick<Cell, "number" | "flips"> | undefined;
  readonly properties: Properties;
}

export interface Tile {
  readonly tileset: string;
  /** Its number in the tileset, from 0. */
  readonly id: number;
  readonly class: string;
  readonly size: Vec2;
  /** Its collision shapes, from its top left corner. */
  readonly shapes: Outline[];
  readonly properties: Properties;
}

type Place = readonly [file: string, level: number, layer: number];

function outlineOf(shape: raw.Shape): Outline {
  return {
    ...shape,
    centre: toVec2(shape.centre),
    size: toVec2(shape.size),
    points: shape.points.map(toVec2),
  };
}

function missing(owner: string, what: string, name: string): never {
  throw new GameError(`${owner} has no ${what} ${JSON.stringify(name)}`, ErrorCode.notFound);
}

export class Layer {
  /** With the names of its groups before it, as in `Castle/Walls`. */
  readonly name: string;
  readonly class: string;
  /** `tiles`, `int-grid`, `objects` or `image`. */
  readonly sort: string;
  readonly visible: boolean;
  /** The top left corner of cell (0, 0). */
  readonly origin: Vec2;
  readonly cellSize: Vec2;
  readonly properties: Properties;
  /** The IntGrid values that have a name. */
  readonly valueNames: Map<number, string>;

  constructor(
    private readonly place: Place,
    private readonly source: raw.Layer,
  ) {
    this.name = source.name;
    this.class = source.class;
    this.sort = source.sort;
    this.visible = source.visible;
    this.origin = toVec2(source.origin);
    this.cellSize = toVec2(source.cellSize);
    this.properties = new Properties(source.properties);
    this.valueNames = new Map(source.valueNames);
  }

  /** By row and then column. */
  tiles(): Cell[] {
    return this.read(raw.maps.tiles, this.source.tiles, CELLS_PER_CALL).map((cell) => this.cell(cell));
  }

  /** The IntGrid cells that aren't zero, by row and then column. */
  values(): Cell[] {
    return this.read(raw.maps.values, this.source.values, CELLS_PER_CALL).map((cell) => this.cell(cell));
  }

  objects(): MapObject[] {
    return this.read(raw.maps.objects, this.source.objects, OBJECTS_PER_CALL).map((object) => ({
      ...object,
      shape: outlineOf(object.shape),
      tile: object.tile ? { number: object.tile[0], flips: object.tile[1] } : undefined,
      properties: new Properties(object.properties),
    }));
  }

  private read<T>(fetch: (...range: [...Place, number, number]) => T[], count: number, perCall: number): T[] {
    const parts = [];
    for (let start = 0; start < count; start += perCall) parts.push(fetch(...this.place, start, perCall));
    return parts.flat();
  }

  private cell(cell: raw.Cell): Cell {
    const offset = new Vec2((cell.column + 0.5) * this.cellSize.x, (cell.row + 0.5) * this.cellSize.y);
    return { ...cell, centre: this.origin.add(offset) };
  }
}

export class Level {
  readonly name: string;
  /** Its top left corner. */
  readonly position: Vec2;
  readonly size: Vec2;
  readonly cellSize: Vec2;
  readonly properties: Properties;
  /** From the bottom up. */
  readonly layers: Layer[];

  constructor(file: string, number: number, source: raw.Level) {
    this.name = source.name;
    this.position = toVec2(source.position);
    this.size = toVec2(source.size);
    this.cellSize = toVec2(source.cellSize);
    this.properties = new Properties(source.properties);
    this.layers = raw.maps
      .layers(file, number)
      .map((layer, index) => new Layer([file, number, index], layer));
  }

  /** By its name, with or without those of its groups. */
  layer(name: string): Layer {
    const found = this.layers.find((layer) => layer.name === name || layer.name.endsWith(`/${name}`));
    return found ?? missing(this.name, "layer", name);
  }

  /** The objects of one class, from all layers. */
  objects(ofClass: string): MapObject[] {
    return this.layers.flatMap((layer) => layer.objects()).filter((object) => object.class === ofClass);
  }
}

export class GameMap {
  /** It changes whenever one of the map's files does. */
  readonly version: number;
  /** `orthogonal`, `isometric`, `staggered`, `hexagonal` or `oblique`. */
  readonly orientation: string;
  /** A Tiled map has one, which has the map's properties. */
  readonly levels: Level[];

  constructor(readonly file: string) {
    const { version, orientation, levels } = raw.maps.info(file);
    this.version = Number(version);
    this.orientation = orientation;
    this.levels = levels.map((level, number) => new Level(file, number, level));
  }

  level(name: string): Level {
    return this.levels.find((level) => level.name === name) ?? missing(this.file, "level", name);
  }

  /** The objects of one class, from all levels. */
  objects(ofClass: string): MapObject[] {
    return this.levels.flatMap((level) => level.objects(ofClass));
  }

  tile(number: number): Tile {
    const tile = raw.maps.tile(this.file, number);
    const properties = new Properties(tile.properties);
    return { ...tile, size: toVec2(tile.size), shapes: tile.shapes.map(outlineOf), properties };
  }
}
