//! What the macros share in reading their input.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Data, DeriveInput, Error, Field, Fields, Ident, Lit, LitStr, Result};

pub const SYNC_MODES: &[&str] = &["tick", "once", "never"];

/// Calls `each` with the key of each option in the attributes called `name`.
pub fn parse_attributes(
    attributes: &[Attribute],
    name: &str,
    keys: &[&str],
    mut each: impl FnMut(&str, &ParseNestedMeta) -> Result<()>,
) -> Result<()> {
    let mut seen = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident(name)) {
        attribute.parse_nested_meta(|meta| each(&key(&meta, keys, &mut seen)?, &meta))?;
    }
    Ok(())
}

/// The key of an option, which must be one of `keys` and, but for `was`, not among those `seen`.
pub fn key(meta: &ParseNestedMeta, keys: &[&str], seen: &mut Vec<String>) -> Result<String> {
    let key = meta.path.to_token_stream().to_string();
    if !keys.contains(&key.as_str()) {
        return Err(meta.error(format!("unknown option `{key}`; use {}", one_of(keys))));
    }
    if key != "was" && seen.contains(&key) {
        return Err(meta.error(format!("`{key}` is given twice; remove one")));
    }
    seen.push(key.clone());
    Ok(key)
}

/// As in "`a`, `b` or `c`".
pub fn one_of(words: &[&str]) -> String {
    match words {
        [rest @ .., last] if !rest.is_empty() => format!("`{}` or `{last}`", rest.join("`, `")),
        _ => format!("`{}`", words.concat()),
    }
}

/// The word in `key = word`.
pub fn choice(meta: &ParseNestedMeta, choices: &[&str]) -> Result<String> {
    let word = meta.value().and_then(Ident::parse_any).map(|word| word.to_string());
    word.ok().filter(|word| choices.contains(&word.as_str())).ok_or_else(|| {
        meta.error(format!("set `{}` to {}, without quotes", meta.path.to_token_stream(), one_of(choices)))
    })
}

/// The number in `key = 0.5`.
pub fn positive(meta: &ParseNestedMeta) -> Result<f64> {
    let number = match meta.value().and_then(|value| value.parse()) {
        Ok(Lit::Float(number)) => number.base10_parse::<f64>().ok(),
        Ok(Lit::Int(number)) => number.base10_parse().ok(),
        _ => None,
    };
    number
        .filter(|number| number.is_finite() && *number > 0.0)
        .ok_or_else(|| meta.error(format!("set `{}` to a number above zero", meta.path.to_token_stream())))
}

/// The text in `name = "text"`.
pub fn given_name(meta: &ParseNestedMeta) -> Result<String> {
    let name = meta.value().and_then(|value| value.parse::<LitStr>());
    let name =
        name.map_err(|_| meta.error(format!("set `{}` to a name in quotes", meta.path.to_token_stream())))?;
    checked_name(name.value(), name.span())
}

/// The earlier names of something. As tokens, it is a `&[&str]`.
#[derive(Default)]
pub struct Was(Vec<String>);

impl Was {
    /// Takes one `was = "old"`.
    pub fn add(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        let name = given_name(meta)?;
        if self.0.contains(&name) {
            return Err(meta.error(format!("`was = \"{name}\"` is given twice; remove one")));
        }
        self.0.push(name);
        Ok(())
    }
}

impl ToTokens for Was {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let names = &self.0;
        tokens.extend(quote!(&[#(#names),*]));
    }
}

/// An identifier as the schema spells it.
pub fn schema_name(ident: &Ident) -> Result<String> {
    checked_name(ident.unraw().to_string(), ident.span())
}

fn checked_name(name: String, span: Span) -> Result<String> {
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    let goes_on_well = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if starts_well && goes_on_well && name.len() <= 64 {
        return Ok(name);
    }
    Err(Error::new(
        span,
        "use a name of at most 64 ASCII letters, digits, `_` or `-` that starts with a letter or `_`",
    ))
}

pub fn refuse_generics(input: &DeriveInput) -> Result<()> {
    if input.generics.params.is_empty() {
        return Ok(());
    }
    Err(Error::new_spanned(
        &input.generics,
        "a type of the schema can't be generic; use concrete, owned types",
    ))
}

/// The fields of a struct that has named ones or none.
pub fn named_fields<'a>(input: &'a DeriveInput, what: &str) -> Result<Vec<(&'a Ident, &'a Field)>> {
    match &input.data {
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => {
            Ok(data.fields.iter().filter_map(|field| Some((field.ident.as_ref()?, field))).collect())
        }
        _ => Err(Error::new_spanned(&input.ident, format!("{what} must be a struct with named fields"))),
    }
}

/// An `Option` as an expression.
pub fn optional(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

/// The `name` function of a declared type.
pub fn name_function(name: &str) -> TokenStream {
    quote! {
        fn name() -> &'static __private::Name {
            static NAME: __private::Name = __private::Name::new(#name);
            &NAME
        }
    }
}
