//! Writing a room's recording, on a thread of its own.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use tickhost_room::Room;

use crate::ServerConfig;

/// How much may wait for a slow disk. A module and a saved world come in one piece.
const MAX_WAITING_BYTES: usize = 1 << 30;

pub(crate) struct Recorder {
    /// None once the recording has ended.
    sender: Option<mpsc::Sender<Vec<u8>>>,
    thread: Option<JoinHandle<()>>,
    taken_bytes: usize,
    written_bytes: Arc<AtomicUsize>,
}

impl Recorder {
    pub fn start(mut file: impl Write + Send + 'static) -> io::Result<Self> {
        let ((sender, chunks), written_bytes) = (mpsc::channel::<Vec<u8>>(), Arc::new(AtomicUsize::new(0)));
        let written = written_bytes.clone();
        let thread = thread::Builder::new().name("record".into()).spawn(move || {
            for chunk in chunks {
                if let Err(error) = file.write_all(&chunk).and_then(|()| file.flush()) {
                    return tracing::error!("the recording ends here, and the game goes on: {error}");
                }
                written.fetch_add(chunk.len(), Ordering::Relaxed);
            }
        })?;
        Ok(Self { sender: Some(sender), thread: Some(thread), taken_bytes: 0, written_bytes })
    }

    /// A recording with a gap would be of no use, so the first thing that doesn't fit ends it.
    pub fn drain(&mut self, room: &mut Room, config: &ServerConfig) {
        let Some(sender) = &self.sender else { return };
        let (chunk, limit) = (room.take_recording(), config.max_recording_bytes);
        let waiting = self.taken_bytes - self.written_bytes.load(Ordering::Relaxed);
        self.taken_bytes += chunk.len();
        if self.taken_bytes > limit {
            tracing::warn!("the recording ends here, and the game goes on: max_recording_bytes is {limit}");
        } else if waiting > MAX_WAITING_BYTES {
            tracing::error!("the recording ends here, and the game goes on: the disk doesn't keep up");
        } else if sender.send(chunk).is_ok() {
            return;
        }
        self.sender = None;
        room.stop_recording();
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.sender = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}
