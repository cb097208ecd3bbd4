//! A room and a script's players, one tick at a time.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tickhost::{Configs, Event, Module, Room, Sandbox, StandIn, SwapOutcome};

use super::players::Players;
use super::script::Step;
use super::transcript::Transcript;
use crate::game::{GameArgs, component};
use crate::report::log_tick;

pub struct Simulation<'a> {
    args: &'a GameArgs,
    sandbox: &'a Sandbox,
    configs: Configs,
    game: Module,
    pub outside: StandIn,
    /// To the last tick's requests, once they have been carried out.
    answers: Option<Vec<Event>>,
    pub room: Room,
    pub players: Players,
    /// In the room's own ticks.
    pub spent: Duration,
}

impl<'a> Simulation<'a> {
    pub fn new(args: &'a GameArgs, sandbox: &'a Sandbox, game: Module, mut configs: Configs) -> Result<Self> {
        configs.room.name = tickhost::MAIN_ROOM.into();
        let room = args.open_room(sandbox, &game, &configs)?;
        room.output().logs.iter().for_each(tickhost::log_line);
        let (players, outside) = (Players::new(Vec::new(), Transcript::new(false)), StandIn::default());
        Ok(Self {
            args,
            sandbox,
            configs,
            game,
            outside,
            answers: None,
            room,
            players,
            spent: Duration::ZERO,
        })
    }

    pub fn follow(&mut self, script: Vec<Step>, keeps_messages: bool) {
        self.players = Players::new(script, Transcript::new(keeps_messages));
    }

    /// What the players have been told, if that is kept.
    pub fn messages(&self) -> &[serde_json::Value] {
        self.players.transcript.messages.as_deref().unwrap_or_default()
    }

    pub fn carry_out_requests(&mut self) {
        self.answers.get_or_insert_with(|| self.outside.answers(&self.room));
    }

    /// `edits` come after what the players do.
    pub fn tick(&mut self, edits: Vec<Event>) -> Result<()> {
        self.carry_out_requests();
        let mut events = self.answers.take().unwrap_or_default();
        let turn = self.players.act(self.room.world().tick() + 1)?;
        events.extend(turn.events.into_iter().chain(edits));
        if let Some((place, path)) = &turn.swap {
            let mut swap = || -> Result<()> {
                if let Some(path) = path {
                    self.game = self.sandbox.load_file(component(path)?)?;
                }
                Ok(self.room.swap(self.args.rules(self.sandbox, &self.game, &self.configs)?, false)?)
            };
            swap().with_context(|| format!("{place}: the swap was refused"))?;
        }
        let started = Instant::now();
        let output = self.room.tick(events);
        self.spent += started.elapsed();
        log_tick(output);
        if let (Some((place, _)), Some(SwapOutcome::Refused(error))) = (turn.swap, &output.swap) {
            bail!("{place}: the swap was refused: {error}");
        }
        self.players.listen(&mut self.room)
    }
}
