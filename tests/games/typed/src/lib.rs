//! Takes the SDK's typed calls through a real host. `--set scene=NAME` picks what happens at the start, and
//! what the game sees goes into [`Notes`].

mod bulk;
mod collide;
mod sample;

use std::fmt::Debug;

use bulk::Crate;
use collide::{Post, Puck, Stone};
use sample::Sample;
use tickhost_guest::prelude::*;

#[derive(Settings, Default)]
struct Config {
    scene: String,
    crates: u32,
}

#[derive(Data, Default)]
struct Notes(Vec<String>);

fn note(world: &mut World, topic: &str, what: impl Debug) -> Result<()> {
    world.update_data(|notes: &mut Notes| notes.0.push(format!("{topic}: {what:?}")))
}

fn code<T>(result: Result<T>) -> Option<u32> {
    result.err().map(|error| error.code)
}

#[derive(Entity, Default)]
#[entity(on_spawn, on_remove, leaves_with_owner)]
struct Player {
    #[field(position)]
    at: Vec2,
    gold: u32,
}

impl OnSpawn for Player {
    fn on_spawn(&mut self, _world: &mut World) -> Result<()> {
        self.gold += 10;
        Ok(())
    }
}

impl OnRemove for Player {
    fn on_remove(&self, world: &mut World) -> Result<()> {
        note(world, "removed with", self.gold)
    }
}

/// Is not in the game's `entities`.
#[derive(Entity, Default)]
struct Unlisted {}

/// Replies with the gold that is left.
#[derive(Command)]
struct Spend {
    gold: u32,
}

#[derive(Command)]
struct Warp(Vec2);

#[derive(Command)]
struct Quit;

#[derive(Event)]
struct Spent {
    by: Id<Player>,
    gold: u32,
}

#[derive(Timer)]
struct Wage(u32);

#[derive(Timer)]
struct Admit(Session);

#[game(
    entities(Player, Sample, Crate, Puck, Post, Stone),
    events(Spent),
    data(Notes),
    settings(Config),
    interest,
    collision = Collision::rigid().gravity(vec2(0.0, -10.0)).layers(["solid", "puck"])
)]
impl Typed {
    fn on_start(world: &mut World) -> Result<()> {
        match world.settings::<Config>().scene.as_str() {
            "values" => sample::run(world),
            "collision" => collide::start(world),
            "ids" => Self::ids(world),
            "timers" => {
                let player = world.create(Player::default())?;
                let wage = world.start_timer(When::every(0.1).on(player), Wage(5))?;
                note(world, "remaining", wage.remaining())?;
                let cancelled = world.start_timer(When::after(0.05).on(player), Wage(1000))?;
                note(world, "cancelled", (cancelled.cancel(), cancelled.cancel()))
            }
            _ => bulk::start(world),
        }
    }

    fn ids(world: &mut World) -> Result<()> {
        let player = world.reserve_id::<Player>()?;
        note(world, "reserved", world.exists(player))?;
        world.create_with_id(player, None, Player { gold: 1, ..default() })?;
        note(world, "created", (world.exists(player), world.downcast::<Crate>(player.any())))?;

        let forged = player.cast::<Crate>();
        let codes = [
            code(world.get(forged)),
            code(world.set_field(forged, Crate::AT, Vec2::X)),
            code(world.delete(forged)),
        ];
        let deleted = world.delete_many(&[forged]);
        note(world, "another kind", (codes, world.exists(forged), deleted))?;
        note(world, "dead", code(world.get(Id::<Player>::from_raw(99))))?;
        let unlisted = world.create(Unlisted {}).unwrap_err();
        note(world, "unlisted", unlisted.message.ends_with("list it in `#[game(entities(..))]`"))?;

        world.set_group(player, 7)?;
        note(world, "group", world.group(player)?)?;
        world.raise_id_counter(500)?;
        let next = world.create(Sample::default())?;
        note(world, "next id", next)
    }

    fn on_tick_start(world: &mut World) -> Result<()> {
        bulk::remember_version(world)
    }

    fn on_tick(world: &mut World) -> Result<()> {
        bulk::note_writes(world)
    }

    fn on_connect(world: &mut World, session: Session) -> Result<Admission> {
        if session.name() == "banned" {
            return Err("not you".into());
        }
        let player = world.create_owned(session, Player::default())?;
        session.watch(player, 100.0, 10.0)?;
        world.start_timer(When::after(0.0), Admit(session))?;
        Ok(Admission::Hold)
    }

    #[command]
    fn spend(world: &mut World, player: &mut Player, id: Id<Player>, spend: Spend) -> Result<u32> {
        let before = player.gold;
        player.gold = before.wrapping_sub(spend.gold);
        world.send_to_viewers(id, Spent { by: id, gold: spend.gold })?;
        assert_eq!(world.get(id)?.gold, before, "the world shows a held entity as it was");
        assert_eq!(code(world.set_field(id, Player::GOLD, 0)), Some(Error::DENIED));
        if spend.gold > before { Err(Error::with_code(101, "too dear")) } else { Ok(player.gold) }
    }

    #[command]
    fn warp(world: &mut World, player: &mut Player, warp: Warp) {
        player.at = warp.0;
        world.mark_teleport();
    }

    #[command]
    fn quit(world: &mut World, player: &mut Player, _: Quit) -> Result<()> {
        player.gold = 999;
        world.delete(world.current())
    }

    #[timer]
    fn wage(world: &mut World, player: &mut Player, wage: Wage, timer: TimerHandle) -> Result<()> {
        player.gold += wage.0;
        if player.gold >= 20 {
            timer.cancel();
        }
        note(world, "paid", (world.tick(), player.gold))
    }

    #[timer]
    fn admit(admit: Admit) -> Result<()> {
        admit.0.admit()
    }
}
