"""The named settings, and the layering of a name or file with overrides."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from datetime import date
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import yaml

from endorsum.config import Settings
from endorsum.errors import SettingError

DEFAULTS = Settings()
NAMED = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
CONVERTIBLE: dict[Any, tuple[type, ...]] = {float: (int,), str: (os.PathLike, date)}
EXPONENT = re.compile(r"\d+(\.\d*)?e[-+]?\d+", re.IGNORECASE)  # YAML takes 3e-5 for text
KIND_NAMES = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


def load_settings(
    config: str | os.PathLike[str] | Settings = "default",
    overrides: Mapping[str, Any] | None = None,
    *,
    words: int | None = None,
    model: str | os.PathLike[str] | None = None,
    under: Settings = DEFAULTS,
) -> Settings:
    """`config` is a name or a YAML file, over `under`. `overrides` has dotted keys; `words` and `model` come last."""
    shortcuts = {"words": words, "abstractor.model": model}
    settings = config if isinstance(config, Settings) else read_config(str(config), under)
    settings = override(settings, {**(overrides or {}), **{k: v for k, v in shortcuts.items() if v is not None}})
    for name in ("synopsis", "abstractor", "training"):
        section = getattr(settings, name)
        if section.max_tokens and (section.min_tokens or 0) > section.max_tokens:
            raise SettingError(f"{name}.min_tokens must not be above {name}.max_tokens")
    if not any(settings.abstractor.lambdas):
        raise SettingError("abstractor.lambdas must hold a value above 0")
    return settings


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` pairs, with values in YAML."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise SettingError(f"--set {assignment}: expected KEY=VALUE")
        try:
            overrides[key.strip()] = yaml.safe_load(value)
        except yaml.YAMLError as error:
            raise SettingError(f"--set {assignment}: the value is not YAML: {error}") from None
    return overrides


def read_config(config: str, under: Settings) -> Settings:
    path = NAMED.get(config, Path(config).expanduser())
    if not path.is_file():
        raise SettingError(f"config {config} is neither a file nor one of {', '.join(NAMED)}")
    try:
        values = yaml.safe_load(path.read_bytes()) or {}
        if not isinstance(values, dict):
            raise SettingError("expected a mapping of settings")
        base = checked("base", values.pop("base"), Literal[*NAMED]) if "base" in values else None
        return override(read_config(base, under) if base else under, values)
    except (SettingError, yaml.YAMLError, OSError) as error:
        raise SettingError(f"{path}: {error}") from None


def override(settings: Settings, values: Mapping[str, Any], prefix: str = "") -> Settings:
    kinds = dict(setting_kinds(Settings))
    for name, value in values.items():
        key = f"{prefix}{name}"
        if key in kinds:
            settings = assigned(settings, key.split("."), checked(key, value, kinds[key]))
        elif not any(known.startswith(f"{key}.") for known in kinds):
            if isinstance(value, Mapping) and value:
                key = f"{key}.{next(iter(value))}"
            raise SettingError(f"unknown setting {key}; did you mean {nearest(key, kinds)}?")
        elif isinstance(value, Mapping):
            settings = override(settings, value, f"{key}.")
        else:
            raise SettingError(f"{key} is a section; name a setting in it, such as {nearest(key, kinds)}")
    return settings


def setting_kinds(section: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in fields(section):
        if is_dataclass(field.type):
            yield from setting_kinds(field.type, f"{prefix}{field.name}.")
        else:
            yield f"{prefix}{field.name}", field.type


def assigned(section: Any, path: list[str], value: Any) -> Any:
    name, *rest = path
    return replace(section, **{name: assigned(getattr(section, name), rest, value) if rest else value})


def nearest(key: str, known: Iterable[str]) -> str:
    def likeness(name: str) -> float:
        spellings = (name, name.rpartition(".")[2])
        return max(difflib.SequenceMatcher(None, key.lower(), spelling).ratio() for spelling in spellings)

    return max(known, key=likeness)


def checked(key: str, value: Any, kind: Any) -> Any:
    """`value` as a `kind`, or an error that says what `key` accepts."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return None if value is None and NoneType in arguments else checked(key, value, arguments[0])
    if origin is Annotated:
        value, bounds = checked(key, value, arguments[0]), arguments[1]
        expected, fits = f"between {bounds.low} and {bounds.high}", bounds.low <= value <= bounds.high
    elif origin is Literal:
        expected, fits = f"one of {', '.join(arguments)}", value in arguments
    elif origin is dict:
        if isinstance(value, Mapping):
            names = (domain(key, each) if arguments[0] is str else checked(key, each, arguments[0]) for each in value)
            items = (checked(f"{key} of {name}", item, arguments[1]) for name, item in value.items())
            return dict(zip(names, items, strict=True))
        expected, fits = f"a mapping, such as {'{example.com: 2}' if arguments[0] is str else '{text: story}'}", False
    elif origin is tuple:
        if isinstance(value, list | tuple):
            return tuple(checked(key, item, arguments[0]) for item in value)
        expected, fits = "a list", False
    else:
        if kind is float and isinstance(value, str) and EXPONENT.fullmatch(value):
            value = float(value)
        if isinstance(value, CONVERTIBLE.get(kind, ())) and not isinstance(value, bool):
            value = kind(value)
        expected, fits = KIND_NAMES[kind], type(value) is kind and value != ""
    if not fits:
        raise SettingError(f"{key} must be {expected}, not {value!r}")
    return value


def domain(key: str, name: object) -> str:
    """A name that could match no host would leave its source unblocked, so it is refused."""
    if not isinstance(name, str) or not re.fullmatch(r"[\w-]+(\.[\w-]+)*", name):
        raise SettingError(f"{key}: {name!r} is not a domain, such as example.com, which covers its subdomains too")
    return name.lower().removeprefix("www.")
