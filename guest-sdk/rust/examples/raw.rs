// A counter that climbs by one a tick, and by a client's `Add` command.
use tickhost_guest::raw::{Game, Value, by_name};
use tickhost_guest::{Result, export, log};

struct Counting;
export!(Counting);

impl Game for Counting {
    fn describe() -> String {
        r#"{
            "name": "counting",
            "hooks": ["on-tick"],
            "kinds": [{"name": "Counter", "fields": [{"name": "count", "type": "u64"}]}],
            "commands": [{"name": "Add", "type": "u8"}]
        }"#
        .to_owned()
    }

    fn on_load(reason: u32) -> Result<()> {
        if reason == 0 {
            by_name::create("Counter", 0, &[("count", Value::Unsigned(100))])?;
        }
        Ok(())
    }

    fn on_tick(_dt: f64) {
        add(1).unwrap_or_else(log::error);
    }

    fn on_command(_session: u64, _command: u32, _target: u64, payload: Value) -> Result<Option<Value>> {
        let Value::Unsigned(amount) = payload else { return Err("expected a number".into()) };
        add(amount).map(|()| None)
    }
}

fn add(amount: u64) -> Result<()> {
    for id in by_name::of_kind("Counter")? {
        if let Value::Unsigned(count) = by_name::get(id, "count")? {
            by_name::set(id, "count", &Value::Unsigned(count + amount))?;
        }
    }
    Ok(())
}
