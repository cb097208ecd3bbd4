//! The derives for commands, events, world data, timers, signals, requests and letters.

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
    Signal,
    Request,
    Letter,
}

pub fn expand(input: &DeriveInput, role: Role) -> Result<TokenStream> {
    let derive = format!("{role:?}");
    let keys: &[_] = match role {
        Role::Command => &["name", "was", "lane", "input"],
        Role::Event => &["name", "was", "lane"],
        Role::Data => &["name", "was", "sync", "of"],
        Role::Signal => &["name", "of"],
        Role::Timer | Role::Request => &["name", "was"],
        Role::Letter => &["name"],
    };
    let (mut name, mut was, mut sync, mut lane, mut is_input) = (None, Was::default(), None, None, false);
    let mut of = None;
    parse_attributes(&input.attrs, &derive.to_lowercase(), keys, |key, meta| {
        match key {
            "name" => name = Some(given_name(meta)?),
            "of" => of = Some(given_name(meta)?),
            "was" => was.add(meta)?,
            "lane" => lane = Some(choice(meta, &["ordered", "unordered", "unreliable"])?),
            "input" => is_input = true,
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
    let (lane, of) = (optional(lane), optional(of));

    let (ident, marker, public_trait) =
        (&input.ident, format_ident!("As{derive}"), format_ident!("{derive}"));
    let name = name_function(&name.map_or_else(|| schema_name(ident), Ok)?);
    let value = value::implement(input, &quote!(__private::#marker))?;
    Ok(quote! {
        #value
        impl __private::Declared<__private::#marker> for #ident {
            const WAS: &'static [&'static str] = #was;
            const LANE: ::core::option::Option<&'static str> = #lane;
            const OF: ::core::option::Option<&'static str> = #of;
            const INPUT: bool = #is_input;
            #name
        }
        impl __sdk::#public_trait for #ident { #body }
    })
}
