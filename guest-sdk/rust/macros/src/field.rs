//! `#[field(..)]`, on an entity's field or a struct's member.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Ident, Result, Type};

use crate::options::{SYNC_MODES, Was, choice, optional, parse_attributes, positive, schema_name};
use crate::value::as_value;

const KEYS: &[&str] = &["position", "rotation", "step", "sync", "audience", "was"];

pub struct Field<'a> {
    pub ident: &'a Ident,
    pub ty: &'a Type,
    pub name: String,
    pub position: bool,
    pub rotation: bool,
    was: Was,
    step: Option<f64>,
    sync: Option<String>,
    audience: Option<String>,
    /// Where it has an option that means something only to an entity.
    entity_option: Option<Span>,
}

impl<'a> Field<'a> {
    pub fn parse((ident, field): (&'a Ident, &'a syn::Field)) -> Result<Self> {
        let (mut position, mut rotation, mut step, mut sync, mut audience) = (false, false, None, None, None);
        let (mut was, mut entity_option) = (Was::default(), None);
        parse_attributes(&field.attrs, "field", KEYS, |key, meta| {
            match key {
                "was" => return was.add(meta),
                "position" => position = true,
                "rotation" => rotation = true,
                "step" => step = Some(positive(meta)?),
                "sync" => sync = Some(choice(meta, SYNC_MODES)?),
                _ => audience = Some(choice(meta, &["everyone", "owner"])?),
            }
            entity_option = Some(meta.path.span());
            Ok(())
        })?;
        let (ty, name) = (&field.ty, schema_name(ident)?);
        Ok(Self { ident, ty, name, position, rotation, was, step, sync, audience, entity_option })
    }

    /// As a field of a kind, whose `Default` is in `__defaults`.
    pub fn schema(&self) -> TokenStream {
        let Self { ident, ty, name, was, .. } = self;
        let (sync, audience, step) =
            (optional(self.sync.as_ref()), optional(self.audience.as_ref()), optional(self.step));
        let float = self.step.map(|_| quote!(__private::require_float::<#ty>();));
        let rotation = self.rotation.then(|| quote!(__private::require_rotation::<#ty>();));
        quote!({
            #float
            #rotation
            __private::FieldSchema { name: #name, was: #was, sync: #sync, audience: #audience, step: #step }
                .with_default::<#ty>(&__defaults.#ident)
        })
    }

    /// As a member of the struct `Self`.
    pub fn member_schema(&self) -> TokenStream {
        let (Self { name, was, .. }, value) = (self, as_value(self.ty));
        // The struct may derive `Entity` as well, which one derive can't see and the compiler can.
        let entity = self.entity_option.map(|at| quote_spanned!(at=> __private::require_entity::<Self>();));
        quote!({
            #entity
            __private::member_schema(#name, #was, #value::schema())
        })
    }
}

/// The compiler lets `#[field]` stand anywhere in the type, where it would do nothing.
pub fn refuse_misplaced(input: &DeriveInput) -> Result<()> {
    let refuse = |attributes: &[Attribute], message: &str| {
        let found = attributes.iter().find(|attribute| attribute.path().is_ident("field"));
        found.map_or(Ok(()), |attribute| Err(Error::new_spanned(attribute, message)))
    };
    refuse(&input.attrs, "move `#[field]` to a field of the struct")?;
    match &input.data {
        Data::Struct(data) => {
            data.fields.iter().filter(|field| field.ident.is_none()).try_for_each(|field| {
                refuse(&field.attrs, "a field with no name takes no options; remove this")
            })
        }
        Data::Enum(data) => data.variants.iter().try_for_each(|case| {
            refuse(&case.attrs, "a case takes no options; keep its name, or write a `#[migrate]` function")
        }),
        Data::Union(_) => Ok(()),
    }
}
