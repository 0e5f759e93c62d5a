"""Reading one field of a record: its text, id or time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from decimal import Decimal
from numbers import Real
from uuid import UUID

from dateutil import parser, tz

from endorsum.errors import InputError
from endorsum.sources.markup import plain_text
from endorsum.text import single_spaced

MAX_LABEL_CHARACTERS, TITLE_CHARACTERS = 10_000, 1000
SURROGATE = re.compile("[\ud800-\udfff]")
EPOCH_SECONDS_OR_MILLISECONDS = re.compile(r"(\d{9,10}(?:\.\d+)?)|(\d{13})(?:\.0)?")
ZONE_BEFORE_OFFSET = re.compile(r"\b(?:GMT|UTC)(?=[+-]\d)|(?<=\d{4}) \([A-Za-z ]+\)$")
YEAR_FIRST = re.compile(r"\d{4}")
ZONE_HOURS = {"UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
ZONE_HOURS |= {"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "JST": 9, "AEST": 10, "AEDT": 11}
ZONE_PLACES = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}
NO_VALUE = ("", "none", "null", "nan", "nat", "n/a", "na", "<na>", "#n/a", "\\n")
# What Go, .NET and Unix write for a time that was never set.
UNSET_TIMES = (datetime(1, 1, 1, tzinfo=UTC), datetime(1970, 1, 1, tzinfo=UTC))


@dataclass(frozen=True)
class Number:
    """A JSON number as it was typed, so that the id 1.10 does not become 1.1."""

    digits: str

    def __str__(self) -> str:
        return self.digits


def kind_of(value: object) -> str:
    kinds = {
        bool: "true or false",
        Number: "a number",
        Real: "a number",
        str: "text",
        list: "a list",
        Mapping: "an object",
    }
    return next(
        (name for kind, name in kinds.items() if isinstance(value, kind)),
        "null" if value is None else type(value).__name__,
    )


def read_text(name: str, value: object) -> str | None:
    """A lone surrogate, which JSON allows and UTF-8 does not, becomes one replacement character."""
    if value is not None and not isinstance(value, str):
        raise InputError(f"{name} must be text, not {kind_of(value)}")
    return SURROGATE.sub("\ufffd", value) if value and not value.isspace() else None


def read_label(name: str, value: object) -> str | None:
    """An id or an address. An id may be typed as a number, which pandas makes a float if its column has gaps."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, Number | Real | Decimal | UUID | bytes) and not isinstance(value, bool):
        value = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
    if isinstance(value, str) and len(value) > MAX_LABEL_CHARACTERS:
        raise InputError(f"{name} is over {MAX_LABEL_CHARACTERS:,} characters")
    return read_text(name, value)


def read_title(value: object) -> str | None:
    if isinstance(value, str):
        value = single_spaced(plain_text(read_text("title", value[:TITLE_CHARACTERS]) or ""))
    return read_label("title", value)


def read_time(name: str, value: object) -> datetime | None:
    """A moment in UTC, which is also assumed where no zone is given."""
    if value is None or str(value).strip().lower() in NO_VALUE:
        return None
    if isinstance(value, bool) or not isinstance(value, str | Number | Real | date):
        raise InputError(f"{name} must be a date or a time, not {kind_of(value)}")
    written = str(value).strip()
    try:
        moment = parse_time(written)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        return None if moment in UNSET_TIMES else moment
    except (ValueError, ArithmeticError) as error:
        cause = error if isinstance(error, InputError) else "is not a date"
        raise InputError(f"{name} {written[:60]!r} {cause}; write it as 2024-03-31 or 2024-03-31T08:00:00Z") from None


def parse_time(written: str) -> datetime:
    if epoch := EPOCH_SECONDS_OR_MILLISECONDS.fullmatch(written):
        return datetime.fromtimestamp(float(epoch[1]) if epoch[1] else int(epoch[2]) / 1000, UTC)
    try:
        return datetime.fromisoformat(written)
    except ValueError:
        if len(written) > 100:
            raise
    written = ZONE_BEFORE_OFFSET.sub("", written)  # dateutil would read GMT+1 as POSIX does, an hour behind
    # Read it twice, with every guess made the other way. Only a full, unambiguous date comes out alike.
    one = parser.parse(written, default=datetime(2000, 1, 1), tzinfos=zone_offset)
    day_first = not YEAR_FIRST.match(written)
    other = parser.parse(written, default=datetime(2004, 3, 3), tzinfos=zone_offset, dayfirst=day_first)
    if one != other:
        raise InputError("is ambiguous or incomplete")
    return one


def zone_offset(name: str | None, offset: int | None) -> int | tzinfo | None:
    if name is None or offset is not None:
        return offset
    if name in ZONE_PLACES:
        return tz.gettz(ZONE_PLACES[name])
    if name not in ZONE_HOURS:
        raise InputError(f"has the unknown time zone {name}")
    return ZONE_HOURS[name] * 3600
