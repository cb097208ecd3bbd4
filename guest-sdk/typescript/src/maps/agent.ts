// Following a path. It rounds to 32 bits where other languages' SDKs do, so a swap doesn't change its way.

import * as raw from "../raw";
import { t } from "../values";
import type { Infer, Type } from "../values/type";
import type { Vec2 } from "../vectors";
import type { World } from "../world";

const { fround } = Math;

/** A whole path through a large maze wouldn't fit in a field. */
const MAX_POINTS = 64;

const Plan = t.struct({
  goal: t.vec2,
  /** The next point comes last. */
  points: t.list(t.vec2),
  /** Where the leg to that point began. */
  from: t.vec2,
  /** Whether the search gave up, so that another from further on may do better. */
  partial: t.bool,
  unreachable: t.bool,
  grid: t.u64,
  time: t.f64,
});
type Plan = Infer<typeof Plan>;

/** `idle` has no goal. `blocked` is as near as it can get for now, and goes on if a way opens. */
export type Travel = "idle" | "moving" | "arrived" | "blocked";

export type AgentOptions = Partial<
  Pick<Agent, "speed" | "stoppingDistance" | "radius" | "replanInterval" | "diagonals">
>;

/**
 * Walks to a goal, and plans again when the goal moves, the grid changes or it is pushed off its way. Keep it
 * in `field(Agent.type, { sync: "never" })`, where all that it knows outlasts a swap or a restart.
 */
export class Agent {
  static readonly type: Type<Agent> = t.struct(
    {
      speed: t.f32,
      stoppingDistance: t.member(t.f32, { name: "stopping_distance" }),
      radius: t.f32,
      replanInterval: t.member(t.f32, { name: "replan_interval" }),
      diagonals: t.bool,
      goal: t.option(t.vec2),
      plan: t.option(Plan),
    },
    Agent,
  );

  /** Units a second. */
  speed = 0;
  /** It stops this near its goal, if nothing is between them. */
  stoppingDistance = 0;
  /** How far its short cuts stay from closed cells. Keep it below half a cell. */
  radius = 0;
  /** The least seconds between two plans, unless its way is blocked. */
  replanInterval = 0.25;
  /** Without them it walks along rows and columns, and takes no short cuts. */
  diagonals = true;
  goal: Vec2 | undefined = undefined;
  /** For the SDK. */
  plan: Plan | undefined = undefined;

  constructor(options?: AgentOptions) {
    Object.assign(this, options);
  }

  /** To chase something, call this in every tick. */
  goTo(goal: Vec2): void {
    this.goal = goal;
  }

  stop(): void {
    this.goal = this.plan = undefined;
  }

  /** The corners that it has yet to reach. */
  path(): Vec2[] {
    return this.plan?.points.toReversed() ?? [];
  }

  /** Where it is after going on from `at` by `speed * dt`. It avoids closed cells, and no entity. */
  step(world: World, at: Vec2, dt: number): { at: Vec2; travel: Travel } {
    const { goal } = this;
    if (!goal) return { at, travel: "idle" };
    if (this.hasArrived(world, at, goal)) return { at, travel: "arrived" };
    const grid = raw.paths.version();
    if (!this.plan || this.isOutdated(world, this.plan, at, goal, grid)) {
      this.plan = this.makePlan(world, at, goal, grid);
    }
    const { plan } = this;
    if (plan.points.length === 0) return { at, travel: plan.unreachable ? "blocked" : "moving" };

    let reach = fround(fround(this.speed) * fround(dt));
    const spare = fround(at.distance(goal) - fround(this.stoppingDistance));
    if (spare > 0 && spare < reach && world.isClear(at, goal)) reach = spare;
    for (let next; reach > 0 && (next = plan.points.at(-1)); plan.points.pop()) {
      const distance = at.distance(next);
      if (distance > reach) {
        at = at.moveTowards(next, reach);
        break;
      }
      at = plan.from = next;
      // On a grid that has changed, only this leg is known to be clear.
      reach = plan.grid === grid ? fround(reach - distance) : 0;
    }
    return { at, travel: this.hasArrived(world, at, goal) ? "arrived" : "moving" };
  }

  private hasArrived(world: World, at: Vec2, goal: Vec2): boolean {
    const stop = fround(this.stoppingDistance);
    // The slack lets a step that was cut to end at this distance count, however it was rounded.
    const near = fround(stop + fround(fround(1e-3) * fround(1 + stop)));
    return at.distance(goal) <= near && world.isClear(at, goal);
  }

  private isOutdated(world: World, plan: Plan, at: Vec2, goal: Vec2, grid: bigint): boolean {
    const next = plan.points.at(-1) ?? plan.from;
    const leg = next.sub(plan.from);
    const walked = at.sub(plan.from);
    const share = Math.min(1, Math.max(0, walked.dot(leg) / Math.max(leg.dot(leg), 1e-12)));
    const isOffItsWay = walked.distance(leg.scale(share)) > fround(fround(0.1) + fround(this.radius) / 4);
    const isUnsure = isOffItsWay || plan.grid !== grid;
    if (isUnsure && !world.isClear(at, next)) return true;
    const isOld = isUnsure || !plan.goal.equals(goal) || (plan.partial && plan.points.length === 0);
    return isOld && world.time - plan.time >= fround(this.replanInterval) - 1e-6;
  }

  private makePlan(world: World, from: Vec2, goal: Vec2, grid: bigint): Plan {
    const path = world.findPath(from, goal, this.diagonals ? { smooth: this.radius } : { diagonals: false });
    const points = path.points.slice(0, MAX_POINTS).reverse();
    const partial = path.outcome === "outOfSteps" || points.length < path.points.length;
    const unreachable = path.outcome === "unreachable" && !partial;
    return { goal, points, from, partial, unreachable, grid, time: world.time };
  }
}
