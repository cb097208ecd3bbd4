//! Several modules in one room. `docs/mods.md` gives the rules.
//!
//! A room has one schema: the game's, followed by each mod's own declarations under names such as `hill:Zone`. So
//! replication, saves and migrations know nothing of mods. Each module's [`Scope`] leads from its ids to the room's.

mod grant;
mod merge;
mod scope;

pub use grant::{Grant, Power, Verb};
pub use merge::{Merged, merge};
pub use scope::{DatumScope, KindScope, Scope, SignalScope};
use serde::{Deserialize, Serialize};

use crate::validate::{Checked, require};
use crate::{Hook, Kind, Schema};

/// What `of` says for something of the game's. No mod may have this name.
pub const GAME: &str = "game";
const MAX_GRANTS: usize = 1024;

/// What only a mod declares.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mod {
    /// Beyond what its declarations need.
    #[serde(default)]
    pub asks: Vec<Grant>,
}

impl Schema {
    /// All that a mod must be granted: what it asks for, and what its declarations need.
    pub fn needs(&self) -> Vec<Grant> {
        let Some(Mod { asks }) = &self.as_mod else { return Vec::new() };
        let mut needs = Vec::new();
        for kind in self.kinds.iter().filter(|kind| kind.of.is_some()) {
            let fields = kind.fields.iter().map(|field| format!("{}.{}", kind.name, field.name));
            needs.extend(fields.map(|field| Grant::On(Verb::Read, field)));
            needs.extend(kind.fields.is_empty().then(|| Grant::On(Verb::Read, kind.name.clone())));
        }
        let data = self.data.iter().filter(|datum| datum.of.is_some());
        needs.extend(data.map(|datum| Grant::On(Verb::Read, format!("data {}", datum.name))));
        let heard = self.signals.iter().filter(|signal| signal.hears && signal.of.is_some());
        needs.extend(
            heard.map(|signal| Grant::On(Verb::Hear, self.name_in_room(signal.of.as_deref(), &signal.name))),
        );

        let of_sessions = [Hook::OnConnect, Hook::OnDisconnect, Hook::OnAway, Hook::OnBack];
        needs.extend(
            of_sessions.iter().any(|&hook| self.wants(hook)).then_some(Grant::Power(Power::Sessions)),
        );
        let collides = |kind: &Kind| kind.has_body() || !kind.contacts.is_empty();
        let collides = self.wants(Hook::OnContacts) || self.kinds.iter().any(collides);
        needs.extend(collides.then_some(Grant::Power(Power::Collision)));
        needs.extend(asks.iter().cloned());
        needs.sort();
        needs.dedup();
        needs
    }

    /// What the room calls something that this module declares.
    pub fn name_in_room(&self, of: Option<&str>, name: &str) -> String {
        match of.or(self.as_mod.as_ref().map(|_| self.name.as_str())) {
            None | Some(GAME) => name.into(),
            Some(owner) => format!("{owner}:{name}"),
        }
    }

    fn names_in_grants(&self, verb: Verb, target: &str) -> crate::Result<bool> {
        Ok(match (verb, target.strip_prefix("data "), target.split_once('.')) {
            (Verb::Hear | Verb::Send, ..) if self.as_mod.is_none() && target.contains(':') => true,
            (Verb::Hear | Verb::Send, ..) => {
                self.signals.iter().any(|it| self.name_in_room(it.of.as_deref(), &it.name) == target)
            }
            (_, Some(name), _) => self.datum(self.data_id(name)?)?.of.is_some() == self.as_mod.is_some(),
            (_, _, field) => {
                let kind = self.kind(self.kind_id(field.map_or(target, |(kind, _)| kind))?)?;
                field.map(|(_, field)| kind.field_id(field)).transpose()?;
                kind.of.is_some() == self.as_mod.is_some()
            }
        })
    }
}

/// The rules for one module's schema, whatever room it is in.
pub(crate) fn check(schema: &Schema) -> Checked {
    let owners = schema
        .kinds
        .iter()
        .map(|it| (&it.name, &it.of))
        .chain(schema.data.iter().map(|it| (&it.name, &it.of)));
    for (name, of) in owners {
        let is_right = of.as_ref().is_none_or(|of| of == GAME && schema.as_mod.is_some());
        require(is_right, name, "only a mod may have `of` here, and only \"game\"")?;
    }
    for signal in &schema.signals {
        let own = if schema.as_mod.is_some() { schema.name.as_str() } else { GAME };
        require(signal.of.as_deref() != Some(own), &signal.name, "leave out `of` for a signal of one's own")?;
    }
    let (place, grants) =
        schema.as_mod.as_ref().map_or(("grants", &schema.grants), |it| ("mod.asks", &it.asks));
    require(grants.len() <= MAX_GRANTS, place, format_args!("there are more than {MAX_GRANTS} entries"))?;
    for grant in grants {
        let rule = "it must name something of the game's, which this schema declares";
        let is_known = match grant {
            Grant::On(verb, target) => schema.names_in_grants(*verb, target),
            Grant::All => Ok(schema.as_mod.is_none()),
            Grant::Power(_) => Ok(true),
        };
        let cause = is_known.as_ref().err().map_or(rule, |error| &error.message);
        require(is_known == Ok(true), &format!("{place}: {grant}"), cause)?;
    }
    if schema.as_mod.is_none() {
        return Ok(());
    }

    require(schema.name != GAME, "name", "a mod can't be called \"game\"")?;
    let for_games = [
        ("interest", schema.interest.is_some()),
        ("collision", schema.collision.is_some()),
        ("map", schema.map.is_some()),
        ("rooms", schema.rooms.is_some()),
        ("players", schema.players != Default::default()),
        ("tick_rate", schema.tick_rate > 0.0),
        ("grants", !schema.grants.is_empty()),
        ("requests", !schema.requests.is_empty()),
        ("letters", !schema.letters.is_empty()),
        ("on-message", schema.wants(Hook::OnMessage)),
        ("on-datagram", schema.wants(Hook::OnDatagram)),
        ("on-hand-over", schema.wants(Hook::OnHandOver)),
        ("input", schema.commands.iter().any(|command| command.input)),
    ];
    for_games
        .into_iter()
        .try_for_each(|(key, given)| require(!given, key, "only a game has this, and not a mod"))?;
    let mut used = schema.kinds.iter().filter(|kind| kind.of.is_some());
    used.try_for_each(|kind| {
        require(!kind.has_body(), &kind.name, "the game declares the body of its own kind")
    })
}
