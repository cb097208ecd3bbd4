//! A copy of what a toolchain prints, for `dev` to show on the page.

use std::cell::RefCell;
use std::io::{self, IsTerminal, Read, Write};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::time::Duration;

const MAX_BYTES: usize = 64 << 10;
/// A daemon that the toolchain has started may keep the pipe open for good.
const LAST_WORDS: Duration = Duration::from_millis(200);

thread_local! {
    static TRANSCRIPT: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
}

/// Also returns what the last program of `build` printed, without colours.
pub fn with_transcript<T>(build: impl FnOnce() -> T) -> (T, String) {
    TRANSCRIPT.set(Some(Vec::new()));
    let result = build();
    (result, without_colours(&String::from_utf8_lossy(&TRANSCRIPT.take().unwrap_or_default())))
}

/// What the program prints goes to stderr, apart from a stdout that is wanted.
pub(super) fn output_of(command: &mut Command, wants_stdout: bool) -> io::Result<Output> {
    if TRANSCRIPT.with_borrow(Option::is_none) {
        let stdout = if wants_stdout { Stdio::piped() } else { io::stderr().into() };
        return command.stdout(stdout).stderr(Stdio::inherit()).output();
    }
    if io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none() {
        command.env("CARGO_TERM_COLOR", "always");
    }
    let ((mut reader, writer), (sender, pieces)) = (io::pipe()?, mpsc::channel());
    std::thread::Builder::new().name("toolchain".into()).spawn(move || {
        let (mut piece, mut kept) = ([0; 4096], 0);
        while let Ok(len @ 1..) = reader.read(&mut piece) {
            _ = io::stderr().write_all(&piece[..len]);
            if kept < MAX_BYTES && sender.send(piece[..len].to_vec()).is_ok() {
                kept += len;
            }
        }
    })?;
    let stdout = if wants_stdout { Stdio::piped() } else { writer.try_clone()?.into() };
    let output = command.stdout(stdout).stderr(writer).output();
    // The command holds the pipe's other end.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    TRANSCRIPT.set(Some(std::iter::from_fn(|| pieces.recv_timeout(LAST_WORDS).ok()).flatten().collect()));
    output
}

fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().into_iter();
    first
        .chain(
            pieces.map(|piece| piece.split_once(|it: char| it.is_ascii_alphabetic()).map_or("", |it| it.1)),
        )
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcript_has_both_streams_as_plain_text() {
        let mut command = Command::new("sh");
        command.args(["-c", r"printf '\033[1;31merror\033[0m: x\n' >&2; echo more"]);
        let (output, transcript) = with_transcript(|| output_of(&mut command, false));
        assert!(output.unwrap().status.success());
        assert_eq!(transcript, "error: x\nmore\n");
    }
}
