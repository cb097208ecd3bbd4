//! Misbehaves on request. A client's raw message names the deed, and the answer says how it went.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::time::{Duration, Instant, SystemTime};

use tickhost_guest::prelude::*;
use tickhost_guest::raw;

#[derive(Settings, Default)]
struct Config {
    /// A deed for the start.
    start: String,
    /// A deed for every tick.
    tick: String,
}

#[derive(Data, Default)]
struct Counts {
    ticks: u32,
    deeds: u32,
}

#[derive(Entity, Default)]
struct Trace {
    text: String,
}

#[derive(Timer)]
struct Never;

#[game(entities(Trace), data(Counts), settings(Config))]
impl Hostile {
    fn on_start(world: &mut World) {
        let deed = world.settings::<Config>().start.clone();
        if let Some(what) = deed.strip_prefix("fill ") {
            fill(world, what).unwrap_or_else(log::error);
        } else if !deed.is_empty() {
            println!("outcome: {}", commit(&deed));
        }
    }

    fn on_tick(world: &mut World) -> Result<()> {
        world.update_data(|counts: &mut Counts| counts.ticks += 1)?;
        commit(&world.settings::<Config>().tick);
        Ok(())
    }

    /// It changes the world first, so that a rollback has something to undo.
    fn on_message(world: &mut World, session: Session, bytes: &[u8]) -> Result<()> {
        world.update_data(|counts: &mut Counts| counts.deeds += 1)?;
        world.create(Trace::default())?;
        let outcome = commit(&String::from_utf8_lossy(bytes));
        Ok(raw::events::send_raw(session.to_raw(), outcome.as_bytes())?)
    }

    #[timer]
    fn never(_: &mut World, _: Never) {}
}

/// Makes the host hold more and more, until it refuses.
fn fill(world: &mut World, what: &str) -> Result<()> {
    loop {
        match what {
            "entities" => drop(world.create_many((0..1000).map(|_| Trace::default()).collect())?),
            "strings" => drop(world.create(Trace { text: "x".repeat(100_000) })?),
            "timers" => drop(world.start_timer(When::after(1e6), Never)?),
            _ => raw::events::broadcast_raw(&[0; 10_000])?,
        }
    }
}

fn commit(deed: &str) -> String {
    let (deed, object) = deed.split_once(' ').unwrap_or((deed, ""));
    match deed {
        "panic" => give_up(object),
        "exit" => std::process::exit(3),
        "sleep" => std::thread::sleep(Duration::from_secs(24 * 3600)),
        "print" => println!("{object}"),
        "flood" => (0..20_000).for_each(|_| println!("{:100}", "flood")),
        "work" => (0..object.parse().unwrap_or(0u32)).for_each(|step| _ = black_box(step)),
        "shout" => _ = raw::events::broadcast_raw(&[0; 50_000]),
        "hoard" => std::mem::forget(black_box(Vec::<u8>::with_capacity(1 << 20))),
        "recurse" => _ = recurse(0),
        "spin" => for_ever(|| black_box(())),
        "spin-in-host" => for_ever(|| _ = raw::entities::create_many(0, 0, 100_000, &[0; 99_999])),
        "grow" => for_ever(|| std::mem::forget(black_box(Vec::<u8>::with_capacity(1 << 20)))),
        "large-call" => _ = raw::events::broadcast_raw(&vec![0; 16 << 20]),
        "aliased-call" => pass_one_string_many_times(),
        "random" => _ = wasip2::random::random::get_random_bytes(60 << 20),
        "handles" => (0..100_000)
            .for_each(|_| std::mem::forget(wasip2::clocks::monotonic_clock::subscribe_duration(1))),
        "read" => return format!("{:?}", std::fs::read_to_string(object).ok()),
        "connect" => return std::net::TcpStream::connect(object).is_ok().to_string(),
        "environment" => return (std::env::vars().count() + std::env::args().count()).to_string(),
        "entropy" => {
            let random = (RandomState::new().hash_one(0), wasip2::random::random::get_random_u64());
            let nan = (black_box(0f32) / black_box(0f32)).to_bits();
            return format!("{:?}", (random, Instant::now(), SystemTime::now(), nan));
        }
        _ => {}
    }
    "done".into()
}

fn for_ever(deed: impl Fn()) {
    loop {
        deed();
    }
}

#[inline(never)]
fn give_up(last_words: &str) {
    panic!("{last_words}");
}

fn recurse(depth: u64) -> u64 {
    if black_box(true) { black_box(recurse(depth + 1)) } else { depth }
}

/// One megabyte in the guest, and ten gigabytes if the host copied it all.
fn pass_one_string_many_times() {
    let text = "x".repeat(1 << 20).leak();
    // SAFETY: the aliases are only read, and never dropped.
    let alias =
        |_| (0, raw::Value::Text(unsafe { String::from_raw_parts(text.as_mut_ptr(), 1 << 20, 1 << 20) }));
    _ = raw::entities::create(0, 0, (0..10_000).map(alias).collect::<Vec<_>>().leak());
}
