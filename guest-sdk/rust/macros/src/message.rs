//! The derives for commands, events, world data and timers.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DeriveInput, Result};

use crate::options::{
    SYNC_MODES, Was, choice, given_name, name_function, optional, parse_attributes, schema_name,
};
use crate::value;

/// Each case has the name of its derive and of its trait.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Command,
    Event,
    Data,
    Timer,
}

pub fn expand(input: &DeriveInput, role: Role) -> Result<TokenStream> {
    let derive = format!("{role:?}");
    let keys: &[_] = if role == Role::Data { &["name", "was", "sync"] } else { &["name", "was"] };
    let (mut name, mut was, mut sync) = (None, Was::default(), None);
    parse_attributes(&input.attrs, &derive.to_lowercase(), keys, |key, meta| {
        match key {
            "name" => name = Some(given_name(meta)?),
            "was" => was.add(meta)?,
            _ => sync = Some(choice(meta, SYNC_MODES)?),
        }
        Ok(())
    })?;
    let mut body = quote!();
    if role == Role::Data {
        value::refuse_empty(input)?;
        let sync = optional(sync);
        body = quote!(const SYNC: ::core::option::Option<&'static str> = #sync;);
    }

    let (ident, marker, public_trait) =
        (&input.ident, format_ident!("As{derive}"), format_ident!("{derive}"));
    let name = name_function(&name.map_or_else(|| schema_name(ident), Ok)?);
    let value = value::implement(input, &quote!(__private::#marker))?;
    Ok(quote! {
        #value
        impl __private::Declared<__private::#marker> for #ident {
            const WAS: &'static [&'static str] = #was;
            #name
        }
        impl __sdk::#public_trait for #ident { #body }
    })
}
