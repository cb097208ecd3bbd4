//! Who may see what. Replication turns these rules into views.

use serde::{Deserialize, Serialize};
use tickhost_schema::{EntityId, ErrorCode, MAX_POSITION, Result, SessionId};

use super::World;
use super::journal::Undo;

pub(super) const MAX_GROUPS: usize = 64;

/// A session's field of interest. An entity enters at a distance of `radius` or less, and leaves beyond
/// `radius + margin`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sight {
    /// Only global kinds and what the session owns.
    Nothing,
    /// Around an entity. When that is deleted, this becomes a point where it last was.
    Entity {
        anchor: EntityId,
        radius: f32,
        margin: f32,
    },
    /// A 2D game's `z` is ignored.
    Point {
        point: [f32; 3],
        radius: f32,
        margin: f32,
    },
    Everything,
}

impl World {
    /// Assigns, changes or removes a session's field of interest.
    pub fn watch(&mut self, session: SessionId, mut sight: Sight) -> Result<()> {
        let old = self.session(session)?.sight;
        self.check_sight(sight)?;
        // What isn't checked isn't kept: a save has no way to write a NaN here.
        if let Sight::Point { point, .. } = &mut sight {
            point[self.schema.dimensions.into()..].fill(0.0);
        }
        if sight != old {
            self.afford(0)?;
            self.edit_session(session, |session| session.sight = sight);
        }
        Ok(())
    }

    pub(super) fn check_sight(&self, sight: Sight) -> Result<()> {
        if self.schema.interest.is_none() && sight != Sight::Everything {
            return Err(
                ErrorCode::DENIED.because("the schema has no `interest`, so everyone sees everything")
            );
        }
        if let Sight::Entity { radius, margin, .. } | Sight::Point { radius, margin, .. } = sight {
            for (name, x) in [("radius", radius), ("margin", margin)] {
                if !(x.is_finite() && x >= 0.0) {
                    return Err(ErrorCode::INVALID
                        .because(format!("a {name} must be finite and not negative, not {x}")));
                }
            }
        }
        match sight {
            Sight::Entity { anchor, .. } => _ = self.position_field(self.registry.living(anchor)?.kind)?,
            Sight::Point { point, .. } => {
                if !point[..self.schema.dimensions.into()].iter().all(|x| f64::from(x.abs()) <= MAX_POSITION)
                {
                    let message = format!("{point:?} isn't finite and within {MAX_POSITION:e} of zero");
                    return Err(ErrorCode::INVALID.because(message));
                }
            }
            Sight::Nothing | Sight::Everything => {}
        }
        Ok(())
    }

    pub fn sight(&self, session: SessionId) -> Result<Sight> {
        Ok(self.session(session)?.sight)
    }

    /// Shows the entity only to its owner and to sessions in `group`. Everyone is in group 0.
    pub fn set_group(&mut self, id: EntityId, group: u32) -> Result<()> {
        let place = self.registry.living(id)?;
        if self.registry.row(place).group != group {
            self.afford(0)?;
            let old = std::mem::replace(&mut self.registry.row_mut(place).group, group);
            self.journal.push(Undo::Group(place, old));
        }
        Ok(())
    }

    pub fn group(&self, id: EntityId) -> Result<u32> {
        Ok(self.registry.row(self.registry.readable(id)?).group)
    }

    /// Replaces the groups that a session is in.
    pub fn set_session_groups(&mut self, session: SessionId, groups: &[u32]) -> Result<()> {
        self.session(session)?;
        if groups.len() > MAX_GROUPS {
            return Err(ErrorCode::QUOTA.because(format!("a session can be in at most {MAX_GROUPS} groups")));
        }
        self.afford(0)?;
        let mut groups = groups.to_vec();
        groups.sort_unstable();
        groups.dedup();
        self.journal.extra_bytes += size_of_val(groups.as_slice());
        self.edit_session(session, |session| session.groups = groups.into());
        Ok(())
    }

    /// In rising order.
    pub fn session_groups(&self, session: SessionId) -> Result<&[u32]> {
        Ok(&self.session(session)?.groups)
    }

    /// The sessions that saw the entity at the end of the last tick, by rising id. It asks each session.
    pub fn viewers(&self, id: EntityId) -> Result<impl Iterator<Item = SessionId>> {
        let handle = self.registry.row(self.registry.readable(id)?).handle;
        let views = self.replication.views.iter().filter(move |view| view.contains(handle));
        Ok(views.map(|view| view.session()).filter(|session| self.sessions.contains_key(session)))
    }
}
