// What the admin API answers, as far as the console reads it. `/openapi.json` has the rest.

/**
 * @typedef {object} Self
 * @property {string | null} tenant Null for the operator.
 * @property {string | null} game
 * @property {"read" | "deploy" | "admin"} scope
 * @property {"dev" | "serve"} server
 */

/** @typedef {{version: number, bytes?: number, uploaded_utc_ms?: number, mod?: {name: string} | null}} Version */
/** @typedef {{name: string, version: number | null, versions: Version[]}} Game */
/** @typedef {{name: string, state: string, host: string | null, version: number, players: number}} Room */

/**
 * @typedef {object} Deployed
 * @property {{place: string, what: string, lossy: boolean}[]} changes
 * @property {{name: string, error?: string}[]} rooms
 */

/**
 * @typedef {object} Line
 * @property {number} utc_ms
 * @property {string} level
 * @property {string} source
 * @property {string | null} room
 * @property {string | null} module
 * @property {string} text
 */

/**
 * @typedef {object} Shape It has one of these keys.
 * @property {number} [ball]
 * @property {number[]} [box]
 * @property {{radius: number, length: number}} [capsule]
 * @property {number[]} [hull]
 * @property {number[]} [polyline]
 * @property {number[][]} [region]
 * @property {{points: number[], triangles: number[]}} [mesh]
 * @property {{heights: number[], columns?: number | null, spacing: number}} [height_field]
 */

/** @typedef {number | number[] | null} Rotation Radians in 2D, and a quaternion in 3D. */
/** @typedef {{shape: Shape, offset?: number[] | null, rotation?: Rotation, trigger?: boolean}} Collider */

/**
 * @typedef {[
 *   id: number, kind: number, owner: number | null, position: number[] | null, rotation: Rotation,
 *   body: number | null,
 * ]} EntityRow
 */

/**
 * @typedef {object} Session
 * @property {number} id
 * @property {string} name
 * @property {string | null} user
 * @property {boolean} away
 * @property {number} in_view
 * @property {"nothing" | "everything" | {point: number[], radius: number, margin: number, anchor: number | null}} sight
 */

/**
 * @typedef {object} Totals They only count while somebody asks for the view, and may fall back to zero.
 * @property {number} ticks
 * @property {number} seconds
 * @property {[string, number][]} phase_seconds
 * @property {number} frame_bytes
 * @property {[string, number][]} kind_bytes
 */

/**
 * @typedef {object} View
 * @property {number} tick
 * @property {number} time
 * @property {number} tick_seconds
 * @property {boolean} paused
 * @property {boolean} failing
 * @property {2 | 3} dimensions
 * @property {"sphere" | "ground" | null} interest_shape
 * @property {{name: string, count: number}[]} kinds
 * @property {EntityRow[]} entities
 * @property {number} omitted
 * @property {Collider[][]} bodies
 * @property {Session[]} sessions
 * @property {{name: string, value: unknown}[]} data
 * @property {Totals} totals
 */

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string | {enum?: string[]}} type
 * @property {string} sync
 * @property {string} audience
 * @property {string} text Its value as JSON, exact for 64-bit integers.
 */

/** @typedef {{id: number, kind: string, owner: number | null, group: number, fields: Field[]}} Entity */

export {};
