import assert from "node:assert/strict";
import { test } from "node:test";

import { command, data, entity, event, field, game, type Kind, mod, Shape, signal, t } from "../src";

function refuses(kind: Kind, message: RegExp): void {
  assert.throws(() => game({ entities: [kind] }), message);
}

test("a class gives its fields in order, and the hooks that it has", () => {
  class Thing extends entity({ was: "Old" }) {
    at = field(t.vec3, { position: true, step: 0.5 });
  }
  class Ship extends Thing {
    topSpeed = field(t.f32, { name: "top_speed", default: 0.1 });
    tick() {}
  }
  const { name, dimensions, kinds } = JSON.parse(game({ entities: [Ship] }).schema);
  assert.deepEqual([name, dimensions], ["tested", 3]);
  const fields = [
    { name: "at", type: "vec3", step: 0.5 },
    { name: "top_speed", type: "f32", default: 0.1 },
  ];
  assert.deepEqual(kinds, [{ name: "Ship", was: ["Old"], position: "at", tick: true, fields }]);
});

test("a mod can have a signal of the game's and one of its own with one name", () => {
  const signals = [signal("Done"), signal("Done", { of: "game" }, () => {})];
  const schema = JSON.parse(mod({ signals, asks: ["room"], onTickEnd() {} }).schema);
  assert.deepEqual([schema.mod, schema.hooks], [{ asks: ["room"] }, ["on-tick-end"]]);
  assert.deepEqual(schema.signals[0], { name: "Done", type: { struct: [] }, of: "game", hears: true });
});

test("a wrong kind is refused with its fix", () => {
  class Late extends entity() {
    async tick() {}
  }
  refuses(Late, /Late\.tick can't be async.*use a timer/);
  class Misspelt extends entity() {
    on_spawn() {}
  }
  refuses(Misspelt, /would never run: call it `onSpawn`/);
  class Overfull extends entity() {
    health = field(t.u8, { default: 256 });
  }
  refuses(Overfull, /Overfull\.health can't have that default: 256 doesn't fit u8/);
  class Stepped extends entity() {
    count = field(t.u8, { step: 2 });
  }
  refuses(Stepped, /can't have a `step`/);
  class Nowhere extends entity() {
    at = field(t.f32, { position: true });
  }
  refuses(Nowhere, /use t\.vec2 or t\.vec3/);
  class Solid extends entity({ colliders: [{ shape: Shape.ball(1) }] }) {}
  refuses(Solid, /add `collision: {}`/);
  refuses(class Plain {} as never, /write `class Plain extends entity\(\)`/);
});

test("a wrong list is refused with its fix", () => {
  class Unlisted extends entity() {}
  const commands = [command("Go", { target: Unlisted }, () => {})];
  assert.throws(() => game({ commands }), /has the target Unlisted: list that in `entities`/);
  assert.throws(() => game({ events: [event("Won"), event("Won")] }), /`events` has `Won` twice/);
  assert.throws(() => game({ events: [data("Round", { type: t.u8 }) as never] }), /events\[0\] is no event/);
  assert.throws(() => game({ onJoin() {} } as never), /there is no hook `onJoin`/);
  assert.throws(() => event("two words"), /can't have the name "two words"/);
  assert.throws(() => t.map(t.f32, t.u8), /the keys of t\.map/);
});
