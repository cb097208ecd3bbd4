//! The functions of a `#[game]` block that are known by their names.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, FnArg, Ident, Result, ReturnType, Signature};

use crate::options::one_of;

/// Each hook's name, and its parameters after `world`.
const HOOKS: &[(&str, &[&str])] = &[
    ("on_start", &[]),
    ("on_load", &["reason: Load"]),
    ("on_frame", &["elapsed: f32"]),
    ("on_tick_start", &["dt: f32"]),
    ("on_connect", &["session: Session"]),
    ("on_message", &["session: Session", "bytes: &[u8]"]),
    ("on_datagram", &["session: Session", "bytes: &[u8]"]),
    ("on_away", &["session: Session"]),
    ("on_back", &["session: Session"]),
    ("on_disconnect", &["session: Session", "reason: CloseCode"]),
    ("on_tick", &["dt: f32"]),
    ("on_contacts", &["contacts: &[Contact]"]),
    ("on_tick_end", &["dt: f32"]),
    ("on_hand_over", &[]),
];

pub struct Hook {
    name: String,
    signature: Signature,
}

impl Hook {
    /// None for a helper function.
    pub fn parse(signature: &Signature) -> Result<Option<Self>> {
        let name = signature.ident.to_string();
        if !name.starts_with("on_") {
            return Ok(None);
        }
        let Some((_, parameters)) = HOOKS.iter().find(|(hook, _)| *hook == name) else {
            let names: Vec<_> = HOOKS.iter().map(|(name, _)| *name).collect();
            let message =
                format!("there is no hook `{name}`; use {}, or a name without `on_`", one_of(&names));
            return Err(Error::new_spanned(&signature.ident, message));
        };
        let output = if name == "on_hand_over" { " -> Vec<u8>" } else { "" };
        if signature.receiver().is_some()
            || !(1..=parameters.len() + 1).contains(&signature.inputs.len())
            || (!output.is_empty() && matches!(signature.output, ReturnType::Default))
        {
            let all = [&["world: &mut World"], *parameters].concat().join(", ");
            return Err(Error::new_spanned(
                &signature.ident,
                format!("write it as `fn {name}({all}){output}`"),
            ));
        }
        Ok(Some(Self { name, signature: signature.clone() }))
    }

    /// What the schema's `hooks` calls it. The host always calls `on-load`.
    pub fn schema_name(&self) -> Option<String> {
        (self.name != "on_start" && self.name != "on_load").then(|| self.name.replace('_', "-"))
    }

    /// Its function in `raw::Game`, for a hook that has one to itself.
    pub fn export(&self, game: &Ident) -> Option<TokenStream> {
        let (name, function) = (&self.name, format_ident!("{}", self.name));
        let session = quote!(__sdk::Session::from_raw(__session));
        let enter = enter();
        let (parameters, arguments) = match name.as_str() {
            "on_start" | "on_load" => return None,
            "on_connect" => {
                let call = self.call(game, &[session], quote!(Verdict), quote!(admits));
                return Some(quote!(fn on_connect(__session: u64) -> __sdk::Result<bool> { #enter #call }));
            }
            "on_hand_over" => {
                let call = self.call(game, &[], quote!(Handover), quote!(into_bytes));
                return Some(quote!(fn on_hand_over() -> ::std::vec::Vec<u8> { #enter #call }));
            }
            "on_away" | "on_back" => (quote!(__session: u64), vec![session]),
            "on_message" | "on_datagram" => {
                (quote!(__session: u64, __bytes: ::std::vec::Vec<u8>), vec![session, quote!(&__bytes[..])])
            }
            "on_contacts" => (
                quote!(__contacts: __sdk::raw::collision::Contacts),
                vec![quote!(__private::typed_contacts(__contacts).as_slice())],
            ),
            "on_disconnect" => {
                (quote!(__session: u64, __reason: u32), vec![session, quote!(__sdk::CloseCode(__reason))])
            }
            _ => (quote!(__seconds: f64), vec![quote!(__seconds as f32)]),
        };
        let call = self.outcome(game, &arguments);
        Some(quote!(fn #function(#parameters) { #enter __private::report(#name, #call) }))
    }

    /// The call as a `Result<()>`.
    fn outcome(&self, game: &Ident, arguments: &[TokenStream]) -> TokenStream {
        self.call(game, arguments, quote!(Outcome), quote!(into_result))
    }

    /// Passes as many of `arguments` as the function takes.
    fn call(
        &self,
        game: &Ident,
        arguments: &[TokenStream],
        returned: TokenStream,
        convert: TokenStream,
    ) -> TokenStream {
        let world = quote!(&mut __world);
        let arguments = self.signature.inputs.iter().zip([&world].into_iter().chain(arguments));
        let arguments = arguments.map(|(parameter, argument)| at_parameter(argument, parameter));
        let (function, output) = (&self.signature.ident, output_type(&self.signature));
        quote!(<#output as __private::#returned>::#convert(#game::#function(#(#arguments),*)))
    }
}

fn enter() -> TokenStream {
    quote!(let mut __world = __private::enter(0);)
}

/// `on-load` reads the settings, then calls `on_load`, then in a fresh room `on_start`.
pub fn load_export(game: &Ident, settings: Option<&TokenStream>, hooks: &[Hook]) -> TokenStream {
    let call = |name: &str| {
        let hook = hooks.iter().find(|hook| hook.name == name)?;
        Some(hook.outcome(game, &[quote!(__private::load_reason(__reason))]))
    };
    let load = call("on_load").map(|call| quote!(#call?;));
    let start = call("on_start")
        .map(|call| quote!(if __private::load_reason(__reason) == __sdk::Load::Fresh { #call?; }));
    let enter = (load.is_some() || start.is_some()).then(enter);
    quote! {
        fn on_load(__reason: u32) -> __sdk::Result<()> {
            #enter
            #settings
            #load
            #start
            __sdk::Result::Ok(())
        }
    }
}

pub fn output_type(signature: &Signature) -> TokenStream {
    match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => quote!(#ty),
    }
}

/// Makes an error in `argument` point at the parameter.
pub fn at_parameter(argument: &TokenStream, parameter: &FnArg) -> TokenStream {
    let span = proc_macro2::Span::call_site().located_at(parameter.span());
    let tokens = argument.clone().into_iter().map(|mut token| {
        token.set_span(span);
        token
    });
    quote_spanned!(span=> #(#tokens)*)
}
