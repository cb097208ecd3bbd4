//! What a server says.

use tickhost_schema::{DecodeError, Reader, SessionId, put_bytes, put_varint};

use crate::{Close, CloseCode, VERSION};

const WELCOME: u8 = 1;
pub(crate) const FRAME: u8 = 2;
pub(crate) const CLOSE: u8 = 3;
const STATUS: u8 = 4;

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
    /// From a newer server. Skip it.
    Unknown,
}

/// The first message to a client that is let in. It comes again when a swap changes the schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Welcome<'a> {
    pub session: SessionId,
    pub generation: u32,
    pub tick: u64,
    pub seconds_per_tick: f64,
    /// JSON.
    pub schema: &'a str,
    /// The room's name.
    pub room: &'a str,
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
                VERSION => Self::Welcome(Welcome {
                    session: SessionId(reader.varint()?),
                    generation: reader.varint_u32()?,
                    tick: reader.varint()?,
                    seconds_per_tick: f64::from_le_bytes(reader.array()?),
                    schema: reader.str()?,
                    room: reader.str()?,
                }),
                other => {
                    let cause = format!("the server speaks protocol {other}, and the client {VERSION}");
                    return Err(DecodeError::new(cause));
                }
            },
            FRAME => Self::Frame { tick: reader.varint()?, sections: reader.rest() },
            CLOSE => Self::Close(Close::new(CloseCode(reader.varint_u32()?), reader.str()?)),
            STATUS => {
                Self::Status(Status { paused: reader.varint()? == 1, reason: reader.str()?.to_owned() })
            }
            _ => Self::Unknown,
        })
    }
}

impl Welcome<'_> {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = vec![WELCOME];
        for n in [VERSION.into(), self.session.0, self.generation.into(), self.tick] {
            put_varint(&mut out, n);
        }
        out.extend(self.seconds_per_tick.to_le_bytes());
        put_bytes(&mut out, self.schema.as_bytes());
        put_bytes(&mut out, self.room.as_bytes());
        out
    }
}

impl Status {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = vec![STATUS, self.paused.into()];
        put_bytes(&mut out, self.reason.as_bytes());
        out
    }
}
