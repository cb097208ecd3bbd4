//! A client's WebSocket frames. The input is the size of each read, then the stream.

#[path = "../../host/net/src/framing.rs"]
#[allow(dead_code)]
mod framing;

use framing::Decoder;
use tickhost_wire::Close;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};

const MAX_MESSAGE_BYTES: usize = 300;

#[derive(Debug, PartialEq)]
struct Outcome {
    messages: Vec<Vec<u8>>,
    ping: Option<Vec<u8>>,
    extra_frames: u32,
    end: Result<(), Close>,
}

pub fn run(input: &[u8]) -> bool {
    let Some((&read_bytes, stream)) = input.split_first() else { return false };
    let whole = decode(stream, usize::MAX);
    assert_eq!(decode(stream, usize::from(read_bytes) + 1), whole, "the size of the reads matters");
    assert!(whole.messages.iter().all(|message| message.len() <= MAX_MESSAGE_BYTES));
    let again: Vec<_> = whole.messages.iter().flat_map(|message| data(Data::Binary, message, true)).collect();
    assert_eq!(decode(&again, usize::MAX).messages, whole.messages);
    whole.end.as_ref().map_err(framing::farewell).is_ok() && !whole.messages.is_empty()
}

fn decode(stream: &[u8], read_bytes: usize) -> Outcome {
    let (mut decoder, mut messages) = (Decoder::default(), Vec::new());
    let end = stream.to_vec().chunks_mut(read_bytes).try_for_each(|read| {
        decoder.feed(read, MAX_MESSAGE_BYTES, &mut |message| messages.push(message.to_vec()))
    });
    Outcome { messages, ping: decoder.ping, extra_frames: decoder.extra_frames, end }
}

fn masked(mut frame: Frame) -> Vec<u8> {
    frame.header_mut().mask = Some([1, 2, 3, 4]);
    let mut bytes = Vec::new();
    frame.format(&mut bytes).unwrap();
    bytes
}

fn data(kind: Data, payload: &[u8], last: bool) -> Vec<u8> {
    masked(Frame::message(payload.to_vec(), OpCode::Data(kind), last))
}

pub fn seeds() -> Vec<Vec<u8>> {
    let (ping, pong) = (masked(Frame::ping(&b"ping"[..])), masked(Frame::pong(&b""[..])));
    vec![
        [vec![0], data(Data::Binary, b"in ", false), ping, data(Data::Continue, b"parts", true)].concat(),
        [vec![6], data(Data::Binary, b"", true), pong, data(Data::Binary, &[7; 130], true)].concat(),
    ]
}
