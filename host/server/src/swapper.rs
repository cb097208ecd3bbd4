//! A swap from its request to its answer: the rehearsal on another thread, then the change between two ticks.

use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use tickhost_room::{Game, Room, SwapError, SwapOutcome};
use tickhost_schema::migration::Change;

use crate::Handle;
use crate::server::STACK_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SwapOptions {
    /// Lets the migration drop what has no place in the new schema.
    pub allow_data_loss: bool,
    /// How many ticks the game first runs on a copy of the world. Zero skips the rehearsal.
    pub rehearsal_ticks: usize,
}

impl Default for SwapOptions {
    fn default() -> Self {
        Self { allow_data_loss: false, rehearsal_ticks: 20 }
    }
}

/// A swap that took effect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Swapped {
    /// The new game's first tick.
    pub tick: u64,
    /// The differences between the two schemas.
    pub changes: Vec<Change>,
}

type Answer = Result<Swapped, SwapError>;

/// The answer to [`Handle::swap`]. The swap goes ahead whether or not anyone waits for it.
#[derive(Debug)]
pub struct PendingSwap(mpsc::Receiver<Answer>);

impl PendingSwap {
    /// The server must go on ticking meanwhile, so don't call this from its observer.
    pub fn wait(self) -> Answer {
        self.0.recv().unwrap_or_else(|_| Err(stopped()))
    }

    /// The answer, if it has come. Don't ask again after that.
    pub fn try_wait(&self) -> Option<Answer> {
        match self.0.try_recv() {
            Err(mpsc::TryRecvError::Empty) => None,
            answer => Some(answer.unwrap_or_else(|_| Err(stopped()))),
        }
    }
}

fn stopped() -> SwapError {
    SwapError::Cancelled("the server has stopped".into())
}

pub(crate) struct Request {
    game: Box<dyn Game>,
    options: SwapOptions,
    reply: mpsc::Sender<Answer>,
}

impl Request {
    pub fn new(game: Box<dyn Game>, options: SwapOptions) -> (Self, PendingSwap) {
        let (reply, answer) = mpsc::channel();
        (Self { game, options, reply }, PendingSwap(answer))
    }

    pub fn give_way(self) {
        _ = self.reply.send(Err(SwapError::Cancelled("a later swap took its place".into())));
    }
}

/// One swap at a time.
#[derive(Default)]
pub(crate) enum Swapper {
    #[default]
    Idle,
    /// The tick that is running makes the copy.
    Copying(Request),
    Rehearsing(JoinHandle<Result<Request, SwapError>>, mpsc::Sender<Answer>),
    /// The tick that is running is the new game's first.
    Swapping(mpsc::Sender<Answer>),
}

impl Swapper {
    /// Returns whether the tick is to copy the room.
    pub fn before_tick(&mut self, room: &mut Room, handle: &Handle) -> bool {
        *self = match std::mem::take(self) {
            Self::Idle => match handle.take_swap() {
                Some(request) if request.options.rehearsal_ticks > 0 => Self::Copying(request),
                Some(request) => Self::swap(request, room),
                None => Self::Idle,
            },
            Self::Rehearsing(thread, reply) if thread.is_finished() => {
                let panicked = |_| Err(SwapError::Cancelled("its rehearsal panicked".into()));
                match thread.join().unwrap_or_else(panicked) {
                    Ok(request) => Self::swap(request, room),
                    Err(error) => Self::answer(&reply, Err(error)),
                }
            }
            other => other,
        };
        matches!(self, Self::Copying(_))
    }

    pub fn after_tick(&mut self, room: &mut Room) {
        let tick = room.output().tick;
        *self = match (std::mem::take(self), room.take_rehearsal(), &room.output().swap) {
            (Self::Copying(Request { game, options, reply }), Some(rehearsal), _) => {
                let own_reply = reply.clone();
                let thread = thread::Builder::new().name("rehearsal".into()).stack_size(STACK_BYTES).spawn(
                    move || {
                        tickhost_sandbox::lower_thread_priority();
                        let game = rehearsal.run(game, options.allow_data_loss, options.rehearsal_ticks)?;
                        Ok(Request { game, options, reply })
                    },
                );
                match thread {
                    Ok(thread) => Self::Rehearsing(thread, own_reply),
                    Err(error) => {
                        let error = SwapError::Cancelled(format!("its rehearsal didn't start: {error}"));
                        Self::answer(&own_reply, Err(error))
                    }
                }
            }
            (Self::Swapping(reply), _, Some(SwapOutcome::Done(changes))) => {
                Self::answer(&reply, Ok(Swapped { tick, changes: changes.clone() }))
            }
            (Self::Swapping(reply), _, Some(SwapOutcome::Refused(error))) => {
                Self::answer(&reply, Err(error.clone()))
            }
            (other, ..) => other,
        };
    }

    fn swap(Request { game, options, reply }: Request, room: &mut Room) -> Self {
        match room.swap(game, options.allow_data_loss) {
            Ok(()) => Self::Swapping(reply),
            Err(error) => Self::answer(&reply, Err(error)),
        }
    }

    fn answer(reply: &mpsc::Sender<Answer>, answer: Answer) -> Self {
        match &answer {
            Ok(Swapped { tick, changes }) => {
                let changes = Change::lines(changes);
                tracing::info!("the new game took over at tick {tick}{changes}");
            }
            Err(error) => tracing::error!("the new game is refused, and the old one stays: {error}"),
        }
        _ = reply.send(answer);
        Self::Idle
    }
}
