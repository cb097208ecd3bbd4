//! `#[game]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Ident, ImplItem, ImplItemFn, Item, ItemImpl, Meta, Result, Signature, Token, Type,
};

use crate::handler::{Handler, Sort};
use crate::hooks::{Hook, load_export};
use crate::migration::{Migration, migrate_export};
use crate::options::{choice, given_name, key, optional, positive};

const KEYS: &[&str] = &[
    "entities",
    "events",
    "data",
    "settings",
    "interest",
    "collision",
    "maps",
    "rooms",
    "players",
    "name",
    "tick_rate",
    "dimensions",
    "signals",
    "letters",
    "grants",
];
const MOD_KEYS: &[&str] =
    &["entities", "events", "data", "signals", "settings", "asks", "name", "dimensions"];

#[derive(Default)]
struct Game {
    is_mod: bool,
    /// What a mod asks for, or what a game grants.
    grants: Vec<syn::LitStr>,
    signals: Vec<Type>,
    letters: Vec<Type>,
    name: Option<String>,
    tick_rate: Option<f64>,
    dimensions: Option<u8>,
    interest: Option<TokenStream>,
    collision: Option<syn::Expr>,
    maps: bool,
    rooms: Option<TokenStream>,
    players: Option<syn::Expr>,
    settings: Option<Type>,
    entities: Vec<Type>,
    events: Vec<Type>,
    data: Vec<Type>,
    hooks: Vec<Hook>,
    handlers: Vec<Handler>,
    migrations: Vec<Migration>,
}

pub fn expand(options: TokenStream, item: TokenStream, is_mod: bool) -> TokenStream {
    let (ident, mut block) = match parse_block(item) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };
    let mut game = Game { is_mod, ..Game::default() };
    let mut errors = Vec::from_iter(game.parse_options(options).err());
    for item in &mut block.items {
        if let ImplItem::Fn(function) = item {
            errors.extend(game.parse_function(function).err());
        }
    }
    // The block stays even after an error, so that one mistake gives one message.
    let exports = match errors.is_empty() {
        true => crate::scoped(game.exports(&ident)),
        false => errors.into_iter().map(Error::into_compile_error).collect(),
    };
    quote! {
        /// The game.
        pub struct #ident;
        #block
        #exports
    }
}

fn parse_block(item: TokenStream) -> Result<(Ident, ItemImpl)> {
    if let Item::Impl(block) = syn::parse2(item)?
        && block.trait_.is_none()
        && block.generics.params.is_empty()
        && let Ok(ident) = syn::parse2(block.self_ty.to_token_stream())
    {
        return Ok((ident, block));
    }
    let message = "put `#[game]` on a plain `impl MyGame { .. }` block; it declares `MyGame` itself";
    Err(Error::new(proc_macro2::Span::call_site(), message))
}

impl Game {
    fn parse_options(&mut self, options: TokenStream) -> Result<()> {
        let mut seen = Vec::new();
        let parser = syn::meta::parser(|meta| {
            match key(&meta, if self.is_mod { MOD_KEYS } else { KEYS }, &mut seen)?.as_str() {
                "letters" => self.letters = types(&meta)?,
                "signals" => self.signals = types(&meta)?,
                "grants" | "asks" => self.grants = list(&meta)?,
                "entities" => self.entities = types(&meta)?,
                "events" => self.events = types(&meta)?,
                "data" => self.data = types(&meta)?,
                "settings" => match <[_; 1]>::try_from(types(&meta)?) {
                    Ok([settings]) => self.settings = Some(settings),
                    Err(_) => return Err(meta.error("name one struct that has `#[derive(Settings)]`")),
                },
                "interest" => self.interest = Some(interest(&meta)?),
                "collision" => self.collision = Some(meta.value()?.parse()?),
                "maps" => self.maps = true,
                "rooms" => self.rooms = Some(rooms(&meta)?),
                "players" => self.players = Some(meta.value()?.parse()?),
                "name" => self.name = Some(given_name(&meta)?),
                "tick_rate" => self.tick_rate = Some(positive(&meta)?),
                _ => match positive(&meta) {
                    Ok(count @ (2.0 | 3.0)) => self.dimensions = Some(count as u8),
                    _ => return Err(meta.error("set `dimensions` to 2 or 3")),
                },
            }
            Ok(())
        });
        parser.parse2(options)
    }

    /// Also takes the function's `#[command]`, `#[timer]` or `#[migrate]` away.
    fn parse_function(&mut self, function: &mut ImplItemFn) -> Result<()> {
        let mut take = |name: &str| -> Vec<Attribute> {
            function.attrs.extract_if(.., |attribute| attribute.path().is_ident(name)).collect()
        };
        let mut marks = Vec::new();
        for sort in Sort::ALL {
            marks.extend(take(sort.attribute()).into_iter().map(|attribute| (sort, attribute)));
        }
        match &take("migrate")[..] {
            [] => {}
            [attribute] if marks.is_empty() => return self.add_migration(attribute, &function.sig),
            [.., attribute] => {
                return Err(Error::new_spanned(attribute, "give this `#[migrate]` a function of its own"));
            }
        }
        let handler = match &marks[..] {
            [] => return Hook::parse(&function.sig).map(|hook| self.hooks.extend(hook)),
            [(sort, attribute)] if matches!(attribute.meta, Meta::Path(_)) => {
                Handler::parse(*sort, &function.sig)?
            }
            [.., (_, attribute)] => {
                return Err(Error::new_spanned(
                    attribute,
                    "write one plain `#[command]`, `#[timer]`, `#[signal]`, `#[answer]` or `#[letter]`",
                ));
            }
        };
        if self.handlers(handler.sort).any(|other| same(&other.payload, &handler.payload)) {
            return Err(Error::new_spanned(
                handler.payload,
                "another function handles this already; merge the two",
            ));
        }
        self.handlers.push(handler);
        Ok(())
    }

    fn add_migration(&mut self, attribute: &Attribute, signature: &Signature) -> Result<()> {
        let migration = Migration::parse(attribute, signature)?;
        if self.migrations.iter().any(|other| other.repeats(&migration)) {
            return Err(Error::new_spanned(
                attribute,
                "another function migrates this already; merge the two",
            ));
        }
        self.migrations.push(migration);
        Ok(())
    }

    fn handlers(&self, sort: Sort) -> impl Iterator<Item = &Handler> {
        self.handlers.iter().filter(move |handler| handler.sort == sort)
    }

    /// The host numbers kinds, commands and timers in the order of the schema, and so do these matches.
    fn exports(&self, game: &Ident) -> TokenStream {
        let describe = self.describe();
        let settings =
            self.settings.as_ref().map(|settings| quote!(__private::load_settings::<#settings>()?;));
        let load = load_export(game, settings.as_ref(), &self.hooks);
        let migrate = migrate_export(game, settings.as_ref(), &self.migrations);
        let hooks = self.hooks.iter().filter_map(|hook| hook.export(game));
        let by_kind = |call: TokenStream| {
            let arms = self
                .entities
                .iter()
                .zip(0u32..)
                .map(|(kind, id)| quote!(#id => <#kind as __sdk::Entity>::#call,));
            quote!(match kind { #(#arms)* _ => {} })
        };
        let tick = by_kind(quote!(tick_all(__dt as f32)));
        let (spawned, removed) = (by_kind(quote!(spawned(__ids))), by_kind(quote!(removed(__ids))));
        let touched = by_kind(quote!(touched(__contacts)));
        let [commands, timers, signals, answers, letters] = Sort::ALL.map(|sort| -> TokenStream {
            let calls = self.handlers(sort).map(|handler| handler.dispatch(game));
            calls.zip(0u32..).map(|(call, id)| quote!(#id => #call,)).collect()
        });
        quote! {
            impl __sdk::raw::Game for #game {
                #describe
                #load
                #migrate
                #(#hooks)*

                fn tick(kind: u32, __dt: f64) { #tick }
                fn on_spawn(kind: u32, __ids: ::std::vec::Vec<u64>) { #spawned }
                fn on_remove(kind: u32, __ids: ::std::vec::Vec<u64>) { #removed }
                fn on_contact(kind: u32, __contacts: __sdk::raw::collision::Contacts) { #touched }

                fn on_command(
                    __session: u64,
                    command: u32,
                    target: u64,
                    __payload: __sdk::raw::Value,
                ) -> __sdk::Result<::core::option::Option<__sdk::raw::Value>> {
                    let __world = &mut __private::enter(target);
                    match command {
                        #commands
                        _ => __sdk::Result::Err(__private::undeclared("command", command)),
                    }
                }

                fn on_timer(timer: u32, __handle: u64, entity: u64, __payload: __sdk::raw::Value) {
                    let __world = &mut __private::enter(entity);
                    match timer { #timers _ => {} }
                }

                fn on_answer(
                    request: u32,
                    __handle: u64,
                    __payload: __sdk::raw::Value,
                    __outcome: __sdk::Result<__sdk::Answer>,
                ) {
                    let __world = &mut __private::enter(0);
                    match request { #answers _ => {} }
                }

                fn on_letter(
                    letter: u32,
                    __sender: ::std::string::String,
                    __payload: __sdk::raw::Value,
                ) -> __sdk::Result<::core::option::Option<__sdk::raw::Value>> {
                    let __world = &mut __private::enter(0);
                    match letter {
                        #letters
                        _ => __sdk::Result::Err(__private::undeclared("letter", letter)),
                    }
                }

                fn on_signal(signal: u32, __sender: ::std::string::String, __payload: __sdk::raw::Value) {
                    let __world = &mut __private::enter(0);
                    match signal { #signals _ => {} }
                }
            }

            __sdk::export!(#game);
        }
    }

    fn describe(&self) -> TokenStream {
        let Self { entities, events, data, maps, grants, is_mod, .. } = self;
        let name = self.name.as_ref().map_or(quote!(::core::env!("CARGO_PKG_NAME")), |name| quote!(#name));
        let (tick_rate, dimensions) = (optional(self.tick_rate), optional(self.dimensions));
        let hooks = self.hooks.iter().filter_map(Hook::schema_name);
        let (interest, collision) = (optional(self.interest.as_ref()), optional(self.collision.as_ref()));
        let (rooms, players) = (optional(self.rooms.as_ref()), optional(self.players.as_ref()));
        let settings =
            optional(self.settings.as_ref().map(|settings| quote!(<#settings as __sdk::Settings>::KEYS)));
        let [commands, timers, heard, requests, read] =
            Sort::ALL.map(|sort| self.handlers(sort).map(Handler::schema));
        let sent =
            self.signals.iter().filter(|ty| !self.handlers(Sort::Signal).any(|it| same(&it.payload, ty)));
        let written =
            self.letters.iter().filter(|ty| !self.handlers(Sort::Letter).any(|it| same(&it.payload, ty)));
        let migrations = self.migrations.iter().map(Migration::schema);
        quote! {
            fn describe() -> ::std::string::String {
                let schema = __private::GameSchema {
                    name: #name,
                    tick_rate: #tick_rate,
                    dimensions: #dimensions,
                    hooks: &[#(#hooks),*],
                    interest: #interest,
                    collision: #collision,
                    maps: #maps,
                    settings: #settings,
                    rooms: #rooms,
                    players: #players,
                    kinds: ::std::vec![#(<#entities as __sdk::Entity>::schema()),*],
                    commands: ::std::vec![#(#commands),*],
                    events: ::std::vec![#(__private::event_schema::<#events>()),*],
                    data: ::std::vec![#(__private::data_schema::<#data>()),*],
                    timers: ::std::vec![#(#timers),*],
                    migrations: ::std::vec![#(#migrations),*],
                    signals: ::std::vec![#(#heard,)* #(__private::signal_schema::<#sent>(false)),*],
                    requests: ::std::vec![#(#requests),*],
                    letters: ::std::vec![#(#read,)* #(__private::letter_schema::<#written, ()>(false)),*],
                    grants: &[#(#grants),*],
                    is_mod: #is_mod,
                };
                schema.describe()
            }
        }
    }
}

fn same(one: &Type, other: &Type) -> bool {
    one.to_token_stream().to_string() == other.to_token_stream().to_string()
}

/// The items in `key(a, b)`.
fn list<T: syn::parse::Parse>(meta: &ParseNestedMeta) -> Result<Vec<T>> {
    let list;
    syn::parenthesized!(list in meta.input);
    Ok(Punctuated::<T, Token![,]>::parse_terminated(&list)?.into_iter().collect())
}

fn types(meta: &ParseNestedMeta) -> Result<Vec<Type>> {
    let mut types = Vec::new();
    for ty in list::<Type>(meta)? {
        if types.iter().any(|earlier| same(earlier, &ty)) {
            return Err(Error::new_spanned(ty, "this is listed twice; remove one"));
        }
        types.push(ty);
    }
    Ok(types)
}

fn rooms(meta: &ParseNestedMeta) -> Result<TokenStream> {
    if meta.input.is_empty() || meta.input.peek(Token![,]) {
        return Ok(quote!(__sdk::Rooms::new()));
    }
    let value = meta
        .value()
        .map_err(|_| meta.error("write `rooms`, or the like of `rooms = Rooms::new().seats(8)`"))?;
    Ok(value.parse::<syn::Expr>()?.into_token_stream())
}

fn interest(meta: &ParseNestedMeta) -> Result<TokenStream> {
    let (mut cell_size, mut shape, mut seen) = (None, None, Vec::new());
    if meta.input.peek(syn::token::Paren) {
        meta.parse_nested_meta(|meta| {
            match key(&meta, &["cell_size", "shape"], &mut seen)?.as_str() {
                "cell_size" => cell_size = Some(positive(&meta)?),
                _ => shape = Some(choice(&meta, &["sphere", "ground"])?),
            }
            Ok(())
        })?;
    }
    let (cell_size, shape) = (optional(cell_size), optional(shape));
    Ok(quote!(__private::InterestSchema { cell_size: #cell_size, shape: #shape }))
}
