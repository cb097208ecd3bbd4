// Levels from Tiled and LDtk, and paths on their grid. docs/maps.md is the manual.

import type { Id } from "../entity";
import { toJson } from "../json";
import { type MapPlan, planJson } from "../maps/plan";
import { GameMap } from "../maps/reading";
import * as raw from "../raw";
import { toVec2, type Vec2 } from "../vectors";
import { Colliding } from "./collision";
import { beforeWrite } from "./scope";

export interface Search {
  /** With false, a cell has 4 neighbours in place of 8. */
  diagonals?: boolean;
  /** Takes straight short cuts where a disc of this radius fits. */
  smooth?: number;
  /** Gives up sooner than the host's `max_path_steps`. */
  maxSteps?: number;
}

export interface Path {
  readonly outcome: "found" | "unreachable" | "outOfSteps";
  /** The corners to walk to, after the start. The last is the goal, or as near to it as the search came. */
  readonly points: Vec2[];
  readonly length: number;
}

export class Mapped extends Colliding {
  /** Each map's path in the game's map folder, in order. */
  maps(): string[] {
    return raw.maps.all();
  }

  /** Reads a map's levels and layers. Their cells and objects are read when they are asked for. */
  map(file: string): GameMap {
    return new GameMap(file.toWellFormed());
  }

  /**
   * Makes the walls, the grid and the objects of a map, in place of those of the last one, and returns the
   * entity that has the walls, or 0. Of the same map only what differs is made again, so `onLoad` can call it.
   */
  buildMap(file: string, plan: MapPlan = {}): Id {
    beforeWrite();
    return Number(raw.maps.build(toJson(planJson(file, plan))));
  }

  /** Takes away all that `buildMap` made. */
  clearMap(): void {
    beforeWrite();
    raw.maps.clear();
  }

  /** The shortest way over open cells. It cuts no corner. Its time counts against the game's budget. */
  findPath(start: Vec2, goal: Vec2, { diagonals = true, smooth, maxSteps = 0 }: Search = {}): Path {
    const search = { diagonals, smooth: smooth !== undefined, radius: smooth ?? 0, maxSteps };
    const { outcome, points, length } = raw.paths.find(start, goal, search);
    const name = outcome === 0 ? "found" : outcome === 1 ? "unreachable" : "outOfSteps";
    return { outcome: name, points: points.map(toVec2), length };
  }

  /** Whether the cell with this point is open. */
  isOpen(point: Vec2): boolean {
    return raw.paths.isOpen(point);
  }

  /** Whether a disc can go straight from one point to the other over open cells. */
  isClear(start: Vec2, end: Vec2, radius = 0): boolean {
    return raw.paths.isClear(start, end, radius);
  }

  /** Closes the cells under a box, for as long as an entity lives, or else for good. No collider changes. */
  closeCells(centre: Vec2, size: Vec2, entity: Id = 0): void {
    raw.paths.setCells(centre, size, false, BigInt(entity));
  }

  /** Like `closeCells`, and also opens those that the map closes. */
  openCells(centre: Vec2, size: Vec2, entity: Id = 0): void {
    raw.paths.setCells(centre, size, true, BigInt(entity));
  }

  /** Makes the cells under a box as the map has them. */
  resetCells(centre: Vec2, size: Vec2): void {
    raw.paths.setCells(centre, size, undefined, 0n);
  }
}
