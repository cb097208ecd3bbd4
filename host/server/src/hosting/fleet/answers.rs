//! What a host does for the others.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::aside;
use super::deploy::tell;
use crate::StoreError;
use crate::clock::now;
use crate::fleet::{Asker, Fleet, LONGEST_LOAD, Note, Question};
use crate::hosting::{Host, admin};
use crate::rooms::Drained;

impl Host {
    pub(super) fn hear(&self, fleet: &Fleet, note: Note, is_own: bool) -> Result<(), StoreError> {
        match note {
            Note::Login { game, user } => {
                self.game(&game).into_iter().for_each(|game| game.directory.hear_of_login(&user, is_own))
            }
            _ if is_own => {}
            Note::Look => fleet.look().map(|()| self.count_others(fleet))?,
            Note::Adopt(path) => {
                self.room(&path).map_or(Ok(()), |(game, room)| game.directory.take_up(room))?
            }
            Note::Publish { tenant, topic, sender, letter } => self
                .tenant(&tenant)
                .into_iter()
                .for_each(|it| it.account.office.offer(&topic, &sender, &letter)),
            Note::Logs { tenant, lines } => {
                if let Some(tenant) = self.tenant(&tenant) {
                    lines.into_iter().for_each(|line| tenant.account.log.add(line));
                }
            }
        }
        Ok(())
    }

    pub(super) fn answer(self: &Arc<Self>, fleet: &Arc<Fleet>, question: Question, asker: Asker) {
        // Any player can cause this one, so it mustn't cost a thread.
        let (is_quick, host, fleet) =
            (matches!(question, Question::IsPlaying { .. }), self.clone(), fleet.clone());
        let work = move || fleet.answer(asker, &host.work_out(&fleet, question));
        if is_quick { work() } else { aside(work) }
    }

    /// None if the game or the tenant is gone.
    fn work_out(self: Arc<Self>, fleet: &Fleet, question: Question) -> Option<Json> {
        Some(match question {
            Question::IsPlaying { game, user } => json!(self.game(&game)?.directory.is_playing(&user)),
            Question::Create { game, room, spec } => {
                let directory = &self.game(&game)?.directory;
                _ = directory.survey(Some(&room));
                json!(directory.create_here(&room, spec))
            }
            Question::Prepare { game, room } => {
                self.game(&game)?.directory.prepare_for(&room);
                Json::Null
            }
            Question::Call { route, path, body } => json!(admin::answer_forwarded(self, &route, path, body)),
            Question::Swap { game, order } => json!(tell(self.game(&game)?.swap(&order))),
            Question::RollOut { game } => json!(tell(self.game(&game)?.roll_out())),
            Question::Close { tenant } => {
                self.tenant(&tenant).filter(|tenant| tenant.is_suspended())?.close_rooms();
                Json::Null
            }
            Question::Drain(true) => json!(self.drain(fleet, now() + LONGEST_LOAD, false)),
            Question::Drain(false) => {
                fleet.set_draining(false);
                json!(Drained::default())
            }
        })
    }
}
