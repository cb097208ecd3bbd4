//! A swap from its request to its answer: the rehearsal on another thread, then the change between two ticks.

use std::sync::mpsc;

use tickhost_room::{Room, Rules, SwapError, SwapOutcome};
use tickhost_schema::migration::Change;

use crate::Handle;
use crate::account::Lane;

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
    rules: Rules,
    options: SwapOptions,
    reply: mpsc::Sender<Answer>,
}

impl Request {
    pub fn new(rules: Rules, options: SwapOptions) -> (Self, PendingSwap) {
        let (reply, answer) = mpsc::channel();
        (Self { rules, options, reply }, PendingSwap(answer))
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
    /// The next tick makes the copy.
    Copying(Request),
    Rehearsing(mpsc::Receiver<Result<Request, SwapError>>, mpsc::Sender<Answer>),
    /// The next tick is the new game's first.
    Swapping(mpsc::Sender<Answer>),
}

impl Swapper {
    pub fn before_tick(&mut self, room: &mut Room, handle: &Handle) {
        *self = match std::mem::take(self) {
            Self::Idle => match handle.take_swap() {
                Some(request) if request.options.rehearsal_ticks > 0 => Self::Copying(request),
                Some(request) => Self::swap(request, room, handle),
                None => Self::Idle,
            },
            Self::Rehearsing(rehearsal, reply) => match rehearsal.try_recv() {
                Ok(Ok(request)) => Self::swap(request, room, handle),
                Ok(Err(error)) => Self::answer(&reply, Err(error), handle),
                Err(mpsc::TryRecvError::Empty) => Self::Rehearsing(rehearsal, reply),
                Err(_) => {
                    Self::answer(&reply, Err(SwapError::Cancelled("its rehearsal panicked".into())), handle)
                }
            },
            other => other,
        };
    }

    pub fn after_tick(&mut self, room: &mut Room, handle: &Handle, lane: &Lane) {
        let tick = room.output().tick;
        *self = match (std::mem::take(self), room.take_rehearsal(), &room.output().swap) {
            (Self::Copying(Request { rules, options, reply }), Some(rehearsal), _) => {
                let own_reply = reply.clone();
                let rehearse = move || {
                    let rules = rehearsal.run(rules, options.allow_data_loss, options.rehearsal_ticks)?;
                    Ok(Request { rules, options, reply })
                };
                Self::Rehearsing(lane.spawn(rehearse), own_reply)
            }
            (Self::Swapping(reply), _, Some(SwapOutcome::Done(changes))) => {
                Self::answer(&reply, Ok(Swapped { tick, changes: changes.clone() }), handle)
            }
            (Self::Swapping(reply), _, Some(SwapOutcome::Refused(error))) => {
                Self::answer(&reply, Err(error.clone()), handle)
            }
            (other, ..) => other,
        };
    }

    fn swap(Request { rules, options, reply }: Request, room: &mut Room, handle: &Handle) -> Self {
        match room.swap(rules, options.allow_data_loss) {
            Ok(()) => Self::Swapping(reply),
            Err(error) => Self::answer(&reply, Err(error), handle),
        }
    }

    fn answer(reply: &mpsc::Sender<Answer>, answer: Answer, Handle { logger, .. }: &Handle) -> Self {
        match &answer {
            Ok(Swapped { tick, changes }) => {
                logger.info(format_args!("the new game took over at tick {tick}{}", Change::lines(changes)));
            }
            Err(error) => {
                logger.error(format_args!("the new game is refused, and the old one stays: {error}"))
            }
        }
        _ = reply.send(answer);
        Self::Idle
    }
}
