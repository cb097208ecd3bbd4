//! The macros of `tickhost-guest`. Use them through that crate.

mod entity;
mod field;
mod game;
mod handler;
mod hooks;
mod message;
mod migration;
mod options;
mod parameter;
mod settings;
mod value;

use message::Role;
use proc_macro::TokenStream;
use syn::DeriveInput;

fn derive(
    input: TokenStream,
    expand: impl FnOnce(&DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let expanded = syn::parse(input).and_then(|input| {
        options::refuse_generics(&input)?;
        expand(&input)
    });
    expanded.map_or_else(syn::Error::into_compile_error, scoped).into()
}

/// Puts generated items where `__sdk` names the SDK and `__private` its helpers.
fn scoped(items: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    quote::quote! {
        const _: () = {
            use ::tickhost_guest::{self as __sdk, __private};
            #items
        };
    }
}

/// Makes a struct a kind of entity, with a constant per field: `Player::HEALTH` for `health`.
///
/// - `#[entity(..)]`: `tick`, `on_spawn`, `on_remove`, `global`, `leaves_with_owner`, `persistent = false`,
///   `rewind`, `name = "Other"`, `was = "Old"`, and in a mod `of = "game"`.
/// - `#[field(..)]`: `position`, `rotation`, `step = 0.01`, `sync = tick | once | never`,
///   `audience = everyone | owner`, `was = "old"`.
///
/// `was` gives an earlier name, for a swap or a save, and may be repeated.
#[proc_macro_derive(Entity, attributes(entity, field))]
pub fn derive_entity(input: TokenStream) -> TokenStream {
    derive(input, entity::expand)
}

/// Lets a struct, or an enum whose cases hold nothing, be a field or a part of a message.
///
/// A struct with one unnamed field has the schema type of that field. `#[field(was = "old")]` gives a member's
/// earlier name, here and in a command, an event, world data or a timer.
#[proc_macro_derive(Value, attributes(field))]
pub fn derive_value(input: TokenStream) -> TokenStream {
    derive(input, value::expand)
}

/// Makes a type a command. Its `#[command]` function decides the target and the reply.
///
/// `#[command(..)]` takes `name = "Other"`, `was = "Old"`, `lane = ordered | unordered | unreliable`, and `input`.
#[proc_macro_derive(Command, attributes(command, field))]
pub fn derive_command(input: TokenStream) -> TokenStream {
    derive(input, |input| message::expand(input, Role::Command))
}

/// Makes a type an event. `#[event(..)]` takes `name = "Other"`, `was = "Old"` and `lane`, like a command.
#[proc_macro_derive(Event, attributes(event, field))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    derive(input, |input| message::expand(input, Role::Event))
}

/// Makes a type world data, which starts as its `Default`.
///
/// `#[data(..)]` takes `sync = tick | once | never`, `name = "other"`, `was = "old"`, and in a mod `of = "game"`.
#[proc_macro_derive(Data, attributes(data, field))]
pub fn derive_data(input: TokenStream) -> TokenStream {
    derive(input, |input| message::expand(input, Role::Data))
}

/// Makes a type the payload of a timer. `#[timer(..)]` takes `name = "Other"` and `was = "Old"`.
#[proc_macro_derive(Timer, attributes(timer, field))]
pub fn derive_timer(input: TokenStream) -> TokenStream {
    derive(input, |input| message::expand(input, Role::Timer))
}

/// Makes a type what a request remembers until its answer comes. `#[request(..)]` takes `name = "Other"` and
/// `was = "Old"`.
#[proc_macro_derive(Request, attributes(request, field))]
pub fn derive_request(input: TokenStream) -> TokenStream {
    derive(input, |input| message::expand(input, Role::Request))
}

/// Makes a type a letter between rooms. `#[letter(..)]` takes `name = "Other"`.
#[proc_macro_derive(Letter, attributes(letter, field))]
pub fn derive_letter(input: TokenStream) -> TokenStream {
    derive(input, |input| message::expand(input, Role::Letter))
}

/// Makes a type a signal. `#[signal(..)]` takes `name = "Other"`, and `of = "game"` or a mod's name for one that is
/// another module's.
#[proc_macro_derive(Signal, attributes(signal, field))]
pub fn derive_signal(input: TokenStream) -> TokenStream {
    derive(input, |input| message::expand(input, Role::Signal))
}

/// Makes each field of a struct a setting of the same name, parsed with `FromStr`.
#[proc_macro_derive(Settings)]
pub fn derive_settings(input: TokenStream) -> TokenStream {
    derive(input, settings::expand)
}

/// Makes an `impl` block the game: declares its type, writes the schema and exports the hooks.
///
/// It takes `entities(..)`, `events(..)`, `data(..)`, `settings(Type)`, `name = "other"`, `tick_rate = 30`,
/// `dimensions = 3`, `interest` or `interest(cell_size = 100, shape = sphere | ground)`,
/// `collision = Collision::detect()`, `maps`, `rooms` or `rooms = Rooms::new()`, `players = Players::new()`,
/// `letters(..)`, and for mods `signals(..)` and `grants("read Ship", ..)`.
///
/// The block holds hooks such as `on_connect`, functions marked `#[command]`, `#[timer]`, `#[signal]`,
/// `#[answer]`, `#[letter]` or
/// `#[migrate(field | kind | data | timer = "old")]`, and any helpers.
#[proc_macro_attribute]
pub fn game(options: TokenStream, item: TokenStream) -> TokenStream {
    game::expand(options.into(), item.into(), false).into()
}

/// Like [`#[game]`](macro@game), for a mod. `docs/mods.md` is the manual.
///
/// It takes `entities(..)`, `events(..)`, `data(..)`, `signals(..)`, `settings(Type)`, `name = "other"`,
/// `dimensions = 3`, and `asks("write Ship.health", ..)`.
#[proc_macro_attribute]
pub fn game_mod(options: TokenStream, item: TokenStream) -> TokenStream {
    game::expand(options.into(), item.into(), true).into()
}
