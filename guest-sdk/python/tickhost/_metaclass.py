"""Makes each subclass of `Struct` a dataclass with slots, in which a field with no default starts at zero.

Slots turn a misspelt field into an error. They also make `Player.health` name a column.
"""

import dataclasses
import sys
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

from ._arguments import as_texts
from ._errors import DeclarationError
from ._types import OPTIONS, options_of, record_of

_GENERATED = (
    "__init__",
    "__repr__",
    "__eq__",
    "__match_args__",
    "__dataclass_fields__",
    "__dataclass_params__",
)
_CHOICES = {
    "sync": ("tick", "once", "never"),
    "audience": ("everyone", "owner"),
    "lane": ("ordered", "unordered", "unreliable"),
}


@dataclasses.dataclass(frozen=True)
class FieldSpec:
    default: object
    options: dict[str, Any]


def check_choices(options: dict[str, Any]) -> None:
    for key, choices in _CHOICES.items():
        if options.get(key) not in (None, *choices):
            raise DeclarationError(f"`{key}` can't be {options[key]!r}; use one of {', '.join(choices)}")


def _annotations(namespace: dict[str, Any]) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        if annotate := annotationlib.get_annotate_from_class_namespace(namespace):
            return annotationlib.call_annotate_function(annotate, annotationlib.Format.FORWARDREF)
    return dict(namespace.get("__annotations__", {}))


def _class_options(name: str, bases: tuple[type, ...], given: dict[str, Any]) -> dict[str, Any]:
    known = {key for base in bases for role in base.__mro__ for key in vars(role).get("_keywords", ())}
    for key in given.keys() - known:
        raise DeclarationError(f"{name} has no option `{key}`; it takes {', '.join(sorted(known)) or 'none'}")
    check_choices(given)
    inherited = {key: value for base in reversed(bases) for key, value in options_of(base).items()}
    inherited.pop("name", None)
    return {**inherited, **given, "was": as_texts(given.get("was", ()))}


def _dataclass_field(spec: FieldSpec, zero: Callable[[], object]) -> Any:
    is_zero = spec.default is dataclasses.MISSING
    metadata = {OPTIONS: {**spec.options, "is_zero": is_zero}}
    if is_zero:
        return dataclasses.field(default_factory=zero, metadata=metadata)
    if type(spec.default).__hash__ is None:
        return dataclasses.field(default_factory=partial(deepcopy, spec.default), metadata=metadata)
    return dataclasses.field(default=spec.default, metadata=metadata)


class StructType(type):
    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], /, **given: Any) -> type:
        # The SDK's own base classes.
        if "__slots__" in namespace:
            return super().__new__(cls, name, bases, namespace)
        specs = {key: spec for base in reversed(bases) for key, spec in getattr(base, "_specs", {}).items()}
        own = [key for key, hint in _annotations(namespace).items() if "ClassVar" not in str(hint)]
        for key in [*own, *(specs.keys() & namespace.keys())]:
            value = namespace.pop(key, dataclasses.MISSING)
            if isinstance(value, dataclasses.Field):
                raise DeclarationError(f"{name}.{key}: use `tickhost.field`, not `dataclasses.field`")
            if key not in specs and any(hasattr(base, key) for base in bases):
                raise DeclarationError(
                    f"{name}.{key}: the SDK uses that name; choose another, with `field(name={key!r})`"
                )
            kept = specs[key].options if key in specs else {}
            specs[key] = value if isinstance(value, FieldSpec) else FieldSpec(value, kept)
        for key, value in namespace.items():
            if isinstance(value, FieldSpec):
                raise DeclarationError(f"{name}.{key} has no type; write it as `{key}: u32 = field(..)`")

        def zero(place: int) -> object:
            return record_of(made).members[place].codec.zero()

        # `dataclass(slots=True)` would make a second class, and this metaclass would run again.
        twin = dataclasses.make_dataclass(
            name,
            [(key, Any, _dataclass_field(specs[key], partial(zero, n))) for n, key in enumerate(specs)],
            namespace={
                key: it
                for source in (*map(vars, reversed(bases)), namespace)
                for key, it in source.items()
                if key == "__post_init__"
            },
            kw_only=any(getattr(base, "_is_kind", False) for base in bases),
        )
        generated = {key: vars(twin)[key] for key in _GENERATED}
        # An inherited field gets a slot of its own too, so that each column knows its kind.
        added = {"__slots__": tuple(specs), "_specs": specs, "_options": _class_options(name, bases, given)}
        made = super().__new__(cls, name, bases, {**generated, **namespace, **added})
        return made
