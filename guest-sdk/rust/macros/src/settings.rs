//! `#[derive(Settings)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Result};

use crate::options::{named_fields, schema_name};

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let ident = &input.ident;
    let (mut keys, mut values) = (Vec::new(), Vec::new());
    for (name, field) in named_fields(input, "the settings")? {
        let (key, ty) = (schema_name(name)?, &field.ty);
        let given = quote_spanned!(ty.span()=> __private::read_setting::<#ty>(#key));
        values.push(quote!(#name: #given?.unwrap_or(__defaults.#name)));
        keys.push(key);
    }
    Ok(quote! {
        impl __sdk::Settings for #ident {
            const KEYS: &'static [&'static str] = &[#(#keys),*];

            fn read() -> __sdk::Result<Self> {
                let __defaults = <#ident as ::core::default::Default>::default();
                __sdk::Result::Ok(Self { #(#values),* })
            }

            #[inline]
            fn cache() -> &'static ::std::sync::OnceLock<Self> {
                static CACHE: ::std::sync::OnceLock<#ident> = ::std::sync::OnceLock::new();
                &CACHE
            }
        }
    })
}
