//! What a client says.

use tickhost_schema::{CommandId, DecodeError, EntityId, Reader, put_bytes, put_varint};

use crate::{Close, CloseCode, VERSION};

const HELLO: u8 = 1;
const COMMAND: u8 = 2;
const RAW: u8 = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientMessage {
    Hello(Hello),
    Command(Command),
    /// Bytes for `on-message`.
    Raw(Vec<u8>),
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
    /// Answers name the command by this.
    pub sequence: u64,
    /// The schema generation that it was encoded under.
    pub generation: u32,
    pub command: CommandId,
    pub target: EntityId,
    /// Not yet checked against the schema.
    pub payload: Vec<u8>,
}

impl ClientMessage {
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Hello(hello) => hello.encode(),
            Self::Command(command) => command.encode(),
            Self::Raw(bytes) => [&[RAW], bytes.as_slice()].concat(),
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
            Some((&RAW, body)) => Ok(Self::Raw(body.to_vec())),
            Some((other, _)) => {
                Err(Close::new(CloseCode::MALFORMED, format!("no message has the type {other}")))
            }
            None => Err(Close::new(CloseCode::MALFORMED, "a message is empty")),
        }
    }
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
        let mut out = vec![HELLO];
        put_varint(&mut out, VERSION.into());
        put_varint(&mut out, self.checksums.into());
        put_bytes(&mut out, self.name.as_bytes());
        put_bytes(&mut out, self.token.as_bytes());
        put_varint(&mut out, self.parameters.len() as u64);
        for (key, value) in &self.parameters {
            put_bytes(&mut out, key.as_bytes());
            put_bytes(&mut out, value.as_bytes());
        }
        out
    }

    fn decode(mut reader: Reader<'_>) -> Result<Self, DecodeError> {
        let checksums = reader.varint()? & 1 != 0;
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
        reader.finish()?;
        Ok(Self { name, token, parameters, checksums, user: None })
    }
}

impl Command {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = vec![COMMAND];
        for n in [self.sequence, self.generation.into(), self.command.0.into(), self.target.0] {
            put_varint(&mut out, n);
        }
        out.extend_from_slice(&self.payload);
        out
    }

    fn decode(body: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(body);
        Ok(Self {
            sequence: reader.varint()?,
            generation: reader.varint_u32()?,
            command: CommandId(reader.varint_u32()?),
            target: EntityId(reader.varint()?),
            payload: reader.rest().to_vec(),
        })
    }
}
