//! Unpacks the cells of a tile layer, or of one of its chunks.

use std::borrow::Cow;
use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use crate::budget::Budget;
use crate::error::{Fault, Result, quoted};
use crate::node::Node;

/// An encoder that doesn't know the length in advance may ask for this much, however little it then writes.
const ZSTD_WINDOW_BYTES: usize = 8 << 20;
const GID_BYTES: usize = size_of::<u32>();

/// Exactly `count` gids, from the data of `block`, encoded as `layer` says.
pub(super) fn gids<'a>(
    layer: &Node,
    block: &'a Node,
    count: usize,
    budget: &Budget,
) -> Result<Cow<'a, [u32]>> {
    budget.cells.charge(count)?;
    let unpacked = budget.memory.loan();
    unpacked.charge(count.saturating_mul(2 * GID_BYTES))?;
    let gids = match (block.field("data"), layer.or_default("encoding")?) {
        (Some(Node::Text(text)), "base64") => {
            from_base64(text, layer.or_default("compression")?, count)?.into()
        }
        (Some(Node::Text(text)), "csv" | "") => from_csv(text, count)?.into(),
        (Some(Node::Text(_)), other) => {
            return Err(Fault::new(format!("unknown encoding {}", quoted(other))));
        }
        _ => Cow::Borrowed(block.need::<&[u32]>("data")?),
    };
    if gids.len() != count {
        return Err(wrong_length(gids.len() > count, count));
    }
    Ok(gids)
}

fn from_csv(text: &str, count: usize) -> Result<Vec<u32>> {
    let cells = text.trim().split_terminator(',').map(str::trim).take(count + 1);
    cells.map(|cell| cell.parse().map_err(|_| Fault::new(format!("{} is no tile", quoted(cell))))).collect()
}

fn from_base64(text: &str, compression: &str, count: usize) -> Result<Vec<u32>> {
    let letters: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let packed = STANDARD.decode(letters).map_err(|error| Fault::foreign("damaged base64", error))?;
    let length = count * GID_BYTES;
    let bytes = match compression {
        "" => packed,
        "gzip" => unpack(GzDecoder::new(&packed[..]), length)?,
        "zlib" => unpack(ZlibDecoder::new(&packed[..]), length)?,
        "zstd" => unpack_zstd(&packed, length)?,
        other => return Err(Fault::new(format!("unknown compression {}", quoted(other)))),
    };
    if bytes.len() != length {
        return Err(wrong_length(bytes.len() > length, count));
    }
    Ok(bytes.as_chunks().0.iter().map(|&gid| u32::from_le_bytes(gid)).collect())
}

fn unpack_zstd(packed: &[u8], length: usize) -> Result<Vec<u8>> {
    let window = length.max(ZSTD_WINDOW_BYTES) as u64;
    let mut stream = StreamingDecoder::new_with_max_window_size(packed, window).map_err(damaged)?;
    let bytes = unpack(&mut stream, length)?;
    let frame = stream.into_frame_decoder();
    let stated = frame.get_checksum_from_data();
    if bytes.len() == length && stated.is_some() && stated != frame.get_calculated_checksum() {
        return Err(damaged("wrong checksum"));
    }
    Ok(bytes)
}

/// Stops one byte past `length`, which is enough to tell that there is too much.
fn unpack(stream: impl Read, length: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(length as u64 + 1).read_to_end(&mut bytes).map_err(damaged)?;
    Ok(bytes)
}

fn damaged(error: impl std::fmt::Display) -> Fault {
    Fault::foreign("damaged compressed data", error)
}

fn wrong_length(too_long: bool, count: usize) -> Fault {
    let how = if too_long { "more" } else { "fewer" };
    Fault::new(format!("the data has {how} than the {count} cells that its width and height state"))
}
