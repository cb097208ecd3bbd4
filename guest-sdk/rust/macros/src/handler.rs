//! `#[command]`, `#[timer]`, `#[signal]`, `#[answer]` and `#[letter]` functions, whose parameters are known by their types.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Ident, Result, Signature, Type};

use crate::hooks::output_type;
use crate::parameter::Parameter;

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Command,
    Timer,
    Signal,
    Answer,
    Letter,
}

impl Sort {
    pub const ALL: [Self; 5] = [Self::Command, Self::Timer, Self::Signal, Self::Answer, Self::Letter];

    pub fn attribute(self) -> &'static str {
        match self {
            Sort::Command => "command",
            Sort::Timer => "timer",
            Sort::Signal => "signal",
            Sort::Answer => "answer",
            Sort::Letter => "letter",
        }
    }
}

pub struct Handler {
    pub sort: Sort,
    pub payload: Type,
    function: Ident,
    output: TokenStream,
    arguments: Vec<TokenStream>,
    /// The kind in a `&T`, `&mut T` or `Id<T>` parameter.
    target: Option<Type>,
    /// Whether a parameter borrows the entity.
    holds: bool,
    /// The kind in an `Id` parameter.
    id: Option<TokenStream>,
}

impl Handler {
    pub fn parse(sort: Sort, signature: &Signature) -> Result<Self> {
        let what = if sort == Sort::Answer { "request" } else { sort.attribute() };
        let (mut payload, mut target, mut holds, mut id) = (None, None, false, None);
        let mut arguments = Vec::new();
        for parameter in &signature.inputs {
            let refuse = |message: &str| Err(Error::new_spanned(parameter, message));
            let parsed = Parameter::parse(parameter)?;
            let ty = parsed.ty;
            arguments.push(match (parsed.name.as_str(), parsed.borrowed, sort) {
                ("World", ..) => quote!(__world),
                ("Session", _, Sort::Command) => quote!(__sdk::Session::from_raw(__session)),
                ("Session", ..) => {
                    return refuse(&format!("a {what} has no session; put one in its payload"));
                }
                ("Result", false, Sort::Answer) => quote!(__outcome),
                ("Answer", false, Sort::Answer) => {
                    return refuse("a request can fail, so take a `Result<Answer>`");
                }
                ("RequestHandle", false, Sort::Answer) => quote!(__sdk::RequestHandle::from_raw(__handle)),
                ("Sender", false, Sort::Signal | Sort::Letter) => quote!(__sdk::Sender(__sender)),
                (name, borrowed, Sort::Signal | Sort::Answer | Sort::Letter) if borrowed || name == "Id" => {
                    return refuse(&format!(
                        "a {what} has no entity; put an `Id` in its payload, and take that by value"
                    ));
                }
                ("TimerHandle", _, Sort::Timer) => quote!(__sdk::TimerHandle::from_raw(__handle)),
                ("Id", ..) => {
                    let kind = parsed.type_argument();
                    if kind.is_none() && sort == Sort::Command {
                        return refuse("name the target's kind, as in `Id<Player>`");
                    }
                    id = Some(kind.map_or(quote!(__sdk::Any), |kind| quote!(#kind)));
                    target = target.or(kind.cloned());
                    quote!(__id)
                }
                (_, true, _) if holds => {
                    return refuse(&format!("only the one target is borrowed; take the {what} by value"));
                }
                (_, true, _) => {
                    (target, holds) = (Some(ty.clone()), true);
                    quote!(__entity)
                }
                _ if payload.is_some() => {
                    return refuse(&format!(
                        "this is a second {what}; take the target as `&mut` or as an `Id`"
                    ));
                }
                _ => {
                    payload = Some(ty.clone());
                    quote!(__payload)
                }
            });
        }
        let function = signature.ident.clone();
        let Some(payload) = payload else {
            return Err(Error::new_spanned(
                function,
                format!("add a parameter that takes the {what} by value"),
            ));
        };
        Ok(Self { sort, payload, function, output: output_type(signature), arguments, target, holds, id })
    }

    pub fn schema(&self) -> TokenStream {
        let Self { payload, output, .. } = self;
        let target = self.target.as_ref().map(|kind| quote!(<#kind as __sdk::Entity>::KIND_NAME));
        let target = crate::options::optional(target);
        match self.sort {
            Sort::Command => quote!(__private::command_schema::<#payload, #output>(#target)),
            Sort::Timer => quote!(__private::timer_schema::<#payload>()),
            Sort::Signal => quote!(__private::signal_schema::<#payload>(true)),
            Sort::Answer => quote!(__private::request_schema::<#payload>()),
            Sort::Letter => quote!(__private::letter_schema::<#payload, #output>(true)),
        }
    }

    /// An expression that handles `__payload`, for an arm of `on_command` or `on_timer`.
    pub fn dispatch(&self, game: &Ident) -> TokenStream {
        let Self { payload, function, output, arguments, target, .. } = self;
        let (decode, convert) = match self.sort {
            Sort::Command => (quote!(command_payload), quote!(<#output as __private::Reply>::into_reply)),
            Sort::Timer => (quote!(timer_payload), quote!(<#output as __private::Outcome>::into_result)),
            Sort::Signal => (quote!(signal_payload), quote!(<#output as __private::Outcome>::into_result)),
            Sort::Answer => (quote!(request_payload), quote!(<#output as __private::Outcome>::into_result)),
            Sort::Letter => (quote!(letter_payload), quote!(<#output as __private::Reply>::into_reply)),
        };
        let id = self.id.as_ref().map(|kind| quote!(let __id = __private::target::<#kind>(__world)?;));
        let mut call = quote!(#convert(#game::#function(#(#arguments),*)));
        if self.holds {
            call = quote!(__private::hold::<#target, _>(__world, |__world, __entity| #call));
        }
        let result = quote! {
            __private::#decode::<#payload>(__payload).and_then(|__payload| {
                #id
                #call
            })
        };
        let name = format!("the {} function `{function}`", self.sort.attribute());
        match self.sort {
            Sort::Command | Sort::Letter => result,
            _ => quote!(__private::report(#name, #result)),
        }
    }
}
