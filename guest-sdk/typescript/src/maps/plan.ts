// What a game wants made of a map, and what `game({ maps: true })` declares for it.

import { type Surface, surfaceJson } from "../collision/declare";
import { entity, type Kind } from "../entity";
import { field } from "../fields";
import { data } from "../messages";
import { kindOf } from "../registry";
import { t } from "../values";

/** The one entity that has the map's walls. */
export class Terrain extends entity({ name: "Terrain" }) {
  at = field(t.vec2, { position: true, sync: "never" });
}

/** Tells clients which map to draw. The host sets it. `file` is empty while there is none. */
export const CurrentMap = data("CurrentMap", {
  type: t.struct({ file: t.string, version: t.string, levels: t.list(t.string) }),
});

/** Some of a map's tiles, IntGrid values and objects. All that it says must hold. A string is a `layer`. */
export type Choice =
  | string
  | {
      /** A layer, or each in a group. */
      layer?: string;
      /** IntGrid values, by number or by name. */
      values?: readonly (number | string)[];
      class?: string;
      /** It is true here or on the layer. LDtk's enum tags count. */
      property?: string;
      /** Only tiles that have collision shapes. */
      shaped?: boolean;
    };

/** One collider, merged from all that it is made of. */
export interface Walls extends Surface {
  from: Choice | readonly Choice[];
}

export interface MapPlan {
  /** Of an LDtk project. Without it all are built, each at its place in the world. */
  levels?: readonly string[];
  /** The colliders, numbered from 0. A string is a layer of the map. */
  walls?: readonly (string | Walls)[];
  /** What closes cells of the grid. Without it, the walls that aren't triggers do. */
  blocked?: readonly Choice[];
  /** The size of the grid's cells, in place of that of the layer. */
  cellSize?: number;
  /** Each object whose class is one of these becomes an entity. Its properties fill the fields. */
  spawn?: readonly Kind[];
}

function choiceJson(choice: Choice): object {
  return typeof choice === "string" ? { layer: choice } : choice;
}

function wallsJson(walls: string | Walls): object {
  const { from, ...surface } = typeof walls === "string" ? { from: walls } : walls;
  return { from: [from].flat().map(choiceJson), ...surfaceJson(surface) };
}

export function planJson(map: string, { levels, walls, blocked, cellSize, spawn }: MapPlan): object {
  return {
    map,
    levels,
    walls: walls?.map(wallsJson),
    blocked: blocked?.map(choiceJson),
    cell_size: cellSize,
    spawn: spawn?.map((kind) => kindOf(kind).name),
  };
}
