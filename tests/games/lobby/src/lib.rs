//! A game for tests of rooms and users. It shows its clients what the host told it.

mod mode;

use tickhost_guest::prelude::*;

#[derive(Settings)]
struct Rules {
    mode: String,
    /// A setting that clients may not choose.
    secret: String,
}

impl Default for Rules {
    fn default() -> Self {
        Self { mode: "free".into(), secret: String::new() }
    }
}

#[derive(Entity, Default)]
#[entity(leaves_with_owner)]
struct Player {
    name: String,
    user: String,
    role: String,
    token: String,
}

#[derive(Data, Default)]
struct Info {
    room: String,
    seats: u32,
    mode: String,
    joins: u32,
    leaves: u32,
}

#[derive(Command)]
struct Lock(bool);

/// An empty value removes the label.
#[derive(Command)]
struct Label {
    key: String,
    value: String,
}

#[derive(Command)]
struct End;

#[game(entities(Player), data(Info), settings(Rules), rooms = mode::rooms(), players = mode::players())]
impl Lobby {
    fn on_start(world: &mut World) -> Result<()> {
        let mode = world.settings::<Rules>().mode.clone();
        if mode == "bad" {
            return Err("no such mode".into());
        }
        world.set_label("mode", &mode)?;
        world.set_data(Info { room: world.room_name(), seats: world.seats(), mode, ..default() })
    }

    fn on_connect(world: &mut World, session: Session) -> Result<()> {
        let player = Player {
            name: session.name(),
            user: session.user().unwrap_or_default(),
            role: session.claim("role").unwrap_or_default(),
            token: session.token(),
        };
        world.create_owned(session, player)?;
        world.update_data(|info: &mut Info| info.joins += 1)
    }

    fn on_disconnect(world: &mut World) -> Result<()> {
        world.update_data(|info: &mut Info| info.leaves += 1)
    }

    /// This and `label` reply, so that a client can wait for them.
    #[command]
    fn lock(world: &mut World, lock: Lock) -> Result<bool> {
        if lock.0 { world.lock() } else { world.unlock() }.map(|()| true)
    }

    #[command]
    fn label(world: &mut World, label: Label) -> Result<bool> {
        match label.value.as_str() {
            "" => world.remove_label(&label.key)?,
            value => world.set_label(&label.key, value)?,
        }
        Ok(true)
    }

    #[command]
    fn end(world: &mut World, _: End) {
        world.end("game over");
    }
}
