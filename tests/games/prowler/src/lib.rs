//! A mod with no grant and nothing of its own. It tries every import with every small id, and logs what it got.

use std::fmt::Debug;

use tickhost_guest::raw::columns::Cells;
use tickhost_guest::raw::{self, *};

const NAMES: [&str; 10] =
    ["Vault", "secret", "Ledger", "Alarm", "Audit", "Knock", "vault", "password", "mood", "maze.tmx"];
/// How a call says no.
const NOTHING: [&str; 8] = ["None", "[]", "Ok([])", "false", "0", "\"\"", "()", "Err("];

struct Prowler;

/// Each argument is a small number, in every combination.
fn attempt<T: Debug>(name: &str, call: impl Fn(u64, u32, &str) -> T) {
    let numbers = (0..5).flat_map(|id| (0..4).map(move |number| (id, number)));
    let results = numbers.flat_map(|(id, number)| NAMES.map(|name| format!("{:?}", call(id, number, name))));
    let is_nothing = |result: &String| {
        NOTHING.iter().any(|no| result == no || no.ends_with('(') && result.starts_with(no))
    };
    let found = results.filter(|result| !is_nothing(result)).last();
    log::write(3, &format!("{name} {}", found.unwrap_or("nothing".into())));
}

macro_rules! attempts {
    (|$id:ident, $n:ident, $name:ident| $($interface:ident::$function:ident $arguments:tt;)*) => {$(
        attempt(concat!(stringify!($interface), ".", stringify!($function)), |$id, $n, $name| {
            let _ = ($id, $n, $name);
            $interface::$function $arguments
        });
    )*};
}

fn prowl() {
    let (flat, origin) = (Vec2 { x: 5.0, y: 5.0 }, Vec3 { x: 0.0, y: 0.0, z: 0.0 });
    let ball = &collision::Outline { shape: 1, numbers: vec![50.0], position: origin, rotation: Vec::new() };
    let any = collision::Filter { mask: u32::MAX, triggers: true, ignore: 0 };
    let walk = collision::Walk { up: origin, max_slope: 0.0, step_height: 0.0 };
    let search = paths::Search { diagonals: true, smooth: false, radius: 0.0, max_steps: 0 };
    let (one, empty) = (&Value::Unsigned(1), &Value::Encoded(Vec::new()));
    let then = &requests::FollowUp { request: 0, context: empty.clone() };
    let erase = &[tickhost_guest::store::delete("password")];
    let (service, method, path) = ("shop".into(), "GET".into(), "/".into());
    let call = &services::HttpCall {
        service,
        method,
        path,
        content_type: None,
        body: Vec::new(),
        after_save: false,
    };
    attempts! { |id, n, name|
        names::kind(name); names::field(n, name); names::command(name); names::event(name); names::data(name);
        names::timer(name); names::signal(name); names::layer(name); names::request(name); names::letter(name);

        entities::create(n, id, &[]); entities::create_with_id(id, n, 0, &[]); entities::create_many(n, id, 1, &[]);
        entities::reserve_id(); entities::raise_id_counter(1000); entities::get(id, n); entities::set(id, n, one);
        entities::get_all(id, n); entities::set_all(id, n, &[0; 11]); entities::teleport(id, &Value::Vec2(flat));
        entities::delete(id); entities::delete_many(&[id]); entities::kind_of(id); entities::owner(id);
        entities::set_owner(id, n.into()); entities::of_kind(n); entities::count(n); entities::owned_by(id);

        columns::rows(n); columns::ids(n, 0, 1); columns::read(0, n, 0, 1); columns::stale(n, 0);
        columns::write(0, n, 0, &Cells::U32s(vec![9]));

        sessions::all(); sessions::name(id); sessions::token(id); sessions::parameter(id, name); sessions::user(id);
        sessions::claims(id); sessions::claim(id, name); sessions::is_away(id); sessions::set_budget(id, 1);
        sessions::admit(id); sessions::kick(id, name);

        interest::watch_entity(1, id, 1.0, 0.0); interest::watch_point(id, origin, 1.0, 0.0);
        interest::watch_everything(id); interest::unwatch(id); interest::set_group(id, n); interest::group(id);
        interest::set_session_groups(id, &[n]); interest::session_groups(id); interest::viewers(id);

        collision::set_collider(id, n, r#"{"shape": {"ball": 9}}"#); collision::remove_collider(id, n);
        collision::set_body(id, "{}"); collision::velocity(id); collision::set_velocity(id, origin);
        collision::spin(id); collision::set_spin(id, origin); collision::apply_impulse(id, origin, None);
        collision::overlaps(ball, any); collision::cast(ball, origin, any, true); collision::slide(ball, origin, walk, any);
        rewind::seen_tick(id); rewind::position(1, id); rewind::overlaps(id, ball, any);
        rewind::cast(id, ball, origin, any, true);

        maps::all(); maps::info(name); maps::layers(name, n); maps::tiles(name, 0, n, 0, 9); maps::tile(name, n);
        maps::values(name, 0, n, 0, 9); maps::objects(name, 0, n, 0, 9); maps::build(r#"{"map": "maze.tmx"}"#);
        maps::clear(); paths::find(flat, flat, search); paths::is_open(flat); paths::is_clear(flat, flat, 0.0);
        paths::set_cells(flat, flat, Some(false), 0); paths::version();

        events::send(id, n, empty); events::broadcast(n, empty); events::send_to_viewers(id, n, empty);
        events::send_raw(id, b"hi"); events::broadcast_raw(b"hi"); events::send_raw_on(id, n, b"hi");
        events::broadcast_raw_on(n, b"hi");

        world_data::get(n); world_data::set(n, one); signals::send(n, one);
        timers::start(n, 0.0, 0.0, 0, empty); timers::remaining(id); timers::cancel(id);
        requests::is_pending(id); store::get(&[name.into()], then); store::scan("", "", 9, then); store::write(erase, None);
        services::call(call, None); post::send("main", n, one, None); post::publish(name, n, one);
        post::subscribe(name, true); post::move_session(id, "main", n, one, None); post::arrival(n);
        post::create_room("den", true, &[], None);
        clock::tick(); clock::time(); clock::dt(); clock::utc_ms(); random::next_u64(); random::next_f64();
        settings::get(name); log::write(4, "");

        room::name(); room::seats(); room::set_locked(true); room::locked(); room::set_label(name, Some("x"));
        room::label(name); lifecycle::handover(); lifecycle::save();
    }
    room::end("over");
    log::write(3, "room.end nothing");
}

impl raw::Game for Prowler {
    fn describe() -> String {
        r#"{"name": "prowler", "mod": {}, "hooks": ["on-tick"]}"#.into()
    }

    fn on_tick(_dt: f64) {
        prowl();
    }
}

tickhost_guest::export!(Prowler);
