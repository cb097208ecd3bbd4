//! A parameter of a marked function in the `#[game]` block. Its type says what it gets.

use syn::{Error, FnArg, GenericArgument, PathArguments, PathSegment, Result, Type};

pub struct Parameter<'a> {
    /// The type without its `&`.
    pub ty: &'a Type,
    /// The type's last name, such as `Id` for `prelude::Id<Player>`.
    pub name: String,
    pub borrowed: bool,
}

impl<'a> Parameter<'a> {
    pub fn parse(parameter: &'a FnArg) -> Result<Self> {
        let refuse = |message: &str| Err(Error::new_spanned(parameter, message));
        let FnArg::Typed(typed) = parameter else {
            return refuse("remove `self`: the game's state is in entities and world data");
        };
        let (ty, borrowed) = match &*typed.ty {
            Type::Reference(reference) => (&*reference.elem, true),
            ty => (ty, false),
        };
        let name = last_segment(ty).map(|segment| segment.ident.to_string()).unwrap_or_default();
        match (name.as_str(), borrowed) {
            ("World", false) => refuse("take the world as `&mut World`"),
            ("Session" | "Id" | "TimerHandle" | "When", true) => refuse("take it by value: remove the `&`"),
            _ => Ok(Self { ty, name, borrowed }),
        }
    }

    /// The `Player` of `Id<Player>`.
    pub fn type_argument(&self) -> Option<&'a Type> {
        let PathArguments::AngleBracketed(arguments) = &last_segment(self.ty)?.arguments else { return None };
        match arguments.args.first()? {
            GenericArgument::Type(argument) => Some(argument),
            _ => None,
        }
    }
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match ty {
        Type::Path(path) => path.path.segments.last(),
        // What a `macro_rules` passes as `$type:ty`.
        Type::Group(group) => last_segment(&group.elem),
        _ => None,
    }
}
