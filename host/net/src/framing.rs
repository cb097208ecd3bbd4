//! WebSocket frames (RFC 6455), without sockets.
//!
//! tungstenite parses and writes the headers. Its `WebSocket` type is not used, because it keeps buffers
//! per connection and copies each message into them.

use std::io::Cursor;

use tickhost_wire::{Close, CloseCode};
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{Control, Data, OpCode};

pub(crate) const BINARY: OpCode = OpCode::Data(Data::Binary);
pub(crate) const PING: OpCode = OpCode::Control(Control::Ping);
pub(crate) const PONG: OpCode = OpCode::Control(Control::Pong);
const CLOSE: OpCode = OpCode::Control(Control::Close);
const MAX_CONTROL_BYTES: usize = 125;

/// The header of a frame from the server.
pub(crate) struct Header {
    bytes: [u8; 10],
    len: usize,
}

impl Header {
    pub fn new(opcode: OpCode, payload_len: usize) -> Self {
        let header = FrameHeader { opcode, ..FrameHeader::default() };
        let mut bytes = [0; 10];
        header.format(payload_len as u64, &mut &mut bytes[..]).expect("an unmasked header fits in 10 bytes");
        Self { bytes, len: header.len(payload_len as u64) }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

fn frame(opcode: OpCode, payload: &[u8]) -> Vec<u8> {
    [Header::new(opcode, payload.len()).as_bytes(), payload].concat()
}

/// The protocol's close message, then the WebSocket's own close frame.
pub(crate) fn farewell(close: &Close) -> Vec<u8> {
    let status = 4000 + close.code.0.min(999) as u16;
    let reason = &close.reason[..close.reason.floor_char_boundary(MAX_CONTROL_BYTES - 2)];
    let payload = [&status.to_be_bytes(), reason.as_bytes()].concat();
    [frame(BINARY, &close.encode()), frame(CLOSE, &payload)].concat()
}

/// The answer to a client's close frame.
pub(crate) fn close_reply() -> Vec<u8> {
    frame(CLOSE, &1000u16.to_be_bytes())
}

/// Turns a client's bytes into messages. It holds memory only while a message is incomplete.
#[derive(Default)]
pub(crate) struct Decoder {
    /// The start of a frame.
    partial: Vec<u8>,
    /// The frames so far of a message in several.
    fragments: Option<Vec<u8>>,
    /// The latest ping. The RFC lets us skip earlier ones, so a flood of them costs one write.
    pub ping: Option<Vec<u8>>,
    /// Frames that weren't a whole message, which the loop's rate limit never sees.
    pub extra_frames: u32,
}

impl Decoder {
    /// Delivers each message that `bytes` completes, unmasking in place. An error ends the connection.
    pub fn feed(
        &mut self,
        bytes: &mut [u8],
        max_message_bytes: usize,
        deliver: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Close> {
        if self.partial.is_empty() {
            let used = self.decode(bytes, max_message_bytes, deliver)?;
            self.partial.extend_from_slice(&bytes[used..]);
        } else {
            let mut joined = std::mem::take(&mut self.partial);
            joined.extend_from_slice(bytes);
            let used = self.decode(&mut joined, max_message_bytes, deliver)?;
            self.partial = if used == 0 { joined } else { joined[used..].to_vec() };
        }
        Ok(())
    }

    /// Handles the whole frames at the start of `bytes`, and returns their length.
    fn decode(
        &mut self,
        bytes: &mut [u8],
        max_message_bytes: usize,
        deliver: &mut dyn FnMut(&[u8]),
    ) -> Result<usize, Close> {
        let mut used = 0;
        loop {
            let mut cursor = Cursor::new(&bytes[used..]);
            let parsed = FrameHeader::parse(&mut cursor).map_err(|error| malformed(&error.to_string()))?;
            let Some((header, len)) = parsed else { return Ok(used) };
            let start = used + cursor.position() as usize;
            let len = usize::try_from(len).unwrap_or(usize::MAX);
            let mask = self.check(&header, len, max_message_bytes)?;
            let Some(payload) = bytes[start..].get_mut(..len) else { return Ok(used) };
            for (index, byte) in payload.iter_mut().enumerate() {
                *byte ^= mask[index % 4];
            }
            used = start + len;
            self.extra_frames += u32::from(header.opcode != BINARY || !header.is_final);
            match header.opcode {
                CLOSE if payload.starts_with(&(4000 + CloseCode::LOST.0 as u16).to_be_bytes()) => {
                    return Err(Close::new(CloseCode::LOST, "the client gave up on its connection"));
                }
                CLOSE => return Err(Close::new(CloseCode::LEFT, "the client closed the connection")),
                PING => self.ping = Some(payload.to_vec()),
                OpCode::Control(_) => {}
                BINARY if header.is_final => deliver(payload),
                OpCode::Data(_) => {
                    self.fragments.get_or_insert_default().extend_from_slice(payload);
                    if let Some(message) = self.fragments.take_if(|_| header.is_final) {
                        deliver(&message);
                    }
                }
            }
        }
    }

    /// Judges a frame by its header, before any of its payload is kept. Returns its mask.
    fn check(&self, header: &FrameHeader, len: usize, max_message_bytes: usize) -> Result<[u8; 4], Close> {
        if header.rsv1 || header.rsv2 || header.rsv3 {
            return Err(malformed("a WebSocket frame has a reserved bit set"));
        }
        let mask = header.mask.ok_or_else(|| malformed("a client's WebSocket frames must be masked"))?;
        let earlier = match (header.opcode, &self.fragments) {
            (OpCode::Control(_), _) if header.is_final && len <= MAX_CONTROL_BYTES => return Ok(mask),
            (OpCode::Control(_), _) => {
                return Err(malformed("a WebSocket control frame is split or too long"));
            }
            (OpCode::Data(Data::Text), _) => return Err(malformed("messages must be binary, not text")),
            (BINARY, None) => 0,
            (OpCode::Data(Data::Continue), Some(fragments)) => fragments.len(),
            _ => return Err(malformed("the fragments of a WebSocket message are out of order")),
        };
        if len.saturating_add(earlier) > max_message_bytes {
            let reason = format!("a message is too large (max_message_bytes is {max_message_bytes})");
            return Err(Close::new(CloseCode::TOO_LARGE, reason));
        }
        Ok(mask)
    }
}

fn malformed(reason: &str) -> Close {
    Close::new(CloseCode::MALFORMED, reason)
}

#[cfg(test)]
mod tests {
    use tungstenite::protocol::frame::Frame;

    use super::*;

    fn masked(mut frame: Frame) -> Vec<u8> {
        frame.header_mut().mask = Some([1, 2, 3, 4]);
        let mut bytes = Vec::new();
        frame.format(&mut bytes).unwrap();
        bytes
    }

    fn data(kind: Data, payload: &[u8], last: bool) -> Vec<u8> {
        masked(Frame::message(payload.to_vec(), OpCode::Data(kind), last))
    }

    #[test]
    fn messages_survive_any_split_and_leave_no_buffer() {
        let stream = [
            data(Data::Binary, b"", true),
            data(Data::Binary, b"in ", false),
            masked(Frame::ping(&b"first"[..])),
            masked(Frame::ping(&b"last"[..])),
            data(Data::Continue, b"parts", true),
            data(Data::Binary, &[7; 300], true),
        ]
        .concat();
        for size in 1..=stream.len() {
            let (mut decoder, mut messages) = (Decoder::default(), Vec::new());
            for chunk in stream.clone().chunks_mut(size) {
                decoder.feed(chunk, 300, &mut |message| messages.push(message.to_vec())).unwrap();
            }
            assert_eq!(messages, [&b""[..], b"in parts", &[7; 300]], "chunks of {size}");
            assert_eq!(decoder.ping.as_deref(), Some(&b"last"[..]));
            assert_eq!((decoder.partial.capacity(), decoder.fragments), (0, None));
        }
    }

    #[test]
    fn each_fault_is_named() {
        let start = data(Data::Binary, &[0; 6], false);
        for (mut stream, code, words) in [
            (data(Data::Text, b"hi", true), CloseCode::MALFORMED, "not text"),
            (frame(BINARY, b"hi"), CloseCode::MALFORMED, "masked"),
            (vec![0xc2, 0x80, 0, 0, 0, 0], CloseCode::MALFORMED, "reserved bit"),
            (vec![0x83, 0x80, 0, 0, 0, 0], CloseCode::MALFORMED, "opcode"),
            (vec![0x09, 0x80, 0, 0, 0, 0], CloseCode::MALFORMED, "control frame"),
            (masked(Frame::ping(vec![0; 126])), CloseCode::MALFORMED, "control frame"),
            (data(Data::Continue, b"hi", true), CloseCode::MALFORMED, "out of order"),
            (start.repeat(2), CloseCode::MALFORMED, "out of order"),
            ([start, data(Data::Continue, &[0; 5], true)].concat(), CloseCode::TOO_LARGE, "is 10"),
            ([&[0x82][..], &[0xff; 13]].concat(), CloseCode::TOO_LARGE, "max_message_bytes"),
        ] {
            let close = Decoder::default().feed(&mut stream, 10, &mut |_| panic!("{words}")).unwrap_err();
            assert!(close.code == code && close.reason.contains(words), "{words}: {close}");
        }
    }
}
