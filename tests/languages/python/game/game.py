"""The conformance game: it uses every import and hook, and keeps what it sees as `Note` entities.

Each language has the same game, and one script must leave them all in one state.
"""

import scenes
from kinds import Barrel, Note, Pawn, Runner, Sample, Walker, Zone, note
from messages import (
    Asked,
    Bell,
    Buy,
    Counts,
    Flash,
    Gift,
    Inspect,
    Mend,
    News,
    OldGhost,
    Ping,
    Pong,
    Rules,
    Step,
    Stop,
)
from tickhost import (
    Admission,
    Answer,
    CloseCode,
    Collision,
    Contact,
    Game,
    GameError,
    Id,
    Interest,
    Load,
    Players,
    Rooms,
    Sender,
    Session,
    TimerHandle,
    Vec2,
    When,
    f32,
    post,
    u8,
    u32,
    world,
)

game = Game(
    name="conformance",
    tick_rate=16,
    entities=[Note, Sample, Runner, Pawn, Zone, Barrel, Walker],
    events=[News, Flash],
    data=[Counts],
    signals=[Ping],
    letters=[Gift],
    settings=Rules,
    grants=["write Pawn.health", "hear Ping"],
    maps=True,
    interest=Interest(cell_size=64),
    collision=Collision(
        "rigid",
        gravity=Vec2(0, -8),
        unit=2,
        layers=["wall", "pawn", "zone"],
        pairs=[("pawn", "wall"), ("pawn", "zone")],
    ),
    rooms=Rooms(seats=8, client_settings=["motto"]),
    players=Players(grace_seconds=30, second_login="refuse"),
)

SCENES = {
    2: scenes.entities,
    3: scenes.raw_calls,
    4: scenes.collision,
    5: scenes.maps,
    6: scenes.outside,
    7: scenes.room,
}


@game.on_load
def on_load(reason: Load) -> None:
    handover = (world.handover or b"none").decode()
    note("describe on-load lifecycle.handover", handover, reason == "swapped", world.random.below(100))


@game.on_start
def on_start() -> None:
    world.create_many([Sample(), Sample(text="second")])
    world.create_many(Runner(role=role, at=Vec2(0.1, 0)) for role in range(9))
    world.create(Zone(at=Vec2(110 if world.random.chance(0.5) else 111, 0)))
    scenes.build_map()


@game.on_hand_over
def on_hand_over() -> bytes:
    return f"from tick {world.tick}".encode()


@game.on_frame
def on_frame(elapsed: float) -> None:
    with world.edit_data(Counts) as counts:
        counts.frames += 1
    if world.tick == 1:
        note("on-frame", "", elapsed)


@game.on_tick_start
def on_tick_start(dt: float) -> None:
    if world.tick == 1:
        note("on-tick-start", "", dt)


@game.on_tick
def on_tick(dt: float) -> None:
    counts = world.data(Counts)
    counts.ticks += 1
    world.set_data(counts)
    if counts.ticks == 1:
        note("tick on-tick world-data.get world-data.set", "", dt)
    elif counts.ticks in SCENES:
        SCENES[counts.ticks]()
    elif counts.ticks == 8:
        raise GameError("an error that is only logged")
    elif counts.ticks == 31:
        walker = world.all(Walker)[0]
        world.clear_map()
        note("maps.clear", "", walker.arrived, walker.at.x, world.count(Walker))


@game.on_contacts
def on_contacts(contacts: list[Contact]) -> None:
    with world.edit_data(Counts) as counts:
        counts.contacts += len(contacts)
    if contacts[0].phase == "enter":
        note("on-contacts", "", contacts[0].entity, contacts[0].other)


@game.on_tick_end
def on_tick_end(dt: float) -> None:
    if world.tick == 1:
        note("on-tick-end", "", dt)


@game.on_connect
def on_connect(session: Session) -> Admission:
    note("on-connect post.arrival", session.name, session, post.arrival(Gift) is None)
    if session.name == "Refused":
        raise GameError("not today")
    pawn = world.create(Pawn(at=Vec2(100, 0), name=session.name), owner=session)
    session.watch(pawn, 64, 8)
    note("interest.watch-entity", "", pawn)
    return Admission.HOLD if session.name == "Held" else Admission.ADMIT


@game.on_message
def on_message(session: Session, data: bytes) -> None:
    """Its one digit names a session to let in."""
    Session(data).admit()
    note("on-message sessions.admit", "", session, len(data))


@game.on_datagram
def on_datagram(session: Session, data: bytes) -> None:
    """Its one digit names a session to kick."""
    Session(data).kick("by request")
    note("on-datagram sessions.kick", "", session, len(data))


@game.on_away
def on_away(session: Session) -> None:
    note("on-away sessions.is-away", "", session, session.is_away)


@game.on_back
def on_back(session: Session) -> None:
    note("on-back", "", session, session.is_away)


@game.on_disconnect
def on_disconnect(session: Session, reason: int) -> None:
    note("on-disconnect", session.name, reason, reason == CloseCode.KICKED)


@game.command
def step(pawn: Pawn, step: Step) -> None:
    pawn.at = step.to


@game.command
def buy(session: Session, pawn: Pawn, buy: Buy) -> u32:
    pawn.health -= 1
    note("on-command", buy.item.name, session, world.current)
    if buy.item.count > 5:
        raise GameError("too many", 101)
    world.start_timer(Mend(), after=0.125, on=pawn.id)
    return buy.item.count * 3


@game.command
def inspect(session: Session, inspect: Inspect) -> None:
    scenes.sessions(session, inspect.other)


@game.command
def stop(_: Stop) -> None:
    world.end("that is all")
    note("room.end")


@game.timer
def bell(handle: TimerHandle, bell: Bell) -> None:
    note("on-timer", "", bell.pitch, world.tick, world.tick >= 10 and handle.cancel())


@game.timer
def mend(pawn: Pawn, _: Mend) -> None:
    pawn.health += 5


@game.signal
def pong(sender: Sender, pong: Pong) -> None:
    note("on-signal", sender, pong.number)


@game.answer
def asked(asked: Asked, answer: Answer | GameError) -> None:
    if isinstance(answer, GameError):
        note("on-answer", asked.what, answer.code)
        return
    note("on-answer", asked.what, 0, answer.version, answer.has_more)
    for entry in answer.entries:
        note("on-answer", f"{entry.key}={entry.text}", entry.version, entry.exists)


@game.letter
def gift(sender: Sender, gift: Gift) -> u32:
    note("on-letter", sender, gift.coins)
    if gift.coins == 0:
        raise GameError("an empty gift")
    return gift.coins + 1


@game.migrate(field="hp")
def hp(pawn: Pawn, old: f32) -> None:
    pawn.health = int(old * 100)


@game.migrate(kind="Ghost")
def ghost(id: Id, owner: Session | None, old: OldGhost) -> None:
    note("on-migrate", "Ghost", id, owner or 0, old.coins)


@game.migrate(data="Round")
def last_round(old: str) -> None:
    note("on-migrate", old)


@game.migrate(timer="Heal")
def heal(when: When, amount: u8) -> None:
    when.start(Mend())
    note("on-migrate", "Heal", amount)
