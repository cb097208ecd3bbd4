import { Mapped } from "./maps";

/**
 * The room: its entities, sessions, world data, timers, clock, settings, collision and maps. A call that the
 * host refuses throws a `GameError`, and has changed nothing.
 */
export class World extends Mapped {}

export const world = new World();
