"""The schema of a game, and what a wrong declaration says."""

import re
from pathlib import Path
from typing import Any

import pytest

import tickhost
from tickhost._report import describe_bug, remember_sources
from tickhost._schema import declare


def schema_of(source: str) -> dict[str, Any]:
    names = {name: getattr(tickhost, name) for name in tickhost.__all__}
    exec(source, names)
    return declare(names["game"], "test")


def test_a_game_says_only_what_differs_from_the_defaults() -> None:
    schema = schema_of("""
class Ship(Entity, was="Boat", global_=True, persistent=False):
    at: Vec3 = field(position=True, step=0.5)
    turn: Quat = field(rotation=True)
    source: u8 = field(7, name="from", audience="owner")
    def on_exit(self, contact): pass
class Fire(Command, Event, lane="unordered"): pass
game = Game(entities=[Ship], events=[Fire], rooms=Rooms())
@game.command
def fire(ship: Id[Ship], _: Fire) -> bool: return True
""")
    fire = {"name": "Fire", "lane": "unordered", "type": {"struct": []}}
    assert (schema["name"], schema["dimensions"], schema["rooms"]) == ("test", 3, {})
    assert (schema["commands"], schema["events"]) == ([fire | {"target": "Ship", "reply": "bool"}], [fire])
    assert schema["kinds"] == [
        {
            "name": "Ship",
            "was": ["Boat"],
            "position": "at",
            "rotation": "turn",
            "persistent": False,
            "global": True,
            "contacts": ["exit"],
            "fields": [
                {"name": "at", "type": "vec3", "step": 0.5},
                {"name": "turn", "type": "quat", "default": [0, 0, 0, 1]},
                {"name": "from", "type": "u8", "audience": "owner", "default": 7},
            ],
        }
    ]


def test_a_subclass_has_the_fields_and_the_options_of_its_base_but_not_its_names() -> None:
    (kind,) = schema_of("""
class Base(Entity, name="Old", was="Older", rewind=True):
    health: u8 = field(1, sync="once")
class Boss(Base):
    health = 9
game = Game(entities=[Boss])
""")["kinds"]
    health = {"name": "health", "type": "u8", "sync": "once", "default": 9}
    assert kind == {"name": "Boss", "rewind": True, "fields": [health]}


def kind(body: str, options: str = "") -> str:
    return f"class A(Entity{options}):\n    {body}\ngame = Game(entities=[A])"


def handler(function: str, decorator: str = "command") -> str:
    return (
        f"class A(Entity): pass\nclass C(Command): pass\ngame = Game()\n@game.{decorator}\n{function}: pass"
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (kind("x: set[int]"), "A.x: the host can't store a set"),
        (kind("x: int | str"), "A.x: the only union"),
        (kind("x: dict[float, int]"), "A.x: the key of a dict"),
        (kind("x: 'Nowhere'"), "an annotation of A can't be read"),
        (kind("x = field()"), "A.x has no type"),
        (kind("id: int"), "A.id: the SDK uses that name"),
        (kind("x: u8 = 256"), "the default of A.x doesn't fit"),
        (kind("x: u8 = field(step=1)"), "A.x: only a float"),
        (kind("x: u8 = field(sync='often')"), "use one of tick, once, never"),
        (kind("x: float = field(rotation=True)"), "a rotation has the type f32"),
        (kind("x: Vec2 = field(position=True); y: Vec2 = field(position=True)"), "A.y: an entity has one"),
        (kind("pass", ", tick=True"), "A has no option `tick`"),
        (kind("def on_hit(self): pass"), "A.on_hit is no hook"),
        (kind("def tick(self): pass"), "A.tick must take (self, dt)"),
        ("class S(Struct):\n    x: u8 = field(sync='once')\n" + kind("s: list[S]"), "S.x: only an entity's"),
        ("class S(Settings):\n    x: Vec2\ngame = Game(settings=S)", "S.x: a setting is"),
        ("game = Game(entities=[int])", "not a subclass of Entity"),
        ("game = Game(interest=True)", "write `interest=Interest()`"),
        (handler("def f(c)"), "f: `c` must be a plain parameter with a type"),
        (handler("def f(s: Session)"), "f: add a parameter whose type is a subclass of Command"),
        (handler("def f(c: C, n: int)"), "f: `n` has a type that it can't get"),
        (handler("def f(c: C, a: A)"), "f: the game doesn't declare A"),
        (handler("async def f(c: C)"), "f can't be async"),
        (handler("def f()", "on_tick"), "`on_tick` must take (dt)"),
        (handler("def f(old: u8)", "migrate(field='hp')"), "add a parameter for the entity"),
    ],
)
def test_a_wrong_declaration_names_its_cause(source: str, message: str) -> None:
    with pytest.raises(tickhost.DeclarationError, match=re.escape(message)):
        schema_of(source)


def test_a_report_has_the_message_and_only_the_games_frames(tmp_path: Path) -> None:
    path = tmp_path / "game.py"
    path.write_text("def hit():\n    return {}['armour']\nhit()\n")
    remember_sources(tmp_path)
    with pytest.raises(KeyError) as raised:
        exec(compile(path.read_text(), path, "exec"), {})
    assert describe_bug(raised.value).splitlines() == [
        "KeyError: 'armour'",
        "  at game.py:2 in hit",
        "      return {}['armour']",
        "  at game.py:3 in <module>",
        "      hit()",
    ]
