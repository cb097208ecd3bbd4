// The types that follow from a description of a game. With `any` for the game, each takes any name and any value.

/** @import { Value } from "./values.js" */

/**
 * The shape of the `Game` that `tickhost generate ts` writes.
 * @typedef {object} GameTypes
 * @property {Record<string, {fields: object, position?: string, rotation?: string}>} kinds
 * @property {Record<string, {payload: unknown, reply?: unknown, target?: string, input?: boolean}>} commands
 * @property {Record<string, unknown>} events
 * @property {Record<string, unknown>} data
 */

/**
 * `Loose` without a description, and otherwise `Exact`.
 * @template G, Loose, Exact
 * @typedef {unknown extends G ? Loose : Exact} Either
 */

/**
 * @template {GameTypes} G
 * @typedef {keyof G["kinds"] & string} KindName
 */

/**
 * @template {GameTypes} G
 * @template {KindName<G>} K
 * @typedef {Either<G, Record<string, Value>, G["kinds"][K]["fields"]>} Fields
 */

/**
 * The same object stands for an entity for as long as it stays in view. Read it and don't write to it.
 * @template K, F
 * @typedef {object} EntityOf
 * @property {number} id
 * @property {K} kind It may change after a new schema.
 * @property {number} owner A session, or 0.
 * @property {boolean} mine Whether this client's session is the owner.
 * @property {F} fields
 */

/**
 * An entity of the kind `K`, or of any of the game's kinds, which `kind` tells apart.
 * @template {GameTypes} [G=any]
 * @template {KindName<G>} [K=KindName<G>]
 * @typedef {K extends unknown ? EntityOf<K, Fields<G, K>> : never} Entity
 */

/**
 * An entity of the session's own, which has the owner's fields too.
 * @template {GameTypes} G
 * @template {KindName<G>} K
 * @typedef {K extends unknown ? EntityOf<K, Required<Fields<G, K>>> : never} OwnEntity
 */

/**
 * The value of the field that a kind names for a role.
 * @template {GameTypes} G
 * @template {KindName<G>} K
 * @template {"position" | "rotation"} Role
 * @typedef {Either<G, Value, K extends unknown
 *   ? G["kinds"][K] extends Record<Role, infer Name> ? Fields<G, K>[Name & keyof Fields<G, K>] : undefined
 *   : never>} Pose
 */

/**
 * The names of the commands that have all of `Keys`.
 * @template {GameTypes} G
 * @template {string} [Keys=never]
 * @typedef {Either<G, string, {
 *   [C in keyof G["commands"]]: [Keys] extends [keyof G["commands"][C]] ? C : never
 * }[keyof G["commands"]]> & string} CommandName
 */

/**
 * @template {GameTypes} G
 * @template {string} C
 * @typedef {G["commands"][C]["payload"]} Payload
 */

/**
 * @template {GameTypes} G
 * @template {string} C
 * @typedef {G["commands"][C]["reply"]} Reply
 */

/**
 * @template {GameTypes} G
 * @template {string} C
 * @typedef {"target" extends keyof G["commands"][C] ? [target?: number] : []} TargetArgument
 */

/**
 * What follows a command's name. The payload may be left out if an empty object would do.
 * @template {GameTypes} G
 * @template {string} C
 * @typedef {Either<G, [payload?: Value, target?: number], Record<never, never> extends Payload<G, C>
 *   ? [payload?: Payload<G, C>, ...TargetArgument<G, C>]
 *   : [payload: Payload<G, C>, ...TargetArgument<G, C>]>} CommandArguments
 */

/**
 * The fields of a command's target, as its owner has them.
 * @template {GameTypes} G
 * @template {string} C
 * @typedef {Required<Fields<G, G["commands"][C]["target"] & KindName<G>>>} TargetFields
 */

export {};
