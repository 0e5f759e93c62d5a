"""Reading grouped events from JSON Lines, one line at a time."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path

from endorsum.errors import InputError
from endorsum.records import Rejection
from endorsum.sources.fields import Number
from endorsum.sources.grouped import Reading, read_event

MAX_LINE_CHARACTERS = 100_000_000


def read_events(path: Path) -> Iterator[Reading]:
    """One reading per line that is not blank. Damage to the file ends it, and keeps what came before."""
    number = 1
    try:
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            while line := file.readline(MAX_LINE_CHARACTERS + 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    yield refusal(path, number, f"the line is over {MAX_LINE_CHARACTERS:,} characters")
                    while line and not line.endswith("\n"):
                        line = file.readline(MAX_LINE_CHARACTERS)
                elif not line.isspace():
                    try:
                        yield read_event(parse(line), str(path), f"line {number}")
                    except InputError as error:
                        yield refusal(path, number, str(error))
                number += 1
    except (OSError, EOFError, zlib.error) as error:
        yield refusal(path, number, f"the file cannot be read from here on: {error}")


def refusal(path: Path, number: int, reason: str) -> Reading:
    where = f"line {number}"
    return Reading(where, None, [Rejection(str(path), where, reason)])


def parse(line: str) -> object:
    try:
        line.encode()
        # Files joined with `cat` keep each one's byte-order mark.
        return json.loads(line.lstrip("\ufeff").rstrip(), parse_int=Number, parse_float=Number, strict=False)
    except UnicodeEncodeError as error:
        raise InputError(f"not UTF-8 at column {error.start + 1}; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"not one JSON object on one line: {error.msg.removesuffix(' at')} at column {error.colno}"
        ) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
