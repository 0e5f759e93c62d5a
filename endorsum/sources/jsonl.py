"""Reading JSON Lines, one line at a time."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path

from endorsum.errors import InputError
from endorsum.events.trust import NO_TRUST, Trust
from endorsum.records import Rejection
from endorsum.sources.fields import Number
from endorsum.sources.grouped import Reading, read_event

MAX_LINE_CHARACTERS = 100_000_000


def read_events(path: Path, trust: Trust = NO_TRUST) -> Iterator[Reading]:
    for where, record in read_records(path):
        if isinstance(record, InputError):
            yield Reading(where, None, [Rejection(str(path), where, str(record))])
        else:
            yield read_event(record, str(path), where, trust)


def read_records(path: Path) -> Iterator[tuple[str, object]]:
    """The place of each line that is not blank, and its value or its fault.

    Damage to the file ends it, and keeps what came before.
    """
    number = 1
    try:
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            while line := file.readline(MAX_LINE_CHARACTERS + 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    yield f"line {number}", InputError(f"the line is over {MAX_LINE_CHARACTERS:,} characters")
                    while line and not line.endswith("\n"):
                        line = file.readline(MAX_LINE_CHARACTERS)
                elif not line.isspace():
                    yield f"line {number}", parse(line)
                number += 1
    except (OSError, EOFError, zlib.error) as error:
        yield f"line {number}", InputError(f"the file cannot be read from here on: {error}")


def parse(line: str) -> object:
    try:
        line.encode()
        # Files joined with `cat` keep each one's byte-order mark.
        return json.loads(line.lstrip("\ufeff").rstrip(), parse_int=Number, parse_float=Number, strict=False)
    except UnicodeEncodeError as error:
        return InputError(f"not UTF-8 at column {error.start + 1}; save the file as UTF-8")
    except json.JSONDecodeError as error:
        return InputError(f"not one JSON object on one line: {error.msg.removesuffix(' at')} at column {error.colno}")
    except RecursionError:
        return InputError("the JSON is nested too deeply")
