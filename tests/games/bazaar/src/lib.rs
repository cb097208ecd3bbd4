//! A game for tests of what is beyond the room. A raw message names a call, and everyone is told what came of it.

mod trade;

use tickhost_guest::prelude::*;
use trade::{Books, Claimed, Found, Given, Item};

#[derive(Settings, Default)]
struct Rules {
    /// Whether it keeps moving its items about.
    busy: bool,
    /// Whether `on_answer` panics.
    fragile: bool,
}

#[derive(Request)]
struct Asked(String);

#[derive(Letter)]
struct Note(String);

fn tell(world: &mut World, text: &str) -> Result<()> {
    log::info(text);
    world.broadcast_bytes(text.as_bytes())
}

fn perform(world: &mut World, session: Session, words: &[&str]) -> Result<()> {
    let (asked, number) = (|| Asked(words[0].into()), |text: &str| text.parse::<u64>().unwrap());
    match *words {
        ["get", ref keys @ ..] => store::get(keys.iter().copied(), asked()),
        ["scan", prefix, after, limit] => store::scan(prefix, after, number(limit) as u32, asked()),
        ["write", ref changes @ ..] => {
            let change = |parts: &[&str]| {
                let change =
                    if parts[1] == "-" { store::delete(parts[0]) } else { store::put(parts[0], parts[1]) };
                parts[2].parse().into_iter().fold(change, store::Change::if_version)
            };
            store::write(changes.chunks(3).map(change), asked())
        }
        ["call", service, path] => services::get(service, path).send(asked()),
        ["buy", service, path] => services::post(service, path).json("[1]").after_save().send(asked()),
        ["flood", service, count] => {
            return (0..number(count))
                .try_for_each(|_| services::get(service, "/stall").send(asked()).map(drop));
        }
        ["send", address, text] => post::send(address, Note(text.into()), asked()),
        ["move", address, text] => post::move_session(session, address, Note(text.into()), asked()),
        ["create", address] => post::create_room(address, &[], asked()),
        ["match", address] => post::create_temporary_room(address, &[], asked()),
        ["publish", topic, text] => return post::publish(topic, Note(text.into())),
        ["subscribe", topic] => return post::subscribe(topic).and_then(|()| tell(world, "subscribed")),
        ["audit"] => {
            let books = world.data::<Books>()?;
            return tell(world, &format!("{} {} {:?}", books.pending, books.moves, books.shelf));
        }
        ["whoami"] => return tell(world, &format!("{:?}", session.user())),
        ["lock"] => return world.lock().and_then(|()| tell(world, "locked")),
        ["end"] => {
            world.end("over");
            return Ok(());
        }
        ["panic"] => panic!("as asked"),
        _ => Err("no such call".into()),
    }
    .map(drop)
}

#[game(data(Books), settings(Rules), rooms = Rooms::new().temporary(false))]
impl Bazaar {
    fn on_start(world: &mut World) -> Result<()> {
        trade::begin(world)
    }

    fn on_connect(_world: &mut World, session: Session) -> Result<Admission> {
        match post::arrival()? {
            Some(Note(text)) if text == "no" => return Err("not you".into()),
            Some(Note(text)) => session.send_bytes(format!("{} brings {text}", session.name()).as_bytes())?,
            None if session.name() == "Patient" => {
                store::get(["profile"], Profile(session))?;
                return Ok(Admission::Hold);
            }
            None => {}
        }
        Ok(Admission::Admit)
    }

    fn on_message(world: &mut World, session: Session, bytes: &[u8]) -> Result<()> {
        for call in String::from_utf8_lossy(bytes).split(';') {
            if let Err(error) = perform(world, session, &call.split(' ').collect::<Vec<_>>()) {
                tell(world, &format!("refused {} {error}", error.code))?;
            }
        }
        Ok(())
    }

    fn on_tick(world: &mut World) -> Result<()> {
        if world.settings::<Rules>().busy { trade::step(world) } else { Ok(()) }
    }

    #[answer]
    fn profile(Profile(session): Profile, answer: Result<Answer>) -> Result<()> {
        session.admit()?;
        session.send_bytes(format!("profile {}", answer?.entries[0].text()).as_bytes())
    }

    #[answer]
    fn answered(world: &mut World, Asked(what): Asked, answer: Result<Answer>) -> Result<()> {
        assert!(!world.settings::<Rules>().fragile, "it is fragile");
        let text = answer.map_or_else(
            |error| format!("error {} {error}", error.code),
            |answer| {
                let entries =
                    answer.entries.iter().map(|it| format!(" {}={}@{}", it.key, it.text(), it.version));
                format!("{} {}{}", answer.number, answer.text(), entries.collect::<String>())
            },
        );
        tell(world, format!("{what}: {text}").trim_end())
    }

    #[letter]
    fn note(world: &mut World, Sender(sender): Sender, Note(text): Note) -> Result<String> {
        tell(world, &format!("{sender} says {text}"))?;
        assert_ne!(text, "panic");
        if text == "no" { Err("no thanks".into()) } else { Ok(text.to_uppercase()) }
    }

    #[letter]
    fn item(world: &mut World, Item(item): Item) -> Result<()> {
        trade::book(world, 0, Some(item))
    }

    #[answer]
    fn given(world: &mut World, Given(item): Given, answer: Result<Answer>) -> Result<()> {
        trade::book(world, 1, answer.err().map(|_| item))
    }

    #[answer]
    fn found(world: &mut World, _: Found, answer: Result<Answer>) -> Result<()> {
        trade::claim(world, answer?)
    }

    #[answer]
    fn claimed(world: &mut World, Claimed(item): Claimed, answer: Result<Answer>) -> Result<()> {
        trade::book(world, 1, answer.ok().map(|_| item))
    }
}

#[derive(Request)]
struct Profile(Session);
