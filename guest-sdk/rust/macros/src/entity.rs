//! `#[derive(Entity)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Expr, ExprArray, Ident, LitBool, Result, Token};

use crate::field::{Field, refuse_misplaced};
use crate::options::{Was, given_name, name_function, named_fields, optional, parse_attributes, schema_name};
use crate::value::as_value;

const KIND_KEYS: &[&str] = &[
    "tick",
    "on_spawn",
    "on_remove",
    "global",
    "leaves_with_owner",
    "persistent",
    "rewind",
    "name",
    "was",
    "of",
    "collider",
    "colliders",
    "body",
    "on_enter",
    "on_stay",
    "on_exit",
];
/// Each contact hook, its trait, and its phase.
const CONTACT_HOOKS: [[&str; 3]; 3] =
    [["on_enter", "OnEnter", "enter"], ["on_stay", "OnStay", "stay"], ["on_exit", "OnExit", "exit"]];

struct Kind<'a> {
    ident: &'a Ident,
    name: String,
    was: Was,
    of: Option<String>,
    flags: Vec<(String, bool)>,
    fields: Vec<Field<'a>>,
    body: Option<Expr>,
    colliders: Vec<Expr>,
    /// For each of [`CONTACT_HOOKS`], whether the kind asks for it.
    contacts: [bool; 3],
}

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let kind = Kind::parse(input)?;
    let Kind { ident, name, fields, .. } = &kind;
    let names = fields.iter().map(|field| &field.name);
    let name_function = name_function(name);
    let (schema, rows) = (kind.schema(), kind.rows());
    let ((hooks, markers), (contacts, contact_markers)) = (kind.hooks(), kind.contact_hooks());
    let vector = fields
        .iter()
        .find(|field| field.position)
        .map_or(quote!(__sdk::glam::Vec2), |Field { ty, .. }| quote!(#ty));
    let constants = fields.iter().zip(0u32..).map(|(Field { ident, ty, name, .. }, index)| {
        let constant = format_ident!("{}", name.to_uppercase(), span = ident.span());
        let (doc, visibility) = (format!("The field `{name}`."), &input.vis);
        quote! {
            #[doc = #doc]
            #visibility const #constant: __sdk::Field<Self, #ty> = __sdk::Field::new(#index);
        }
    });
    Ok(quote! {
        #[allow(dead_code, private_interfaces)]
        impl #ident { #(#constants)* }

        impl __sdk::Entity for #ident {
            type Vector = #vector;
            const KIND_NAME: &'static str = #name;
            const FIELDS: &'static [&'static str] = &[#(#names),*];
            #name_function
            #schema
            #rows
            #hooks
            #contacts
        }

        #markers
        #contact_markers
    })
}

impl<'a> Kind<'a> {
    fn parse(input: &'a DeriveInput) -> Result<Self> {
        refuse_misplaced(input)?;
        let (mut name, mut was, mut flags) = (None, Was::default(), Vec::new());
        let (mut of, mut body, mut colliders, mut contacts) = (None, None, Vec::new(), [false; 3]);
        parse_attributes(&input.attrs, "entity", KIND_KEYS, |key, meta| {
            if key == "name" {
                name = Some(given_name(meta)?);
            } else if key == "was" {
                was.add(meta)?;
            } else if key == "of" {
                of = Some(given_name(meta)?);
            } else if key == "body" {
                body = Some(meta.value()?.parse()?);
            } else if key == "collider" {
                colliders.push(meta.value()?.parse()?);
            } else if key == "colliders" {
                colliders.extend(meta.value()?.parse::<ExprArray>()?.elems);
            } else if let Some(phase) = CONTACT_HOOKS.iter().position(|[hook, ..]| *hook == key) {
                contacts[phase] = true;
            } else {
                let on = !meta.input.peek(Token![=]) || meta.value()?.parse::<LitBool>()?.value;
                flags.push((key.to_owned(), on));
            }
            Ok(())
        })?;
        let fields =
            named_fields(input, "an entity")?.into_iter().map(Field::parse).collect::<Result<Vec<_>>>()?;
        at_most_one(fields.iter().filter(|field| field.position), "position")?;
        at_most_one(fields.iter().filter(|field| field.rotation), "rotation")?;
        Ok(Self {
            ident: &input.ident,
            name: name.map_or_else(|| schema_name(&input.ident), Ok)?,
            was,
            of,
            flags,
            fields,
            body,
            colliders,
            contacts,
        })
    }

    fn schema(&self) -> TokenStream {
        let Self { ident, name, was, .. } = self;
        let flags = self.flags.iter().map(|(key, on)| quote!((#key, #on)));
        let position = optional(self.fields.iter().find(|field| field.position).map(|Field { name, ty, .. }| {
            quote_spanned!(ty.span()=> (#name, <#ty as __private::Position>::DIMENSIONS))
        }));
        let rotation = optional(self.fields.iter().find(|field| field.rotation).map(|field| &field.name));
        let fields = self.fields.iter().map(Field::schema);
        let (body, of) = (optional(self.body.as_ref()), optional(self.of.as_ref()));
        let colliders = self
            .colliders
            .iter()
            .map(|given| quote_spanned!(given.span()=> ::core::convert::Into::into(#given)));
        let phases =
            CONTACT_HOOKS.iter().zip(self.contacts).filter(|(_, on)| *on).map(|([.., phase], _)| phase);
        quote! {
            fn schema() -> __private::KindSchema {
                let __defaults = <#ident as ::core::default::Default>::default();
                __private::KindSchema {
                    name: #name,
                    was: #was,
                    of: #of,
                    flags: &[#(#flags),*],
                    position: #position,
                    rotation: #rotation,
                    fields: ::std::vec![#(#fields),*],
                    body: #body,
                    colliders: ::std::vec![#(#colliders),*],
                    contacts: &[#(#phases),*],
                }
            }
        }
    }

    /// The functions that move an entity's fields to and from the host.
    fn rows(&self) -> TokenStream {
        let idents: Vec<_> = self.fields.iter().map(|field| field.ident).collect();
        let values: Vec<_> = self.fields.iter().map(|field| as_value(field.ty)).collect();
        let types: Vec<_> = self.fields.iter().map(|field| field.ty).collect();
        let ids: Vec<_> = (0..idents.len() as u32).collect();
        let places: Vec<_> = (0..idents.len()).collect();
        let glances: Vec<_> = ids.iter().map(|id| format_ident!("__before_{id}")).collect();
        let position = self.fields.iter().find(|field| field.position).map(|Field { ident, ty, .. }| {
            let value = as_value(ty);
            quote! {
                fn raw_position(&self) -> ::core::option::Option<__sdk::raw::Value> {
                    ::core::option::Option::Some(#value::to_raw_value(&self.#ident))
                }
            }
        });
        quote! {
            #position

            fn encode_row(&self, __out: &mut ::std::vec::Vec<u8>) {
                #(#values::encode(&self.#idents, __out);)*
            }

            fn decode_row(__input: &mut __private::Reader) -> __sdk::Result<Self> {
                __sdk::Result::Ok(Self { #(#idents: #values::decode(__input)?),* })
            }

            fn raw_fields(&self) -> ::std::vec::Vec<(u32, __sdk::raw::Value)> {
                ::std::vec![#((#ids, #values::to_raw_value(&self.#idents))),*]
            }

            fn gather(__rows: &[Self], field: u32) -> __sdk::raw::Cells {
                match field {
                    #(#ids => #values::to_cells(__rows.iter().map(|row| &row.#idents)),)*
                    _ => ::core::unreachable!("no field {field}"),
                }
            }

            fn scatter(__rows: &mut [Self], field: u32, __cells: __sdk::raw::Cells) -> __sdk::Result<()> {
                match field {
                    #(#ids => {
                        let mut rows = __rows.iter_mut();
                        #values::from_cells(__cells, |value| {
                            if let ::core::option::Option::Some(row) = rows.next() {
                                row.#idents = value;
                            }
                        })
                    })*
                    _ => __sdk::Result::Err(__private::undeclared("field", field)),
                }
            }

            #[inline(always)]
            fn track<__R>(
                &mut self,
                __row: usize,
                changes: &mut [__private::FieldChanges],
                run: impl ::core::ops::FnOnce(&mut Self, &mut [__private::FieldChanges]) -> __R,
            ) -> __R {
                #(let #glances = changes[#places].before::<#types>(&self.#idents);)*
                let result = run(self, changes);
                #(changes[#places].after::<#types>(__row, #glances, &self.#idents);)*
                result
            }
        }
    }

    /// Like [`Kind::hooks`], for the three that share one call from the host.
    fn contact_hooks(&self) -> (TokenStream, TokenStream) {
        let (ident, mut markers) = (self.ident, TokenStream::new());
        let hooks = CONTACT_HOOKS.iter().zip(self.contacts).map(|([hook, name, _], on)| {
            let (hook, marker, name) =
                (format_ident!("{hook}"), format_ident!("Declares{name}"), format_ident!("{name}"));
            markers.extend(on.then(|| quote!(impl __private::#marker for #ident {})));
            optional(on.then(|| quote!(<#ident as __sdk::#name>::#hook)))
        });
        let function = quote! {
            fn touched(contacts: __sdk::raw::collision::Contacts) {
                __private::run_contacts::<#ident>(contacts, [#(#hooks),*])
            }
        };
        (if markers.is_empty() { TokenStream::new() } else { function }, markers)
    }

    /// The overrides for the hooks that the kind asks for, and the markers that allow their traits.
    fn hooks(&self) -> (TokenStream, TokenStream) {
        let ident = self.ident;
        let ids = quote!(ids: ::std::vec::Vec<u64>);
        let hooks = self.flags.iter().filter(|(_, on)| *on).filter_map(|(key, _)| match key.as_str() {
            "tick" => Some((
                quote!(fn tick_all(dt: f32) { __private::run_pass::<#ident>(dt) }),
                quote!(DeclaresTick),
            )),
            "on_spawn" => Some((
                quote!(fn spawned(#ids) { __private::run_on_spawn::<#ident>(ids) }),
                quote!(DeclaresOnSpawn),
            )),
            "on_remove" => Some((
                quote!(fn removed(#ids) { __private::run_on_remove::<#ident>(ids) }),
                quote!(DeclaresOnRemove),
            )),
            _ => None,
        });
        hooks.map(|(function, marker)| (function, quote!(impl __private::#marker for #ident {}))).unzip()
    }
}

fn at_most_one<'a>(mut fields: impl Iterator<Item = &'a Field<'a>>, key: &str) -> Result<()> {
    match fields.nth(1) {
        Some(second) => {
            Err(Error::new_spanned(second.ident, format!("an entity has one `{key}`; remove the other")))
        }
        None => Ok(()),
    }
}
