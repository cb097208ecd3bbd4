"""Writes the JSON of `docs/schema.md` from a `Game` or a `Mod`, and numbers what it declares."""

from dataclasses import asdict
from typing import Any

from ._arguments import as_texts
from ._codec import Codec
from ._composites import Member, Record
from ._contacts import PHASES
from ._declare import Command, Entity, Letter, Request, Signal, Timer
from ._errors import DeclarationError, GameError
from ._game import Game, Mod, Module
from ._handlers import Handler, Migration, check_function
from ._registry import DATA, EVENTS, KINDS, LETTERS, REQUESTS, SIGNALS, TIMERS
from ._rows import position_of
from ._scalars import Float
from ._settings import can_parse
from ._shapes import body_json, collider_json, collision_json, given
from ._terrain import CurrentMap, Terrain
from ._types import name_of, options_of, record_of

Json = dict[str, Any]

_ENTITY_HOOKS = {
    "tick": ("self", "dt"),
    "on_spawn": ("self",),
    "on_remove": ("self",),
    **{f"on_{phase}": ("self", "contact") for phase in PHASES},
}
_ENTITY_ONLY = ("position", "rotation", "step", "sync", "audience")
_POSES = {"position": ("vec2", "vec3"), "rotation": ("f32", "quat")}


def _default(place: str, codec: Codec, value: object) -> object:
    """Zero, empty, None and the first case need no mention, and are all encoded as zeros."""
    try:
        return codec.to_json(value) if any(codec.to_bytes(value)) else None
    except (TypeError, GameError) as error:
        raise DeclarationError(f"the default of {place} doesn't fit its type: {error}") from None


def _check_members(codec: object) -> None:
    """Of a struct, and of those within it."""
    if isinstance(codec, Record):
        for member in codec.members:
            for key in member.options.keys() & _ENTITY_ONLY:
                place = f"{codec.cls.__name__}.{member.attribute}"
                raise DeclarationError(f"{place}: only an entity's field has `{key}`; remove it")
            _check_members(member.codec)
    elif inner := getattr(codec, "inner", None) or getattr(codec, "item", None):
        _check_members(inner)


def _field(kind: type, member: Member) -> Json:
    place, options = f"{kind.__name__}.{member.attribute}", member.options
    _check_members(member.codec)
    if "step" in options and not isinstance(member.codec, Float):
        raise DeclarationError(f"{place}: only a float, a vector or a Quat has a `step`; remove it")
    default = _default(place, member.codec, member.default())
    return member.schema() | given(
        **{key: options.get(key) for key in ("sync", "audience", "step")}, default=default
    )


def _pose(kind: type, key: str) -> str | None:
    members = [member for member in record_of(kind).members if key in member.options]
    if len(members) > 1:
        raise DeclarationError(f"{kind.__name__}.{members[1].attribute}: an entity has one {key}; remove one")
    if members and members[0].codec.schema not in _POSES[key]:
        allowed = "Vec2, or Vec3 in 3D" if key == "position" else "f32, or Quat in 3D"
        raise DeclarationError(f"{kind.__name__}.{members[0].attribute}: a {key} has the type {allowed}")
    return members[0].name if members else None


def _hooks_of(kind: type[Entity]) -> list[str]:
    for name in dir(kind):
        if name.startswith("on_") and name not in _ENTITY_HOOKS and callable(getattr(kind, name)):
            raise DeclarationError(
                f"{kind.__name__}.{name} is no hook; use one of {', '.join(_ENTITY_HOOKS)}, "
                "or a name without `on_`"
            )
    hooks = [name for name in _ENTITY_HOOKS if getattr(kind, name) is not getattr(Entity, name)]
    for name in hooks:
        check_function(getattr(kind, name), f"{kind.__name__}.{name}", _ENTITY_HOOKS[name])
    return hooks


def _named(cls: type, *keys: str) -> Json:
    options = options_of(cls)
    return given(name=name_of(cls), **{key: options.get(key) or None for key in keys})


def _kind(kind: type[Entity]) -> Json:
    options, hooks = options_of(kind), _hooks_of(kind)
    colliders = [*([options["collider"]] if "collider" in options else []), *options.get("colliders", ())]
    return _named(kind, "was", "of", "leaves_with_owner", "rewind") | given(
        position=_pose(kind, "position"),
        rotation=_pose(kind, "rotation"),
        persistent=options.get("persistent"),
        **{"global": options.get("global_")},
        **{hook: True for hook in ("tick", "on_spawn", "on_remove") if hook in hooks},
        body=body_json(options["body"]) if "body" in options else None,
        colliders=[collider_json(collider) for collider in colliders] or None,
        contacts=[phase for phase in PHASES if f"on_{phase}" in hooks] or None,
        fields=[_field(kind, member) for member in record_of(kind).members],
    )


def _message(cls: type, *keys: str, **more: object) -> Json:
    _check_members(record_of(cls))
    return _named(cls, *keys) | given(type=record_of(cls).schema, **more)


def _datum(cls: type) -> Json:
    record = record_of(cls)
    if not record.members:
        raise DeclarationError(f"{cls.__name__} is world data with nothing in it; give it a field")
    return _message(cls, "was", "sync", "of", default=_default(cls.__name__, record, record.zero()))


def _target(handler: Handler | Migration) -> str | None:
    if handler.target is not None and handler.target not in KINDS.ids:
        handler.refuse(f"the game doesn't declare {handler.target.__name__}: list it in `entities=[..]`")
    return name_of(handler.target) if handler.target else None


def _reply(handler: Handler) -> object:
    return handler.reply and handler.reply.schema


def _migrations(module: Module) -> list[Json]:
    listed: list[Json] = []
    for it in module._migrations:
        kind = _target(it)
        schema = given(kind=kind if it.sort == "field" else None) | {it.sort: it.place, "type": it.old.schema}
        if schema in listed:
            it.refuse("another function migrates this already; merge the two")
        listed.append(schema)
    return listed


def _setting_keys(cls: type) -> list[str]:
    for member in record_of(cls).members:
        place = f"{cls.__name__}.{member.attribute}"
        if not can_parse(member.codec):
            raise DeclarationError(f"{place}: a setting is a bool, a number, a str or an enum")
        _default(place, member.codec, member.default())
    return [member.name for member in record_of(cls).members]


def _dimensions(module: Module) -> int | None:
    positions = filter(None, map(position_of, module._entities))
    return module._dimensions or next((3 if it.codec.schema == "vec3" else 2 for it in positions), None)


def _game_keys(game: Game, has_walls: bool) -> Json:
    rooms = game._rooms and given(**asdict(game._rooms))
    if rooms and "client_settings" in rooms:
        rooms["client_settings"] = as_texts(rooms["client_settings"])
    return given(
        tick_rate=game._tick_rate,
        interest=game._interest and given(**asdict(game._interest)),
        collision=game._collision and collision_json(game._collision),
        map=given(terrain="Terrain" if has_walls else None, data="CurrentMap") if game._maps else None,
        rooms=rooms,
        players=game._players and given(**asdict(game._players)),
        grants=game._grants or None,
    )


def declare(module: Module, default_name: str) -> Json:
    """Makes this the module that `world` speaks for, and returns its schema."""
    handlers, dimensions = module._handlers, _dimensions(module)
    kinds, data, own = list(module._entities), list(module._data), {}
    if isinstance(module, Game):
        has_walls = module._maps and module._collision is not None and dimensions != 3
        kinds += [Terrain] if has_walls else []
        data += [CurrentMap] if module._maps else []
        own = _game_keys(module, has_walls)
    elif isinstance(module, Mod):
        own = {"mod": {"asks": module._asks}}
    heard = [it.payload for it in handlers[Signal]]
    read = {it.payload: _reply(it) for it in handlers[Letter]}
    KINDS.fill(kinds)
    EVENTS.fill(module._events)
    DATA.fill(data)
    TIMERS.fill([it.payload for it in handlers[Timer]])
    REQUESTS.fill([it.payload for it in handlers[Request]])
    SIGNALS.fill(list(dict.fromkeys([*heard, *module._signals])))
    LETTERS.fill(list(dict.fromkeys([*read, *module._letters])))
    for handler in handlers[Timer]:
        _target(handler)
    return given(
        name=module._name or default_name,
        dimensions=dimensions,
        hooks=[hook.replace("_", "-") for hook in module._hooks if hook not in ("on_load", "on_start")],
        settings=module._settings and _setting_keys(module._settings),
        **own,
        kinds=[_kind(kind) for kind in kinds],
        commands=[
            _message(it.payload, "was", "lane", "input", target=_target(it), reply=_reply(it))
            for it in handlers[Command]
        ],
        events=[_message(cls, "was", "lane") for cls in EVENTS.classes],
        data=[_datum(cls) for cls in data],
        timers=[_message(cls, "was") for cls in TIMERS.classes],
        migrations=_migrations(module) or None,
        signals=[_message(cls, "of", hears=cls in heard) for cls in SIGNALS.classes] or None,
        requests=[_message(cls, "was") for cls in REQUESTS.classes] or None,
        letters=[_message(cls, reply=read.get(cls), hears=cls in read) for cls in LETTERS.classes] or None,
    )
