//! The conformance game: it uses every import and hook, and keeps what it sees as `Note` entities. Each language
//! has the same game, and one script must leave them all in one state.

#[macro_use]
mod kinds;
mod messages;
mod scenes;

use kinds::{Barrel, Note, Pawn, Runner, Sample, Walker, Zone};
use messages::*;
use tickhost_guest::prelude::*;

#[game(
    name = "conformance",
    tick_rate = 16,
    entities(Note, Sample, Runner, Pawn, Zone, Barrel, Walker),
    events(News, Flash),
    data(Counts),
    signals(Ping),
    letters(Gift),
    settings(Rules),
    grants("write Pawn.health", "hear Ping"),
    maps,
    interest(cell_size = 64),
    collision = Collision::rigid()
        .gravity(vec2(0.0, -8.0))
        .unit(2.0)
        .layers(["wall", "pawn", "zone"])
        .pair("pawn", "wall")
        .pair("pawn", "zone"),
    rooms = Rooms::new().seats(8).client_settings(["motto"]),
    players = Players::new().grace_seconds(30).second_login(SecondLogin::Refuse)
)]
impl Conformance {
    fn on_load(world: &mut World, reason: Load) -> Result<()> {
        let handover =
            world.handover().map_or("none".into(), |bytes| String::from_utf8_lossy(&bytes).into_owned());
        note!(
            world,
            "describe on-load lifecycle.handover",
            handover,
            reason == Load::Swapped,
            world.random().below(100)
        )
    }

    fn on_start(world: &mut World) -> Result<()> {
        world.create_many(vec![Sample::default(), Sample { text: "second".into(), ..default() }])?;
        world.create_many((0..9).map(|role| Runner { role, at: vec2(0.1, 0.0), ..default() }).collect())?;
        let x = if world.random().chance(0.5) { 110.0 } else { 111.0 };
        world.create(Zone { at: vec2(x, 0.0) })?;
        scenes::build_map(world)
    }

    fn on_hand_over(world: &mut World) -> Vec<u8> {
        format!("from tick {}", world.tick()).into()
    }

    fn on_frame(world: &mut World, elapsed: f32) -> Result<()> {
        world.update_data(|counts: &mut Counts| counts.frames += 1)?;
        if world.tick() == 1 { note!(world, "on-frame", "", elapsed) } else { Ok(()) }
    }

    fn on_tick_start(world: &mut World, dt: f32) -> Result<()> {
        if world.tick() == 1 { note!(world, "on-tick-start", "", dt) } else { Ok(()) }
    }

    fn on_tick(world: &mut World, dt: f32) -> Result<()> {
        let mut counts: Counts = world.data()?;
        counts.ticks += 1;
        let scene = counts.ticks;
        world.set_data(counts)?;
        match scene {
            1 => note!(world, "tick on-tick world-data.get world-data.set", "", dt),
            2 => scenes::entities(world),
            3 => scenes::raw_calls(world),
            4 => scenes::collision(world),
            5 => scenes::maps(world),
            6 => scenes::outside(world),
            7 => scenes::room(world),
            8 => Err("an error that is only logged".into()),
            31 => {
                let walker = world.all::<Walker>()?.remove(0).1;
                world.clear_map()?;
                note!(world, "maps.clear", "", walker.arrived, walker.at.x, world.count::<Walker>()?)
            }
            _ => Ok(()),
        }
    }

    fn on_contacts(world: &mut World, contacts: &[Contact]) -> Result<()> {
        world.update_data(|counts: &mut Counts| counts.contacts += contacts.len() as u32)?;
        let first = &contacts[0];
        if first.phase == Phase::Enter {
            note!(world, "on-contacts", "", first.entity, first.other)
        } else {
            Ok(())
        }
    }

    fn on_tick_end(world: &mut World, dt: f32) -> Result<()> {
        if world.tick() == 1 { note!(world, "on-tick-end", "", dt) } else { Ok(()) }
    }

    fn on_connect(world: &mut World, session: Session) -> Result<Admission> {
        let name = session.name();
        note!(world, "on-connect post.arrival", name, session, post::arrival::<Gift>()?.is_none())?;
        if name == "Refused" {
            return Err("not today".into());
        }
        let held = name == "Held";
        let pawn = world.create_owned(session, Pawn { at: vec2(100.0, 0.0), name, ..default() })?;
        session.watch(pawn, 64.0, 8.0)?;
        note!(world, "interest.watch-entity", "", pawn)?;
        Ok(if held { Admission::Hold } else { Admission::Admit })
    }

    /// Its one digit names a session to let in.
    fn on_message(world: &mut World, session: Session, bytes: &[u8]) -> Result<()> {
        Session::from_raw((bytes[0] - b'0').into()).admit()?;
        note!(world, "on-message sessions.admit", "", session, bytes.len())
    }

    /// Its one digit names a session to kick.
    fn on_datagram(world: &mut World, session: Session, bytes: &[u8]) -> Result<()> {
        Session::from_raw((bytes[0] - b'0').into()).kick("by request")?;
        note!(world, "on-datagram sessions.kick", "", session, bytes.len())
    }

    fn on_away(world: &mut World, session: Session) -> Result<()> {
        note!(world, "on-away sessions.is-away", "", session, session.is_away())
    }

    fn on_back(world: &mut World, session: Session) -> Result<()> {
        note!(world, "on-back", "", session, session.is_away())
    }

    fn on_disconnect(world: &mut World, session: Session, reason: CloseCode) -> Result<()> {
        note!(world, "on-disconnect", session.name(), reason.0, reason == CloseCode::KICKED)
    }

    #[command]
    fn step(pawn: &mut Pawn, step: Step) {
        pawn.at = step.to;
    }

    #[command]
    fn buy(world: &mut World, session: Session, pawn: &mut Pawn, Buy { item }: Buy) -> Result<u32> {
        pawn.health -= 1;
        note!(world, "on-command", item.name, session, world.current())?;
        if item.count > 5 {
            return Err(Error::with_code(101, "too many"));
        }
        world.start_timer(When::after(0.125).on(world.current()), Mend)?;
        Ok(u32::from(item.count) * 3)
    }

    #[command]
    fn inspect(world: &mut World, session: Session, inspect: Inspect) -> Result<()> {
        scenes::sessions(world, session, inspect.other)
    }

    #[command]
    fn stop(world: &mut World, _: Stop) -> Result<()> {
        world.end("that is all");
        note!(world, "room.end", "")
    }

    #[timer]
    fn bell(world: &mut World, handle: TimerHandle, bell: Bell) -> Result<()> {
        note!(world, "on-timer", "", bell.pitch, world.tick(), world.tick() >= 10 && handle.cancel())
    }

    #[timer]
    fn mend(pawn: &mut Pawn, _: Mend) {
        pawn.health += 5;
    }

    #[signal]
    fn pong(world: &mut World, sender: Sender, pong: Pong) -> Result<()> {
        note!(world, "on-signal", sender.0, pong.number)
    }

    #[answer]
    fn asked(world: &mut World, Asked { what }: Asked, answer: Result<Answer>) -> Result<()> {
        let answer = match answer {
            Ok(answer) => answer,
            Err(error) => return note!(world, "on-answer", what, error.code),
        };
        note!(world, "on-answer", what, 0, answer.version(), answer.has_more())?;
        for entry in &answer.entries {
            note!(
                world,
                "on-answer",
                format!("{}={}", entry.key, entry.text()),
                entry.version,
                entry.exists()
            )?;
        }
        Ok(())
    }

    #[letter]
    fn gift(world: &mut World, sender: Sender, gift: Gift) -> Result<u32> {
        note!(world, "on-letter", sender.0, gift.coins)?;
        if gift.coins == 0 { Err("an empty gift".into()) } else { Ok(gift.coins + 1) }
    }

    #[migrate(field = "hp")]
    fn hp(pawn: &mut Pawn, old: f32) {
        pawn.health = (old * 100.0) as u8;
    }

    #[migrate(kind = "Ghost")]
    fn ghost(world: &mut World, id: Id, owner: Option<Session>, old: OldGhost) -> Result<()> {
        note!(world, "on-migrate", "Ghost", id, owner.unwrap_or_default(), old.coins)
    }

    #[migrate(data = "Round")]
    fn round(world: &mut World, old: String) -> Result<()> {
        note!(world, "on-migrate", old)
    }

    #[migrate(timer = "Heal")]
    fn heal(world: &mut World, when: When, amount: u8) -> Result<()> {
        world.start_timer(when, Mend)?;
        note!(world, "on-migrate", "Heal", amount)
    }
}
