//! Running a recording again.

use std::io::{self, Read};

use tickhost_maps::{MapError, MapLimits, Maps};
use tickhost_schema::{DecodeError, Reader};

use super::record::{self, Next, Settings};
use super::rival::Rival;
use super::{Difference, VERSION, is_recording};
use crate::world::printable;
use crate::{Game, Limits, Room, RoomConfig, Rules, Snapshot, StartError};

/// Makes a game of what [`Game::code`] gave.
pub type Loader = Box<dyn FnMut(&[u8]) -> Result<Box<dyn Game>, String>>;

/// A room that lives through a recording, one tick at a time.
///
/// Each trap of the recording happens again without a call into the game, so no CPU time is measured.
pub struct Replay {
    source: Source,
    room: Room,
    config: RoomConfig,
    snapshot: Option<Snapshot>,
    start_hash: Option<u64>,
    /// The record that names the first rules.
    start: Vec<u8>,
    rival: Option<Rival>,
}

struct Source {
    reader: Box<dyn Read>,
    loader: Loader,
    files: Vec<Vec<u8>>,
    map_limits: MapLimits,
    max_mods: usize,
    /// The last tick that was whole.
    tick: u64,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// The start or a tick came out as it was recorded.
    Same,
    Differs(Difference),
    /// `cut` says that the last record isn't whole, as when the server was killed.
    Ended {
        cut: bool,
    },
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    #[error("it can't be read: {0}")]
    Read(#[from] io::Error),
    #[error("it isn't a recording; one comes from --record")]
    NotARecording,
    #[error("it has format {0}, and this tickhost reads format {VERSION}; use a newer one")]
    Version(u8),
    #[error("it ends before its room starts")]
    Empty,
    #[error("it is damaged after tick {tick}: {cause}")]
    Damaged { tick: u64, cause: String },
    #[error("it was made with {name} at {value}, which is more than this replay allows; raise that limit")]
    Limit { name: String, value: u64 },
    #[error("a module in it doesn't load: {0}")]
    Module(String),
    #[error("a map in it doesn't load: {0}")]
    Map(#[from] MapError),
    #[error(transparent)]
    Start(#[from] StartError),
}

impl Replay {
    /// Starts the room. Of `base`, it takes the collision backend, and the limits as the most that the
    /// recording may ask for.
    pub fn open(mut reader: Box<dyn Read>, loader: Loader, base: RoomConfig) -> Result<Self, ReplayError> {
        let mut header = Vec::new();
        reader.by_ref().take(8).read_to_end(&mut header)?;
        match header[..] {
            _ if !is_recording(&header) => return Err(ReplayError::NotARecording),
            [_, _, _, _, _, _, _, VERSION] => {}
            [_, _, _, _, _, _, _, other] => return Err(ReplayError::Version(other)),
            _ => return Err(ReplayError::Empty),
        }
        let mut source = Source {
            reader,
            loader,
            files: Vec::new(),
            map_limits: base.limits.of_maps(),
            max_mods: base.limits.max_mods,
            tick: 0,
        };
        let body = match source.next()? {
            Next::Record(record::START, body) => body,
            Next::Record(..) => return Err(source.damaged("it doesn't begin with a start")),
            _ => return Err(ReplayError::Empty),
        };
        let mut reader = Reader::new(&body);
        let rules = source.rules(&mut reader)?;
        let (settings, snapshot, hash) = read_start(reader).map_err(|cause| source.damaged(cause))?;
        within(&settings.limits, &base.limits)?;
        let config = settings.into_config(base);
        let room = start(rules, &config, &snapshot)?;
        source.tick = room.world().tick();
        Ok(Self { source, room, config, snapshot, start_hash: Some(hash), start: body, rival: None })
    }

    /// Plays another build alongside, in place of every game of the recording, so that [`Replay::step`]
    /// tells where it first differs. Call this before the first step.
    pub fn compare_with(
        &mut self,
        build: impl FnMut() -> Box<dyn Game> + 'static,
    ) -> Result<(), ReplayError> {
        let mut build = Box::new(build);
        let rules = Rules { game: build(), ..self.source.rules(&mut Reader::new(&self.start))? };
        let room = start(rules, &self.config, &self.snapshot)?;
        self.rival = Some(Rival::new(room, build, &self.room));
        Ok(())
    }

    /// The recording's room, as of the last step.
    pub fn room(&self) -> &Room {
        &self.room
    }

    /// The room of the other build.
    pub fn other_room(&self) -> Option<&Room> {
        self.rival.as_ref().map(Rival::room)
    }

    /// Checks the start at first, and then runs and checks one tick.
    pub fn step(&mut self) -> Result<Progress, ReplayError> {
        if let Some(hash) = self.start_hash.take() {
            (self.snapshot, self.start) = Default::default();
            return Ok(self.verdict(hash));
        }
        loop {
            match self.source.next()? {
                Next::Record(record::SWAP, body) => {
                    let rules = self.source.rules(&mut Reader::new(&body))?;
                    if let Some(rival) = &mut self.rival {
                        rival.expect(self.source.rules(&mut Reader::new(&body))?);
                    }
                    self.room.swap(rules, true).map_err(|error| ReplayError::Module(error.to_string()))?;
                }
                Next::Record(record::TICK, body) => {
                    let tick = record::read_tick(&mut Reader::new(&body));
                    let (input, hash) = tick.map_err(|cause| self.source.damaged(cause))?;
                    let copy = self.rival.is_some().then(|| input.clone());
                    self.source.tick = self.room.step(input).tick;
                    self.rival
                        .iter_mut()
                        .zip(copy)
                        .for_each(|(rival, input)| rival.follow(&self.room, input));
                    return Ok(self.verdict(hash));
                }
                Next::Record(tag, _) => {
                    return Err(self.source.damaged(format_args!("no record has the type {tag}")));
                }
                end => return Ok(Progress::Ended { cut: matches!(end, Next::Cut) }),
            }
        }
    }

    fn verdict(&self, recorded_hash: u64) -> Progress {
        let hash = self.room.world().hash();
        let difference = if hash != recorded_hash {
            Some(Difference::of_hashes(self.room.world().tick(), recorded_hash, hash))
        } else {
            self.other_room().and_then(|other| Difference::between(&self.room, other))
        };
        difference.map_or(Progress::Same, Progress::Differs)
    }
}

impl Source {
    /// The next record that isn't a file.
    fn next(&mut self) -> Result<Next, ReplayError> {
        loop {
            match record::read_record(&mut self.reader)? {
                Next::Record(record::FILE, content) => self.files.push(content),
                Next::Damaged => return Err(self.damaged("a checksum is wrong")),
                next => return Ok(next),
            }
        }
    }

    fn rules(&mut self, reader: &mut Reader<'_>) -> Result<Rules, ReplayError> {
        let file = |reader: &mut Reader<'_>| {
            let file = self.files.get(reader.varint()? as usize).map(Vec::as_slice);
            file.ok_or_else(|| DecodeError::new("a module or a map is missing"))
        };
        let mut read = || -> Result<_, DecodeError> {
            let code = file(reader)?;
            let maps = (0..reader.count()?).map(|_| Ok((reader.str()?, file(reader)?)));
            let maps = maps.collect::<Result<Vec<_>, DecodeError>>()?;
            let mods = (0..reader.count()?).map(|_| Ok((file(reader)?, from_json(reader)?)));
            Ok((code, maps, mods.take(self.max_mods + 1).collect::<Result<Vec<_>, DecodeError>>()?))
        };
        let (code, maps, mods) = read().map_err(|cause| self.damaged(cause))?;
        let maps = Maps::from_files(maps, &self.map_limits)?;
        let mut load = |code| (self.loader)(code).map_err(ReplayError::Module);
        let rules = Rules::from(load(code)?).with_maps(maps.into());
        mods.into_iter().try_fold(rules, |rules, (code, grants)| Ok(rules.with_mod(load(code)?, grants)))
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> ReplayError {
        ReplayError::Damaged { tick: self.tick, cause: printable(&cause.to_string()) }
    }
}

fn read_start(mut reader: Reader<'_>) -> Result<(Settings, Option<Snapshot>, u64), DecodeError> {
    let settings = from_json(&mut reader)?;
    let snapshot =
        Some(reader.bytes()?).filter(|bytes| !bytes.is_empty()).map(Snapshot::from_bytes).transpose();
    let snapshot =
        snapshot.map_err(|error| DecodeError::new(format!("its saved world is wrong: {error}")))?;
    Ok((settings, snapshot, u64::from_le_bytes(reader.array()?)))
}

fn from_json<T: serde::de::DeserializeOwned>(reader: &mut Reader<'_>) -> Result<T, DecodeError> {
    serde_json::from_slice(reader.bytes()?).map_err(|error| DecodeError::new(error.to_string()))
}

fn start(rules: Rules, config: &RoomConfig, snapshot: &Option<Snapshot>) -> Result<Room, StartError> {
    match snapshot {
        Some(snapshot) => Room::restore(rules, config.clone(), snapshot.clone(), true),
        None => Room::new(rules, config.clone()),
    }
}

/// A file doesn't get to say how much memory the host may take.
fn within(recorded: &Limits, allowed: &Limits) -> Result<(), ReplayError> {
    let [recorded, allowed] =
        [recorded, allowed].map(|limits| serde_json::to_value(limits).unwrap_or_default());
    for (name, value) in recorded.as_object().into_iter().flatten() {
        if let Some(value) = value.as_u64().filter(|&value| Some(value) > allowed[name].as_u64()) {
            return Err(ReplayError::Limit { name: name.clone(), value });
        }
    }
    Ok(())
}
