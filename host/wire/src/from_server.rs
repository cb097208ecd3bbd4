//! What a server says.

use tickhost_schema::{DecodeError, Reader, SessionId, put_bytes, put_varint};

use crate::from_client::numbered;
use crate::{Close, CloseCode, Handled, VERSION};

const WELCOME: u8 = 1;
pub(crate) const FRAME: u8 = 2;
pub(crate) const CLOSE: u8 = 3;
const STATUS: u8 = 4;
const PONG: u8 = 5;
const DATAGRAM: u8 = 6;
const BATCH: u8 = 7;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ServerMessage<'a> {
    Welcome(Welcome<'a>),
    /// See [`frame::sections`](crate::frame::sections).
    Frame {
        tick: u64,
        sections: &'a [u8],
    },
    Close(Close),
    Status(Status),
    Pong(Pong),
    Datagram(Datagram<'a>),
    Batch(Batch<'a>),
    /// From a newer server. Skip it.
    Unknown,
}

/// The first message to a client that is let in. It comes again when a swap changes the schema, and when the client resumes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Welcome<'a> {
    pub session: SessionId,
    pub generation: u32,
    pub tick: u64,
    pub seconds_per_tick: f64,
    /// JSON.
    pub schema: &'a str,
    /// The room's name.
    pub room: &'a str,
    /// Another number each time that the room is loaded.
    pub life: u32,
    pub resumable: bool,
    pub resumed: Option<Resumed>,
    /// The number of the last unordered batch so far.
    pub batches: u64,
    /// The sequence numbers that the game has had.
    pub handled: Handled,
}

/// What became of a session while its client was away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resumed {
    /// The room has been loaded from a save since.
    pub restored: bool,
    /// That save is older than what the client has seen.
    pub went_back: bool,
    /// Reliable messages may be missing, in either direction.
    pub missed: bool,
}

/// The server's clocks at the start of a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pong {
    pub number: u64,
    pub tick: u64,
    /// Game time, in seconds.
    pub time: f64,
    pub utc_ms: u64,
}

/// States that may be lost, late or repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Datagram<'a> {
    pub tick: u64,
    pub sequence: u64,
    /// It needs the frames up to this tick.
    pub after: u64,
    /// Whether it is the last of its tick.
    pub last: bool,
    pub sections: &'a [u8],
}

/// Events and raw messages that wait for no frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Batch<'a> {
    pub generation: u32,
    /// 0 if it is unreliable.
    pub number: u64,
    pub count: usize,
    pub messages: &'a [u8],
}

/// The game paused or went on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    pub paused: bool,
    pub reason: String,
}

impl<'a> ServerMessage<'a> {
    pub fn decode(message: &'a [u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(message);
        Ok(match reader.byte()? {
            WELCOME => match reader.varint_u32()? {
                VERSION => Self::Welcome(Welcome::read(&mut reader)?),
                other => {
                    let cause = format!("the server speaks protocol {other}, and the client {VERSION}");
                    return Err(DecodeError::new(cause));
                }
            },
            PONG => Self::Pong(Pong {
                number: reader.varint()?,
                tick: reader.varint()?,
                time: f64::from_le_bytes(reader.array()?),
                utc_ms: reader.varint()?,
            }),
            DATAGRAM => Self::Datagram(Datagram {
                tick: reader.varint()?,
                sequence: reader.varint()?,
                after: reader.varint()?,
                last: reader.byte()? == 1,
                sections: reader.rest(),
            }),
            BATCH => Self::Batch(Batch {
                generation: reader.varint_u32()?,
                number: reader.varint()?,
                count: reader.count()?,
                messages: reader.rest(),
            }),
            FRAME => Self::Frame { tick: reader.varint()?, sections: reader.rest() },
            CLOSE => Self::Close(Close::new(CloseCode(reader.varint_u32()?), reader.str()?)),
            STATUS => {
                Self::Status(Status { paused: reader.varint()? == 1, reason: reader.str()?.to_owned() })
            }
            _ => Self::Unknown,
        })
    }
}

impl<'a> Welcome<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        let (session, generation, tick) =
            (SessionId(reader.varint()?), reader.varint_u32()?, reader.varint()?);
        let (seconds_per_tick, schema, room) =
            (f64::from_le_bytes(reader.array()?), reader.str()?, reader.str()?);
        let (life, flags, batches, floor) =
            (reader.varint_u32()?, reader.varint()?, reader.varint()?, reader.varint()?);
        let above = (0..reader.count()?).map(|_| reader.varint()).collect::<Result<Vec<_>, _>>()?;
        let [resumable, resumed, restored, went_back, missed] =
            std::array::from_fn(|bit| flags >> bit & 1 == 1);
        let (resumed, handled) =
            (resumed.then_some(Resumed { restored, went_back, missed }), Handled::new(floor, above));
        Ok(Self {
            session,
            generation,
            tick,
            seconds_per_tick,
            schema,
            room,
            life,
            resumable,
            resumed,
            batches,
            handled,
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = vec![WELCOME];
        for n in [VERSION.into(), self.session.0, self.generation.into(), self.tick] {
            put_varint(&mut out, n);
        }
        out.extend(self.seconds_per_tick.to_le_bytes());
        put_bytes(&mut out, self.schema.as_bytes());
        put_bytes(&mut out, self.room.as_bytes());
        let Resumed { restored, went_back, missed } = self.resumed.unwrap_or_default();
        let flags = [missed, went_back, restored, self.resumed.is_some(), self.resumable];
        let flags = flags.into_iter().fold(0, |all, flag| all << 1 | u64::from(flag));
        let head =
            [self.life.into(), flags, self.batches, self.handled.floor(), self.handled.above().len() as u64];
        head.into_iter().chain(self.handled.above()).for_each(|n| put_varint(&mut out, n));
        out
    }
}

impl Pong {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = numbered(PONG, &[self.number, self.tick]);
        out.extend(self.time.to_le_bytes());
        put_varint(&mut out, self.utc_ms);
        out
    }
}

impl Datagram<'_> {
    pub fn put(&self, out: &mut Vec<u8>) {
        out.push(DATAGRAM);
        [self.tick, self.sequence, self.after, self.last.into()].into_iter().for_each(|n| put_varint(out, n));
        out.extend_from_slice(self.sections);
    }
}

impl Batch<'_> {
    pub fn put(&self, out: &mut Vec<u8>) {
        out.push(BATCH);
        [self.generation.into(), self.number, self.count as u64].into_iter().for_each(|n| put_varint(out, n));
        out.extend_from_slice(self.messages);
    }
}

impl Status {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = vec![STATUS, self.paused.into()];
        put_bytes(&mut out, self.reason.as_bytes());
        out
    }
}
