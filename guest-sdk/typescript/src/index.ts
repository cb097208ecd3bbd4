// Write tickhost games in TypeScript. docs/typescript.md is the manual.
//
// The host holds the state, and may replace the instance between any two hooks: what a game keeps in a
// module's variables can vanish.

export type { Contact, Hit } from "./collision/contact";
export type { Body, Collider, Collision, Layers } from "./collision/declare";
export { Shape } from "./collision/shape";
export { type Entity, entity, type EntityOptions, type Id, type Kind } from "./entity";
export { assert, ErrorCode, GameError } from "./errors";
export { field, type FieldName, type FieldOptions, type Fields } from "./fields";
export { game, type GameOptions, type Load, mod, type ModOptions } from "./game";
export { log } from "./log";
export { Agent, type Travel } from "./maps/agent";
export { type Choice, CurrentMap, type MapPlan, Terrain, type Walls } from "./maps/plan";
export type { Properties, Property } from "./maps/properties";
export type { Cell, GameMap, Layer, Level, MapObject, Outline, Tile } from "./maps/reading";
export { command, data, event, letter, request, signal, timer } from "./messages";
export type { AnswerCall, CommandCall, Data, Message, Sendable, SenderCall, TimerCall } from "./messages";
export { migrate } from "./migration";
export { isPending, post, services, store } from "./outside";
export type { Answer, Change, Entry, RequestHandle, ServiceCall } from "./outside";
export { Random } from "./random";
export * as raw from "./raw";
export { CloseCode, type Lane, Session } from "./session";
export { decodeText, encodeText } from "./text";
export { t } from "./values";
export type { Infer, Type } from "./values/type";
export { Quat, Vec2, Vec3, type Vector } from "./vectors";
export type { World } from "./world";
export type { Filter, Slid, Walk } from "./world/collision";
export type { Path, Search } from "./world/maps";
export type { TimerHandle, When } from "./world/room";
