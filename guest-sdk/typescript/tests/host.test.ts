// The SDK in the engine and the host.

import assert from "node:assert/strict";
import { before, test } from "node:test";

import { type Dump, gameSource, Project } from "./project";

const source = gameSource("rules.ts");
const project = new Project(source);

function place(text: string): RegExp {
  return new RegExp(`src/game\\.ts:${source.split("\n").findIndex((line) => line.includes(text)) + 1}\\b`);
}

function column(world: Dump, key: string): unknown[] {
  return world.entities.filter(({ kind }) => kind === "Cell").map(({ fields }) => fields[key]);
}

before(() => {
  const { isOk, log } = project.run("build", ".");
  assert(isOk, log);
});

test("a value that doesn't fit costs only its own cell", () => {
  const { world, log } = project.sim("misfit", 2);
  assert.deepEqual(column(world, "small"), [2, 0, 2]);
  assert.deepEqual(column(world, "marks"), [[1, 1], [1, 1], []]);
  assert.match(log, /Cell\.tick: `marks` of entity 3 keeps its old value: -1 doesn't fit u8.*first of 2/);
});

test("a list is stored as it is when its entity's tick returns", () => {
  assert.deepEqual(column(project.sim("share", 1).world, "marks"), [[1], [1, 2], [1, 2, 3]]);
});

test("an f32 keeps no more than 32 bits between ticks", () => {
  assert.deepEqual(column(project.sim("round", 10).world, "narrow"), [1, 1, 1]);
});

test("a refusal in a tick drops that entity's changes, and names its line", () => {
  const { isOk, world, log } = project.sim("refuse", 2);
  assert(isOk, log);
  assert.deepEqual(column(world, "small"), [2, 0, 2]);
  assert.deepEqual(column(world, "marks"), [[1, 1], [], [1, 1]]);
  assert.match(log, /Cell\.tick of entity 2 failed: not this one/);
  assert.match(log, place("not this one"));
});

test("a refusal that stops the room names its line", () => {
  const { isOk, log } = project.sim("stop", 1);
  assert(!isOk);
  assert.match(log, /Cell\.small: 256 doesn't fit u8/);
  assert.match(log, place("small: 256"));
});

test("a bug traps, with its message and only the game's frames", () => {
  const { isOk, log } = project.sim("bug", 2);
  assert(!isOk);
  assert.match(log, /it divides by zero/);
  assert.match(log, place("it divides by zero"));
  assert.match(log, place("divide(this.small"));
  assert.doesNotMatch(log, /user\.js|function \d+/);
});

test("rows keep their own values while others come and go", () => {
  const { entities } = project.sim("turnover", 8).world;
  assert.equal(entities.length, 1200);
  assert(entities.some(({ fields }) => (fields.marks as number[]).length === 8));
  for (const { id, fields } of entities) {
    const marks = fields.marks as number[];
    assert.deepEqual(marks, Array(marks.length).fill(id % 256));
    assert.deepEqual(fields.at, [marks.length > 0 ? id : 0, marks.length, 0]);
  }
});

test("queries work in 3D", () => {
  const seen = project.sim("space", 1).world.data.Seen as number[];
  assert.deepEqual(seen.map(Math.round), [1, 4, -1]);
});

test("a u32 keeps its top bit", () => {
  assert.deepEqual(project.sim("unsigned", 1).world.data.Seen, [4e9, 3e9, 1]);
});

test("Math.random follows the seed, and Date the room's clock", () => {
  const seen = (seed: string) => project.sim("chance", 1, "--seed", seed).world.data.Seen as number[];
  const first = seen("1");
  assert.deepEqual(seen("1"), first);
  assert.notEqual(seen("2")[0], first[0]);
  assert.notEqual(first[0], first[1]);
  assert.equal(first[2], 0);
});

test("large batches and columns go in parts", () => {
  const { world, log } = project.sim("large", 1, "--limit", "max_call_bytes=1150KiB");
  assert.deepEqual(world?.data.Seen, [12, 100_001], log);
});
