//! Several messages in one input. With a separator in place of lengths, a mutation may resize any of them.

const SEPARATOR: &[u8] = b"\xfe|\xfd";

pub fn join(pieces: &[Vec<u8>]) -> Vec<u8> {
    pieces.join(SEPARATOR)
}

/// There is always at least one piece.
pub fn split(mut input: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while let Some(end) = find(input) {
        pieces.push(&input[..end]);
        input = &input[end + SEPARATOR.len()..];
    }
    pieces.push(input);
    pieces
}

fn find(input: &[u8]) -> Option<usize> {
    (0..input.len()).find(|&at| input[at] == SEPARATOR[0] && input[at..].starts_with(SEPARATOR))
}
