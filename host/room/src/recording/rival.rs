//! Another build, which gets the input of a recording.

use tickhost_schema::migration::Translation;

use crate::{Event, Game, Room, Rules, SwapOutcome, TickInput};

pub struct Rival {
    room: Room,
    build: Box<dyn FnMut() -> Box<dyn Game>>,
    /// With the maps and the mods of the recording's last swap.
    next: Option<Rules>,
    /// From each schema that the recording's room has had, by generation from 1.
    translations: Vec<Translation>,
}

impl Rival {
    pub fn new(room: Room, build: Box<dyn FnMut() -> Box<dyn Game>>, original: &Room) -> Self {
        let translations = vec![Translation::between(original.world().schema(), room.world().schema())];
        Self { room, build, next: None, translations }
    }

    pub fn room(&self) -> &Room {
        &self.room
    }

    pub fn expect(&mut self, rules: Rules) {
        self.next = Some(Rules { game: (self.build)(), ..rules });
    }

    /// Runs the tick that `original` has just run. Whether it panics is for this build to show, so of the
    /// recorded traps it gets only those that were for time.
    pub fn follow(&mut self, original: &Room, mut input: TickInput) {
        let world = original.world();
        if world.generations.current() as usize > self.translations.len() {
            self.translations.push(Translation::between(world.schema(), self.room.world().schema()));
        }
        if let Some(rules) =
            self.next.take().filter(|_| matches!(original.output().swap, Some(SwapOutcome::Done(_))))
        {
            _ = self.room.swap(rules, true);
        }
        (input.traps, input.overruns) = (Vec::new(), original.calls.overruns());
        for event in &mut input.events {
            let Event::Command(_, command) = event else { continue };
            let translation = self.translations.get((command.generation as usize).wrapping_sub(1));
            let max_bytes = world.limits.max_value_bytes;
            match translation.map(|it| it.command(command.command, &command.payload, max_bytes)) {
                Some(Ok((id, payload, _))) => {
                    (command.generation, command.command, command.payload) = (1, id, payload)
                }
                _ => command.generation = 0,
            }
        }
        self.room.step(input);
    }
}
