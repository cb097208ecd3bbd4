"""A game on the raw WIT, with no SDK: one entity that moves right."""

import json

from wit_world import exports
from wit_world.imports import entities, names
from wit_world.imports.types import Value_Vec2, Vec2

SPEED = 10.0
SCHEMA = {
    "name": "mover",
    "kinds": [{"name": "Mover", "tick": True, "position": "at", "fields": [{"name": "at", "type": "vec2"}]}],
}


class Setup(exports.Setup):
    def describe(self) -> str:
        return json.dumps(SCHEMA)

    def on_load(self, reason: int) -> None:
        if reason == 0:
            kind = names.kind("Mover")
            entities.create(kind, 0, [(names.field(kind, "at"), Value_Vec2(Vec2(1.0, 2.0)))])


class TickHooks(exports.TickHooks):
    def tick(self, kind: int, dt: float) -> None:
        field = names.field(kind, "at")
        for mover in entities.of_kind(kind):
            at = entities.get(mover, field)
            assert isinstance(at, Value_Vec2)
            entities.set(mover, field, Value_Vec2(Vec2(at.value.x + SPEED * dt, at.value.y)))

    # The interface needs these too. The schema doesn't ask for them, so the host never calls them.
    def on_frame(self, elapsed: float) -> None: ...
    def on_tick_start(self, dt: float) -> None: ...
    def on_tick(self, dt: float) -> None: ...
    def on_tick_end(self, dt: float) -> None: ...
