//! Letters between rooms, and the sessions that travel with them.

use std::sync::Arc;

use tickhost_schema::{ErrorCode, LetterId, Result, SessionId, Value};
use tickhost_wire::Move;

use super::requests::{FollowUp, Waiting};
use super::{Away, Standing, World, brief};
use crate::config::within;
use crate::outside::{Answer, Delivery, Letter, Outcome, Outgoing, Request, check_topic, split_address};

pub(super) const MAX_TOPICS: usize = 32;
/// In one tick. Each is copied to every room that subscribes.
const MAX_PUBLISHED: usize = 100;

impl World {
    pub fn send_letter(
        &mut self,
        address: &str,
        id: LetterId,
        payload: &Value,
        then: FollowUp,
    ) -> Result<u64> {
        let letter = self.seal(id, payload)?;
        self.request(Request::Send { address: address.into(), letter, session: SessionId::NONE }, then)
    }

    /// The session ends here once the other room has taken it.
    pub fn move_session(
        &mut self,
        session: SessionId,
        address: &str,
        id: LetterId,
        payload: &Value,
        then: FollowUp,
    ) -> Result<u64> {
        let hello = self.session(session)?.hello.clone();
        if hello.key.is_none() {
            return Err(
                ErrorCode::INVALID.because("its client has resuming switched off, so it can't follow")
            );
        }
        self.check_may_move(session)?;
        let letter = Letter { traveller: Some(hello), ..self.seal(id, payload)? };
        self.request(Request::Send { address: address.into(), letter, session }, then)
    }

    pub fn publish(&mut self, topic: &str, id: LetterId, payload: &Value) -> Result<()> {
        check_topic(topic)?;
        let letter = self.seal(id, payload)?;
        within(self.outbox.published + 1, MAX_PUBLISHED, "the limit on a tick's letters to topics")?;
        self.afford(letter.weight())?;
        self.journal.extra_bytes += letter.weight();
        self.outbox.published += 1;
        self.outbox.outgoing.push(Outgoing::Publish(topic.into(), letter.into()));
        Ok(())
    }

    pub fn subscribe(&mut self, topic: &str, wanted: bool) -> Result<()> {
        check_topic(topic)?;
        if self.listing.topics.contains(topic) != wanted {
            within(self.listing.topics.len() + usize::from(wanted), MAX_TOPICS, "the limit on topics")?;
            self.afford(0)?;
            let topics = &mut self.edit_listing().topics;
            _ = if wanted { topics.insert(topic.into()) } else { topics.remove(topic) };
        }
        Ok(())
    }

    /// In `on_connect`: what the session brings, if it comes from another room with this letter.
    pub fn arrival(&self, id: LetterId) -> Option<&Value> {
        self.arrival.as_ref().filter(|arrival| arrival.0 == id).map(|arrival| &arrival.1)
    }

    fn seal(&self, id: LetterId, payload: &Value) -> Result<Letter> {
        let declared = self.schema.letter(id)?;
        let payload = self.letter_json(&declared.ty, payload).map_err(|error| error.at(&declared.name))?;
        Ok(Letter { name: declared.name.clone(), payload, traveller: None })
    }

    fn letter_json(&self, ty: &tickhost_schema::Type, value: &Value) -> Result<String> {
        let (encoded, limit) = (ty.encoded(value)?, self.limits.max_request_bytes);
        within(encoded.len(), limit, "max_request_bytes")?;
        let json = ty.to_json(&Value::Encoded(encoded)).to_string();
        within(json.len(), limit, "max_request_bytes").map(|()| json)
    }

    pub(crate) fn unseal(&self, letter: &Letter) -> Result<(LetterId, Value)> {
        let id = self.schema.letter_id(&letter.name)?;
        let ty = &self.schema.letter(id)?.ty;
        let json = serde_json::from_str(&letter.payload)
            .map_err(|error| ErrorCode::WRONG_TYPE.because(error.to_string()));
        let encoded = json
            .and_then(|json| ty.encoded(&ty.parse_json(&json)?))
            .map_err(|error| error.at(&letter.name))?;
        self.value_fits(encoded.len()).map(|()| (id, ty.shallow(&encoded)))
    }

    pub(crate) fn answer_with(&self, id: LetterId, reply: Option<Value>) -> Outcome {
        let declared = self.schema.letter(id)?;
        let Some(ty) = &declared.reply else { return Ok(Answer::default()) };
        let reply = reply.ok_or_else(|| ErrorCode::WRONG_TYPE.because("there is none"));
        let json = reply.and_then(|reply| self.letter_json(ty, &reply));
        let json =
            json.map_err(|error| error.at(format_args!("the game's reply to {} is wrong", declared.name)))?;
        Ok(Answer { body: json.into(), ..Answer::default() })
    }

    pub(crate) fn reply_to(&mut self, delivery: &Delivery, outcome: Outcome) {
        let outcome = outcome.map_err(|error| error.code.because(brief(&error.message)));
        self.outbox
            .outgoing
            .extend((delivery.number != 0).then_some(Outgoing::Reply(delivery.number, outcome)));
    }

    /// A session that has arrived waits for its client like one that has lost it.
    pub(crate) fn await_client(&mut self, id: SessionId) {
        let away = Some(Away { since_utc_ms: self.utc_ms, tick: self.tick - 1 });
        self.edit_session(id, |session| (session.standing, session.away) = (Standing::Joined, away));
    }

    /// Ends the session of a move that has succeeded, if it is still here.
    pub(crate) fn see_off(&mut self, waiting: &Arc<Waiting>) {
        let (Request::Send { address, session, .. }, Some(Ok(answer))) =
            (&*waiting.request, &waiting.outcome)
        else {
            return;
        };
        let key = self.hello(*session).ok().and_then(|hello| hello.key);
        if let (Some(key), Ok((game, room))) = (key, split_address(address)) {
            let close =
                Move { game: game.map(Into::into), room: room.into(), session: SessionId(answer.number) }
                    .close();
            self.outbox.outgoing.push(Outgoing::Moved(*session, key, close.clone()));
            self.begin_ending(*session, close);
        }
    }
}
