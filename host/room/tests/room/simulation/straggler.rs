//! A client on a bad network. It may be behind, but each entity must be exactly as it once was, and never go back.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use tickhost_schema::{Audience, EntityId, Lane, Schema, SessionId, SyncMode, Value};
use tickhost_wire::{Entity, ServerMessage, Update, Window};

use super::Coverage;
use super::dice::Dice;
use super::model::{Model, Thing, To};
use super::network::{Faults, Pipe};
use super::observer::on_the_wire;
use crate::harness::{Client, Rig};

/// The owner, and the fields that are kept up to date.
type Look = (SessionId, Vec<(String, Value)>);

#[derive(Default)]
pub struct Straggler {
    session: SessionId,
    down: Pipe,
    up: Pipe,
    /// Whether this connection's welcome has come.
    is_welcomed: bool,
    is_away: bool,
    /// How each entity looked while in view, from what the client last held on.
    past: BTreeMap<EntityId, VecDeque<Look>>,
    /// The texts of the events for it that haven't come yet.
    mail: VecDeque<String>,
    /// Whether the server has said that some events are missing.
    has_missed: bool,
}

impl Straggler {
    pub fn new(session: SessionId, client: &mut Client, dice: &mut Dice) -> Self {
        (client.in_flight, client.datagrams) = (Some(Vec::new()), !dice.one_in(4));
        Self { session, ..Self::default() }
    }

    pub fn expect(&mut self, schema: &Schema, model: &Model, view: &BTreeSet<EntityId>) {
        for id in view {
            let (look, past) = (self.look(schema, &model.things[id]), self.past.entry(*id).or_default());
            past.extend((past.back() != Some(&look)).then_some(look));
        }
        let mine = model
            .notes
            .iter()
            .filter(|note| matches!(&note.to, To::Sessions(to) if to.contains(&self.session)));
        self.mail.extend(mine.map(|note| note.text.clone()));
    }

    pub fn exchange(
        &mut self,
        rig: &mut Rig,
        faults: Option<Faults>,
        dice: &mut Dice,
        coverage: &mut Coverage,
    ) {
        let (tick, client) = (rig.world().tick(), &mut rig[self.session]);
        for (lane, message) in client.in_flight.replace(Vec::new()).unwrap() {
            assert!(lane != Lane::Unreliable || message.len() <= tickhost_wire::MAX_DATAGRAM_BYTES);
            assert!(!self.is_away && (client.datagrams || lane == Lane::Ordered));
            self.down.send(tick, lane, message, faults, dice);
        }
        for (lane, message) in self.down.receive(tick) {
            self.is_welcomed |= lane == Lane::Ordered;
            if self.is_welcomed {
                self.receive(client, &message, coverage);
            }
        }
        if let Some(mirror) = client.mirror.as_mut().filter(|_| self.is_welcomed) {
            let mut receipt = mirror.receipt().clone();
            if faults.is_some_and(|faults| faults.lies) {
                receipt.datagrams = Window::up_to(receipt.datagrams.highest());
            }
            if mirror.take_ack().is_some() && client.datagrams || tick.is_multiple_of(20) {
                self.up.send(tick, Lane::Unreliable, receipt.ack(), faults, dice);
            }
        }
        client.backlogged =
            faults.is_some() && client.backlogged ^ dice.one_in(if client.backlogged { 3 } else { 20 });
        let can_resume = client.mirror.is_some() && client.closed.is_none();
        self.up.receive(tick).into_iter().for_each(|(_, ack)| rig.hear(self.session, &ack));

        if self.is_away && can_resume && (faults.is_none() || dice.one_in(4)) {
            self.is_away = false;
            rig[self.session].datagrams = !dice.one_in(4);
            rig.resume(self.session);
        } else if can_resume && faults.is_some() && dice.one_in(40) {
            (self.down, self.up, self.is_welcomed, self.is_away) =
                (Pipe::default(), Pipe::default(), false, true);
            rig.lose(self.session);
        }
    }

    fn receive(&mut self, client: &mut Client, message: &[u8], coverage: &mut Coverage) {
        let before = client.mirror.as_ref().map(|mirror| (mirror.checksums(), mirror.receipt().frame_tick));
        client.updates.clear();
        client.receive(message);
        let ((checksums, frame_tick), mirror) = (before.unwrap_or_default(), client.mirror());
        coverage.extend(match ServerMessage::decode(message).unwrap() {
            ServerMessage::Datagram(it) if it.after > frame_tick => Some("held datagram"),
            ServerMessage::Datagram(_) if mirror.checksums() > checksums => Some("datagram checksum"),
            ServerMessage::Frame { sections: [12, ..], .. } => Some("states in a frame"),
            _ => None,
        });
        for update in &client.updates {
            match update {
                Update::Resumed(resumed) => {
                    self.has_missed |= resumed.missed;
                    coverage.insert("resume");
                }
                Update::Event { entity: EntityId::NONE, payload: Value::Struct(parts), .. } => {
                    let place = self.mail.iter().position(|text| Some(text.as_str()) == parts[0].as_str());
                    assert!(
                        place == Some(0) || self.has_missed && place.is_some(),
                        "an event is out of order"
                    );
                    self.mail.drain(..=place.unwrap());
                }
                _ => {}
            }
        }
        for entity in mirror.entities() {
            let (past, held) = (self.past.get_mut(&entity.id()).unwrap(), look_of(entity));
            let place = past.iter().position(|look| *look == held);
            past.drain(
                ..place.unwrap_or_else(|| panic!("the mirror is wrong: it was never {entity:?} lately")),
            );
            coverage.extend((past.len() > 3).then_some("stale entity"));
        }
    }

    pub fn check_converged(
        &self,
        schema: &Schema,
        model: &Model,
        view: &BTreeSet<EntityId>,
        client: &Client,
    ) {
        let Some(mirror) = &client.mirror else { return assert!(view.is_empty()) };
        let held: Vec<_> = mirror.entities().map(|entity| (entity.id(), look_of(entity))).collect();
        let expected: Vec<_> = view.iter().map(|id| (*id, self.look(schema, &model.things[id]))).collect();
        assert_eq!(held, expected, "the mirror is wrong for session {}", self.session);
        for (datum, value) in schema.data.iter().zip(&model.data).filter(|it| it.0.sync == SyncMode::Tick) {
            assert_eq!(mirror.data(&datum.name), Some(value), "the mirror is wrong");
        }
        assert!(self.mail.is_empty() || self.has_missed, "{:?} never came", self.mail);
    }

    fn look(&self, schema: &Schema, thing: &Thing) -> Look {
        let fields =
            schema.kinds[thing.kind.0 as usize].fields.iter().zip(&thing.fields).filter(|(field, _)| {
                field.sync == SyncMode::Tick
                    && (field.audience == Audience::Everyone || thing.owner == self.session)
            });
        (thing.owner, fields.map(|(field, value)| (field.name.clone(), on_the_wire(field, value))).collect())
    }
}

fn look_of(entity: &Entity) -> Look {
    let fields = entity.fields().filter(|(field, _)| field.sync == SyncMode::Tick);
    (entity.owner(), fields.map(|(field, value)| (field.name.clone(), value.clone())).collect())
}
