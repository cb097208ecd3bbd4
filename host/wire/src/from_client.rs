//! What a client says.

use tickhost_schema::{CommandId, DecodeError, EntityId, Lane, Reader, SessionId, put_bytes, put_varint};

use crate::{Close, CloseCode, Receipt, VERSION};

const HELLO: u8 = 1;
const COMMAND: u8 = 2;
const RAW: u8 = 3;
const DATAGRAM: u8 = 4;
const INPUTS: u8 = 5;
pub(crate) const ACK: u8 = 6;
const PING: u8 = 7;

const MAX_INPUTS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientMessage {
    Hello(Hello),
    Command(Command),
    /// A sequence number, and bytes for `on-message`.
    Raw(u64, Vec<u8>),
    /// Bytes for `on-datagram`.
    Datagram(Vec<u8>),
    /// From 1 to 16 of the same command for the same target, with consecutive input numbers as their sequence.
    Inputs(Vec<Command>),
    Ack(Receipt),
    Ping(u64),
}

/// A client's first message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hello {
    pub name: String,
    pub token: String,
    pub parameters: Vec<(String, String)>,
    /// Asks for checksums, so that a wrong mirror is noticed.
    pub checksums: bool,
    /// What the server found the token to prove. It is never on the wire.
    pub user: Option<User>,
    /// A random secret, which lets the client resume its session. A room gets only its hash.
    pub key: Option<[u8; 16]>,
    /// It needs the key.
    pub resume: Option<Resume>,
}

/// Where a client left off.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resume {
    pub session: SessionId,
    /// From its last welcome.
    pub life: u32,
    /// The latest that it has heard of.
    pub tick: u64,
    /// The lowest sequence number that it can send again.
    pub oldest: u64,
    pub receipt: Receipt,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct User {
    pub id: String,
    /// A JSON object.
    pub claims: String,
}

impl User {
    pub fn new(id: impl Into<String>, claims: impl Into<String>) -> Self {
        Self { id: id.into(), claims: claims.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// Answers name the command by this, and the server handles each but 0 only once.
    pub sequence: u64,
    /// The schema generation that it was encoded under.
    pub generation: u32,
    pub command: CommandId,
    pub target: EntityId,
    /// The tick that the player was looking at, in 256ths, or 0 for the latest.
    pub seen: u64,
    /// Not yet checked against the schema.
    pub payload: Vec<u8>,
}

impl ClientMessage {
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Hello(hello) => hello.encode(),
            Self::Command(command) => command.encode(),
            Self::Raw(sequence, bytes) => [&numbered(RAW, &[*sequence]), bytes.as_slice()].concat(),
            Self::Datagram(bytes) => [&[DATAGRAM], bytes.as_slice()].concat(),
            Self::Inputs(inputs) => Command::encode_inputs(inputs),
            Self::Ack(receipt) => receipt.ack(),
            Self::Ping(number) => numbered(PING, &[*number]),
        }
    }

    /// The error is what to close the connection with.
    pub fn decode(message: &[u8]) -> Result<Self, Close> {
        let malformed = |what: &str, cause| Close::new(CloseCode::MALFORMED, format!("{what}: {cause}"));
        match message.split_first() {
            Some((&HELLO, body)) => {
                if message.len() > Hello::MAX_BYTES {
                    let reason = format!("a hello has at most {} bytes", Hello::MAX_BYTES);
                    return Err(Close::new(CloseCode::TOO_LARGE, reason));
                }
                let mut reader = Reader::new(body);
                let version = reader.varint().map_err(|cause| malformed("the hello is wrong", cause))?;
                if version != u64::from(VERSION) {
                    let reason = format!("the client speaks protocol {version}, and the server {VERSION}");
                    return Err(Close::new(CloseCode::VERSION, reason));
                }
                Hello::decode(reader).map(Self::Hello).map_err(|cause| malformed("the hello is wrong", cause))
            }
            Some((&COMMAND, body)) => Command::decode(body)
                .map(Self::Command)
                .map_err(|cause| malformed("a command is wrong", cause)),
            Some((&DATAGRAM, body)) => match Lane::Unreliable.check(body.len()) {
                Ok(()) => Ok(Self::Datagram(body.to_vec())),
                Err(error) => Err(Close::new(CloseCode::TOO_LARGE, error.message)),
            },
            Some((&tag @ (RAW | INPUTS | ACK | PING), body)) => Self::decode_other(tag, Reader::new(body))
                .map_err(|cause| malformed(&format!("a message of type {tag} is wrong"), cause)),
            Some((other, _)) => {
                Err(Close::new(CloseCode::MALFORMED, format!("no message has the type {other}")))
            }
            None => Err(Close::new(CloseCode::MALFORMED, "a message is empty")),
        }
    }

    fn decode_other(tag: u8, mut reader: Reader<'_>) -> Result<Self, DecodeError> {
        let message = match tag {
            RAW => return Ok(Self::Raw(reader.varint()?, reader.rest().to_vec())),
            INPUTS => Self::Inputs(Command::decode_inputs(&mut reader)?),
            ACK => Self::Ack(Receipt::read(&mut reader)?),
            _ => Self::Ping(reader.varint()?),
        };
        reader.finish().map(|()| message)
    }
}

pub(crate) fn numbered(tag: u8, numbers: &[u64]) -> Vec<u8> {
    let mut out = vec![tag];
    numbers.iter().for_each(|&n| put_varint(&mut out, n));
    out
}

impl Hello {
    pub const MAX_BYTES: usize = 8 << 10;
    pub const MAX_NAME_BYTES: usize = 64;
    pub const MAX_PARAMETERS: usize = 32;

    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn with_token(mut self, token: impl Into<String>) -> Self {
        self.token = token.into();
        self
    }

    pub fn with_parameter(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.parameters.push((key.into(), value.into()));
        self
    }

    pub fn with_checksums(mut self) -> Self {
        self.checksums = true;
        self
    }

    /// The first value with this key.
    pub fn parameter(&self, key: &str) -> Option<&str> {
        self.parameters.iter().find(|pair| pair.0 == key).map(|pair| pair.1.as_str())
    }

    pub fn encode(&self) -> Vec<u8> {
        let resume = self.resume.as_ref().filter(|_| self.key.is_some());
        let flags =
            u64::from(self.checksums) | u64::from(self.key.is_some()) << 1 | u64::from(resume.is_some()) << 2;
        let mut out = numbered(HELLO, &[VERSION.into(), flags]);
        put_bytes(&mut out, self.name.as_bytes());
        put_bytes(&mut out, self.token.as_bytes());
        put_varint(&mut out, self.parameters.len() as u64);
        for (key, value) in &self.parameters {
            put_bytes(&mut out, key.as_bytes());
            put_bytes(&mut out, value.as_bytes());
        }
        out.extend(self.key.iter().flatten());
        if let Some(Resume { session, life, tick, oldest, receipt }) = resume {
            [session.0, (*life).into(), *tick, *oldest].into_iter().for_each(|n| put_varint(&mut out, n));
            receipt.put(&mut out);
        }
        out
    }

    fn decode(mut reader: Reader<'_>) -> Result<Self, DecodeError> {
        let flags = reader.varint()?;
        let (name, token) = (reader.str()?.to_owned(), reader.str()?.to_owned());
        if name.len() > Self::MAX_NAME_BYTES {
            return Err(DecodeError::new(format!("a name has at most {} bytes", Self::MAX_NAME_BYTES)));
        }
        let count = reader.count()?;
        if count > Self::MAX_PARAMETERS {
            return Err(DecodeError::new(format!("it has more than {} parameters", Self::MAX_PARAMETERS)));
        }
        let parameters = (0..count)
            .map(|_| Ok((reader.str()?.to_owned(), reader.str()?.to_owned())))
            .collect::<Result<_, DecodeError>>()?;
        let key = (flags & 2 != 0).then(|| reader.array()).transpose()?;
        let mut resume = || {
            let (session, life) = (SessionId(reader.varint()?), reader.varint_u32()?);
            let (tick, oldest) = (reader.varint()?, reader.varint()?);
            Ok::<_, DecodeError>(Resume { session, life, tick, oldest, receipt: Receipt::read(&mut reader)? })
        };
        let resume = (flags & 6 == 6).then(&mut resume).transpose()?;
        // What a later version's flag adds comes last.
        if flags >> 3 == 0 {
            reader.finish()?;
        }
        Ok(Self { name, token, parameters, checksums: flags & 1 != 0, user: None, key, resume })
    }
}

impl Command {
    pub fn encode(&self) -> Vec<u8> {
        let head = [self.sequence, self.generation.into(), self.command.0.into(), self.target.0, self.seen];
        [&numbered(COMMAND, &head), self.payload.as_slice()].concat()
    }

    pub(crate) fn encode_inputs(inputs: &[Self]) -> Vec<u8> {
        let head =
            |first: &Self| [first.generation.into(), first.command.0.into(), first.target.0, first.sequence];
        let mut out = numbered(INPUTS, &inputs.first().map_or([0; 4], head));
        put_varint(&mut out, inputs.len() as u64);
        for input in inputs {
            put_varint(&mut out, input.seen);
            put_bytes(&mut out, &input.payload);
        }
        out
    }

    fn decode_inputs(reader: &mut Reader<'_>) -> Result<Vec<Self>, DecodeError> {
        let (generation, command) = (reader.varint_u32()?, CommandId(reader.varint_u32()?));
        let (target, first, count) = (EntityId(reader.varint()?), reader.varint()?, reader.count()?);
        if !(1..=MAX_INPUTS).contains(&count) || !(1..1 << 53).contains(&first) {
            return Err(DecodeError::new(format!("it must have 1 to {MAX_INPUTS} inputs, numbered from 1")));
        }
        let read = |sequence| {
            Ok(Self {
                sequence,
                generation,
                command,
                target,
                seen: reader.varint()?,
                payload: reader.bytes()?.into(),
            })
        };
        (first..).take(count).map(read).collect()
    }

    fn decode(body: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(body);
        Ok(Self {
            sequence: reader.varint()?,
            generation: reader.varint_u32()?,
            command: CommandId(reader.varint_u32()?),
            target: EntityId(reader.varint()?),
            seen: reader.varint()?,
            payload: reader.rest().to_vec(),
        })
    }
}
