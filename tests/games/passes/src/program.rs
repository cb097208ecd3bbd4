//! The random programs. Each follows from its seed and from what it reads.

use std::cell::Cell;
use std::fmt::Debug;

use tickhost_guest::prelude::*;

use crate::trace::observe;
use crate::{Actor, Config, Gear, Meddler, Mood};

thread_local! {
    /// The tick's number and highest id, so that a program can start without a call to the host.
    static TICK: Cell<(u64, u64)> = const { Cell::new((0, 0)) };
}

pub fn begin_tick(world: &World) -> Result<()> {
    let highest = world.ids::<Actor>()?.into_iter().max().unwrap_or_default();
    TICK.set((world.tick(), highest.to_raw()));
    Ok(())
}

pub struct Program {
    random: Random,
    me: Id<Actor>,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        Self { random: Random::new(seed), me: Id::NONE }
    }

    pub fn for_entity(id: Id, world: &World) -> Self {
        let mix = |seed: u64, more: u64| Random::new(seed ^ more).u64();
        let seed = mix(mix(mix(world.settings::<Config>().seed, 0), TICK.get().0), id.to_raw());
        Self { me: id.cast(), ..Self::new(seed) }
    }

    /// An actor's `tick`.
    pub fn act(&self, actor: &mut Actor, world: &mut World) {
        let config = world.settings::<Config>();
        observe("self", (self.me, &actor));
        self.change(actor, config.restless / 2.0);
        if self.random.chance(config.busy) {
            (0..=self.random.below(3)).for_each(|_| self.use_world(world));
        }
        self.change(actor, config.restless / 2.0);
        if config.batched && self.random.clone().chance(0.02) {
            // This changes how clients draw the move, and must change nothing else.
            world.mark_teleport();
        }
    }

    /// A meddler's `tick`.
    pub fn meddle(&self, meddler: &mut Meddler, world: &mut World) {
        meddler.turns += 1;
        (0..2).for_each(|_| self.use_world(world));
    }

    pub fn actor(&self) -> Actor {
        let mut actor = Actor::default();
        self.change(&mut actor, 0.7);
        Actor { at: self.random.direction(), weight: 1.0, ..actor }
    }

    /// Changes each field with the given chance. New values follow from old ones, so a stale one spreads.
    fn change(&self, actor: &mut Actor, chance: f32) {
        let random = &self.random;
        for field in (0..9).filter(|_| random.chance(chance)) {
            match field {
                0 if random.chance(0.05) => {
                    observe("bad position", self.me);
                    actor.at.x = *random.pick(&[f32::NAN, f32::INFINITY, 1e30]).expect("there are three");
                }
                0 => actor.at += random.direction(),
                1 => actor.count = actor.count.wrapping_mul(3).wrapping_add(random.below(9) as i32 - 4),
                2 => actor.weight = if random.chance(0.05) { f64::NAN } else { actor.weight + random.f64() },
                3 => self.edit(&mut actor.name),
                4 => actor.mood = [Mood::Wary, Mood::Angry, Mood::Calm][actor.mood as usize],
                5 => actor.friend = self.somebody(),
                6 if random.chance(0.3) => actor.nickname = None,
                6 => self.edit(actor.nickname.get_or_insert_default()),
                7 if actor.marks.len() > 3 => actor.marks.clear(),
                7 => actor.marks.push(random.u64() as u8),
                _ => self.equip(&mut actor.gear),
            }
        }
    }

    /// Often in place and at the same length, which only a look at the bytes can tell.
    fn edit(&self, text: &mut String) {
        let letter = char::from(b'a' + self.random.below(26) as u8).to_string();
        if text.is_empty() || self.random.chance(0.3) {
            *text = letter.repeat(self.random.below(24) as usize);
        } else {
            let index = self.random.below(text.len() as u32) as usize;
            text.replace_range(index..=index, &letter);
        }
    }

    fn equip(&self, gear: &mut Gear) {
        gear.worn = gear.worn.xor(Some(self.random.u64() as u16));
        *gear.counts.entry(self.random.below(3) as u8).or_default() -= 1 << 40;
    }

    /// Mostly this actor or its neighbours, where a pass is most likely to go wrong. It may be dead.
    fn somebody(&self) -> Id<Actor> {
        Id::from_raw(match self.me.is_none() || self.random.chance(0.4) {
            true => self.random.below(TICK.get().1 as u32 + 8).into(),
            false => (self.me.to_raw() + u64::from(self.random.below(7))).saturating_sub(3),
        })
    }

    /// One read, write, creation, deletion or query.
    pub fn use_world(&self, world: &mut World) {
        // The reference skips some writes, so what an action draws must not shift what comes after it.
        Self { me: self.me, ..Self::new(self.random.u64()) }.run_action(world);
    }

    fn run_action(&self, world: &mut World) {
        let (random, id) = (&self.random, self.somebody());
        match random.below(16) {
            0 | 1 => outcome("read", world.get(id)),
            2 => outcome("read", world.get_field(id, Actor::AT)),
            3 => outcome("read", world.get_field(id, Actor::NAME)),
            4 => self.write(world, &[id], |world| world.set_field(id, Actor::COUNT, random.u64() as i32)),
            5 => self.write(world, &[id], |world| world.update(id, |actor| self.change(actor, 0.4))),
            6 => {
                let actor = self.actor();
                self.write(world, &[id], |world| world.set(id, &actor));
            }
            7 => self.write(world, &[id], |world| world.teleport(id, random.direction())),
            8 => self.write_column(world),
            9 => outcome("create", world.create(self.actor())),
            10 => outcome("create", world.create_many((0..random.below(4)).map(|_| self.actor()).collect())),
            11 | 12 => outcome(if id == self.me { "delete self" } else { "delete" }, world.delete(id)),
            13 => observe("delete", world.delete_many(&[id, self.somebody()])),
            14 => observe("query", (world.count::<Actor>(), world.exists(id))),
            _ if world.settings::<Config>().actors > 500 => {
                outcome("query", world.column_range(Actor::AT, 0..9))
            }
            _ if random.chance(0.5) => outcome("query", world.all::<Actor>()),
            _ => outcome("query", world.values(Actor::COUNT)),
        }
    }

    fn write_column(&self, world: &mut World) {
        let ids = world.row_ids::<Actor>().expect("the kind is declared");
        let start = self.random.below(ids.len() as u32);
        let ids = &ids[start as usize..ids.len().min(start as usize + 5)];
        self.write(world, ids, |world| world.set_column(Actor::COUNT, start, &vec![start as i32; ids.len()]));
    }

    /// The SDK's pass must refuse a write to the running actor by itself. For the reference, this does.
    fn write(&self, world: &mut World, ids: &[Id<Actor>], write: impl FnOnce(&mut World) -> Result<()>) {
        if self.me.is_none() || !ids.contains(&self.me) {
            return outcome("write", write(world));
        }
        let result = match world.settings::<Config>().batched {
            true => write(world),
            false => Err(Error::with_code(Error::DENIED, "it is running")),
        };
        outcome("write to self", result);
    }
}

fn outcome(topic: &'static str, result: Result<impl Debug>) {
    observe(topic, result.map_err(|error| error.code));
}
