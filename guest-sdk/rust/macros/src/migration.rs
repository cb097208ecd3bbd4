//! `#[migrate(..)]` functions.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Error, Ident, Meta, Result, Signature, Type};

use crate::hooks::{at_parameter, output_type};
use crate::options::{given_name, key, one_of, optional};
use crate::parameter::Parameter;

/// The keys of the attribute, which are also those of the schema.
const PLACES: &[&str] = &["field", "kind", "data", "timer"];

pub struct Migration {
    function: Ident,
    /// One of [`PLACES`], and its name in the old schema.
    place: (String, String),
    /// The type of the old value.
    old: TokenStream,
    /// The kind in a `&T` or `&mut T` parameter.
    target: Option<Type>,
    output: TokenStream,
    arguments: Vec<TokenStream>,
}

impl Migration {
    pub fn parse(attribute: &Attribute, signature: &Signature) -> Result<Self> {
        let place = parse_place(attribute)?;
        let sort = place.0.as_str();
        let (mut old, mut target, mut arguments) = (None, None, Vec::new());
        for parameter in &signature.inputs {
            let refuse = |message: &str| Err(Error::new_spanned(parameter, message));
            let Parameter { ty, name, borrowed } = Parameter::parse(parameter)?;
            // Only a kind's old value is sure to be a struct. Any other may itself be an `Id` or an `Option`.
            let argument = match (name.as_str(), borrowed, sort) {
                ("World", ..) => quote!(__world),
                ("When", _, "timer") => quote!(__origin.when),
                ("When", ..) => return refuse("only a timer's migration has a `When`; remove it"),
                ("Id", _, "kind") => quote!(__origin.entity),
                ("Option", false, "kind") => quote!(__origin.owner),
                ("Session", _, "kind") => return refuse("take the owner as `Option<Session>`"),
                (_, true, "field" | "timer") if target.is_none() => {
                    target = Some(ty.clone());
                    quote!(__entity)
                }
                (_, true, _) => return refuse("take the old value by value: remove the `&`"),
                (_, _, "field" | "timer") if old.is_some() => {
                    return refuse(
                        "this is a second old value; take the entity as `&mut`, and its id from `world.current()`",
                    );
                }
                _ if old.is_some() => return refuse("this is a second old value; remove one"),
                _ => {
                    old = Some(ty.to_token_stream());
                    quote!(__old)
                }
            };
            arguments.push(at_parameter(&argument, parameter));
        }
        let function = signature.ident.clone();
        let refuse = |message: &str| Err(Error::new_spanned(&function, message));
        if sort == "field" && target.is_none() {
            return refuse("add a parameter for the entity that had the field, as in `player: &mut Player`");
        }
        let old = match (old, sort) {
            (Some(old), _) => old,
            (None, "kind" | "timer") => quote!(__private::Nothing),
            (None, _) => {
                return refuse("add a parameter that takes the old value, with the type that it had");
            }
        };
        Ok(Self { function, place, old, target, output: output_type(signature), arguments })
    }

    /// Whether both ask for the same old values. One place may have had several types over time.
    pub fn repeats(&self, other: &Self) -> bool {
        self.schema().to_string() == other.schema().to_string()
    }

    pub fn schema(&self) -> TokenStream {
        let Self { place: (sort, name), old, .. } = self;
        let kind = self.target.as_ref().filter(|_| sort == "field");
        let kind = optional(kind.map(|kind| quote!(<#kind as __sdk::Entity>::KIND_NAME)));
        quote!(__private::migration_schema::<#old>(#kind, #sort, #name))
    }

    /// An expression that handles `__leftovers`, for an arm of `on_migrate`.
    fn dispatch(&self, game: &Ident) -> TokenStream {
        let Self { function, old, output, arguments, .. } = self;
        let mut call =
            quote!(<#output as __private::Outcome>::into_result(#game::#function(#(#arguments),*)));
        if let Some(target) = &self.target {
            call = quote!(__private::hold_unless_deleted::<#target>(__world, |__world, __entity| #call));
        }
        let name = function.to_string();
        quote!(__private::migrate::<#old>(#name, __leftovers, |__world, __origin, __old| #call))
    }
}

/// `on-migrate` comes before `on-load`, so it too reads the settings.
pub fn migrate_export(game: &Ident, settings: Option<&TokenStream>, migrations: &[Migration]) -> TokenStream {
    if migrations.is_empty() {
        return TokenStream::new();
    }
    let (ids, calls) = (0..migrations.len() as u32, migrations.iter().map(|each| each.dispatch(game)));
    quote! {
        fn on_migrate(__migration: u32, __leftovers: ::std::vec::Vec<__sdk::raw::Leftover>) -> __sdk::Result<()> {
            #settings
            match __migration {
                #(#ids => #calls,)*
                _ => __sdk::Result::Err(__private::undeclared("migration", __migration)),
            }
        }
    }
}

fn parse_place(attribute: &Attribute) -> Result<(String, String)> {
    let mut places = Vec::new();
    if let Meta::List(_) = attribute.meta {
        attribute.parse_nested_meta(|meta| {
            places.push((key(&meta, PLACES, &mut Vec::new())?, given_name(&meta)?));
            Ok(())
        })?;
    }
    let [place] = places.try_into().map_err(|_| {
        let message = format!(
            "name one {}, as in `#[migrate(field = \"hp\")]`; a field's kind is that of the `&mut` parameter",
            one_of(PLACES)
        );
        Error::new_spanned(attribute, message)
    })?;
    Ok(place)
}
