//! `#[derive(Value)]`, and the same for the role of each other derive.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Ident, Result, Type};

use crate::field::{Field, refuse_misplaced};
use crate::options::{named_fields, schema_name};

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    refuse_empty(input)?;
    let ident = &input.ident;
    let value = implement(input, &quote!(()))?;
    let key = matches!(input.data, Data::Enum(_)).then(|| quote!(impl __private::MapKey for #ident {}));
    Ok(quote!(#value #key))
}

pub fn refuse_empty(input: &DeriveInput) -> Result<()> {
    match &input.data {
        Data::Struct(data) if data.fields.is_empty() => Err(Error::new_spanned(
            &input.ident,
            "only a command, an event or a timer may be empty; add a field",
        )),
        _ => Ok(()),
    }
}

pub fn implement(input: &DeriveInput, role: &TokenStream) -> Result<TokenStream> {
    refuse_misplaced(input)?;
    let ident = &input.ident;
    let body = match &input.data {
        Data::Enum(data) => enumeration(ident, data)?,
        Data::Struct(data) => {
            if let Some(field) = data.fields.iter().find(|field| holds(field.ty.to_token_stream(), ident)) {
                return Err(Error::new_spanned(
                    &field.ty,
                    "a value can't hold itself; use a flat list with indices",
                ));
            }
            match &data.fields {
                Fields::Unnamed(fields) if fields.unnamed.len() == 1 => newtype(&fields.unnamed[0].ty),
                _ => structure(input)?,
            }
        }
        Data::Union(_) => return Err(Error::new_spanned(ident, "use a struct or an enum, not a union")),
    };
    Ok(quote!(impl __sdk::Value<#role> for #ident { #body }))
}

/// `<Type as Value>`, which reports a type that isn't one at the user's line.
pub fn as_value(ty: &Type) -> TokenStream {
    quote_spanned!(ty.span()=> <#ty as __sdk::Value>)
}

/// Whether a type names `outer`, other than as the kind of an `Id` or at the end of a path.
fn holds(ty: TokenStream, outer: &Ident) -> bool {
    let mut before = String::new();
    ty.into_iter().any(|token| {
        let named = matches!(&token, TokenTree::Ident(ident) if ident == outer || ident == "Self");
        let found = named && !before.ends_with("Id<") && !before.ends_with("::");
        before += &token.to_string();
        found
    })
}

fn structure(input: &DeriveInput) -> Result<TokenStream> {
    let fields = named_fields(input, "a value with several parts")?;
    let fields = fields.into_iter().map(Field::parse).collect::<Result<Vec<_>>>()?;
    let (names, members) = (fields.iter().map(|field| &field.name), fields.iter().map(Field::member_schema));
    let (idents, values): (Vec<&Ident>, Vec<_>) =
        fields.iter().map(|field| (field.ident, as_value(field.ty))).unzip();
    Ok(quote! {
        fn schema() -> __private::Json {
            __private::struct_schema(::std::vec![#(#members),*])
        }

        fn to_json(&self) -> ::core::option::Option<__private::Json> {
            let fields = ::std::vec![#((#names, ::core::option::Option::Some(#values::to_json(&self.#idents)?))),*];
            ::core::option::Option::Some(__private::Json::object(fields))
        }

        fn encode(&self, __out: &mut ::std::vec::Vec<u8>) {
            #(#values::encode(&self.#idents, __out);)*
        }

        fn decode(__input: &mut __private::Reader) -> __sdk::Result<Self> {
            __sdk::Result::Ok(Self { #(#idents: #values::decode(__input)?),* })
        }
    })
}

fn newtype(inner: &Type) -> TokenStream {
    let inner = as_value(inner);
    quote! {
        const FLAT: bool = #inner::FLAT;

        fn schema() -> __private::Json {
            #inner::schema()
        }

        fn to_json(&self) -> ::core::option::Option<__private::Json> {
            #inner::to_json(&self.0)
        }

        fn encode(&self, out: &mut ::std::vec::Vec<u8>) {
            #inner::encode(&self.0, out)
        }

        fn decode(input: &mut __private::Reader) -> __sdk::Result<Self> {
            #inner::decode(input).map(Self)
        }

        fn from_raw_value(value: __sdk::raw::Value) -> __sdk::Result<Self> {
            #inner::from_raw_value(value).map(Self)
        }

        fn to_cells<'a>(values: impl ::core::iter::Iterator<Item = &'a Self>) -> __sdk::raw::Cells {
            #inner::to_cells(values.map(|value| &value.0))
        }

        fn from_cells(cells: __sdk::raw::Cells, mut each: impl ::core::ops::FnMut(Self)) -> __sdk::Result<()> {
            #inner::from_cells(cells, |value| each(Self(value)))
        }

        #[inline(always)]
        fn glance(&self) -> ::core::option::Option<__private::Glance> {
            #inner::glance(&self.0)
        }
    }
}

/// A case goes by its place in the enum, whatever its discriminant.
fn enumeration(ident: &Ident, data: &DataEnum) -> Result<TokenStream> {
    if data.variants.is_empty() {
        return Err(Error::new_spanned(ident, "an enum needs at least one case"));
    }
    if let Some(case) = data.variants.iter().find(|case| !case.fields.is_empty()) {
        let message = "an enum's cases can't hold data; use a struct with a plain enum and `Option` fields";
        return Err(Error::new_spanned(case, message));
    }
    let cases: Vec<_> = data.variants.iter().map(|case| &case.ident).collect();
    let names = cases.iter().map(|case| schema_name(case)).collect::<Result<Vec<_>>>()?;
    let indices: Vec<_> = (0..cases.len() as u32).collect();
    let name = ident.to_string();
    let index_of = quote!((|value: &Self| -> u32 { match value { #(Self::#cases {} => #indices),* } }));
    let case_at = quote!((|index: u32| match index {
        #(#indices => __sdk::Result::Ok(Self::#cases {}),)*
        _ => __sdk::Result::Err(__private::no_such_case(#name, index)),
    }));
    Ok(quote! {
        const FLAT: bool = true;

        fn schema() -> __private::Json {
            __private::Json::tagged("enum", __private::Json::strings(&[#(#names),*]))
        }

        fn to_json(&self) -> ::core::option::Option<__private::Json> {
            ::core::option::Option::Some(__private::Json::string([#(#names),*][#index_of(self) as usize]))
        }

        fn encode(&self, out: &mut ::std::vec::Vec<u8>) {
            <u32 as __sdk::Value>::encode(&#index_of(self), out)
        }

        fn decode(input: &mut __private::Reader) -> __sdk::Result<Self> {
            <u32 as __sdk::Value>::decode(input).and_then(#case_at)
        }

        fn from_raw_value(value: __sdk::raw::Value) -> __sdk::Result<Self> {
            <u32 as __sdk::Value>::from_raw_value(value).and_then(#case_at)
        }

        fn to_cells<'a>(values: impl ::core::iter::Iterator<Item = &'a Self>) -> __sdk::raw::Cells {
            __sdk::raw::Cells::U32s(values.map(#index_of).collect())
        }

        fn from_cells(cells: __sdk::raw::Cells, each: impl ::core::ops::FnMut(Self)) -> __sdk::Result<()> {
            __private::cases_from_cells(cells, #case_at, each)
        }

        #[inline(always)]
        fn glance(&self) -> ::core::option::Option<__private::Glance> {
            <u32 as __sdk::Value>::glance(&#index_of(self))
        }
    })
}
