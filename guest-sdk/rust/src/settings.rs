//! The room's settings, such as those from `--set KEY=VALUE`.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::OnceLock;

use crate::{Error, Result, raw};

/// A struct with one field per setting. Derive it, and name it in `#[game(settings(..))]`.
///
/// A setting that isn't given keeps its value from `Default`. One that is unknown or doesn't parse stops
/// the room from starting.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a settings struct",
    note = "add `#[derive(Settings, Default)]` to `{Self}`"
)]
pub trait Settings: Default + 'static {
    #[doc(hidden)]
    const KEYS: &'static [&'static str];

    #[doc(hidden)]
    fn read() -> Result<Self>;

    #[doc(hidden)]
    fn cache() -> &'static OnceLock<Self>;
}

#[cold]
pub fn load_settings<S: Settings>() -> Result<&'static S> {
    let settings = S::read()?;
    Ok(S::cache().get_or_init(|| settings))
}

pub fn read_setting<V: FromStr<Err: Display>>(key: &str) -> Result<Option<V>> {
    raw::settings::get(key).map(|text| parse(key, &text)).transpose()
}

fn parse<V: FromStr<Err: Display>>(key: &str, text: &str) -> Result<V> {
    // `bool` parses only the words, and people also type the digits.
    let word = match text {
        "0" => "false",
        "1" => "true",
        other => other,
    };
    text.parse().or_else(|error| {
        let message = format!("the setting `{key}` can't be {text:?}: {error}");
        word.parse().map_err(|_| Error::with_code(Error::INVALID, message))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bool_takes_words_and_digits() {
        let parsed = ["0", "1", "false", "true"].map(|text| parse::<bool>("wander", text).unwrap());
        assert_eq!(parsed, [false, true, false, true]);
        assert!(parse::<bool>("wander", "2").is_err());
    }

    #[test]
    fn an_error_names_the_key_and_the_text() {
        let error = parse::<u32>("movers", "many").unwrap_err();
        assert_eq!(error.message, "the setting `movers` can't be \"many\": invalid digit found in string");
    }
}
