"""Reading JSON Lines and JSON, one record at a time."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from endorsum.errors import InputError
from endorsum.sources import streams
from endorsum.sources.fields import Number
from endorsum.sources.pieces import Piece
from endorsum.sources.streams import Damage, check_utf8, open_text, read_lines

DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number, strict=False)
TOO_DEEP = "the JSON is nested too deeply"
# Between the records of a list, or of several lists or objects in a row.
BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")
READ_CHARACTERS = 4096
# Every value costs some 50 bytes, however short. The longest record of news has a quarter of these.
MAX_COMMAS = 3_000_000


def read_json_lines(piece: Piece) -> Iterator[tuple[str, object]]:
    return read_lines(piece, parse_line)


def check_commas(text: str, start: int = 0) -> None:
    if len(text) - start > MAX_COMMAS and text.count(",", start) > MAX_COMMAS:
        raise InputError(f"the record has over {MAX_COMMAS:,} commas")


def parse_line(line: str, _: int) -> object:
    check_commas(line)
    try:
        return DECODER.decode(line.lstrip("\ufeff").rstrip())  # files joined with `cat` keep each byte-order mark
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise InputError(f"not one JSON object on one line: {cause}") from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def read_json(piece: Piece) -> Iterator[tuple[str, object]]:
    """A list of records, one record, or one after another, as in JSON Lines."""
    number, window = 1, None
    try:
        with open_text(piece) as file:
            window = Window(file)
            while window.find_record():
                where = f"line {window.line}, record {number}"
                try:
                    yield where, window.take_record()
                except InputError as error:
                    yield where, error if window.skip_record() else Damage(error)
                number += 1
            if window.damage:
                raise window.damage
    except Damage as error:
        yield f"line {window.line if window else 1}", error


class Window:
    """The part of a text that is being decoded. What lies before `at` is done."""

    def __init__(self, file: TextIO) -> None:
        self.file, self.text, self.at, self.line, self.indent = file, "", 0, 1, ""
        self.damage: Damage | None = None

    def extend(self) -> bool:
        """Doubles what is left, so that decoding a long record again and again stays linear."""
        parts = [self.text[self.at :]]
        try:
            for _ in range(len(parts[0]) // READ_CHARACTERS + 16):
                parts.append("" if self.damage else self.file.read(READ_CHARACTERS))
        except Damage as error:
            self.damage = error
        self.text, self.at = "".join(parts), 0
        return any(parts[1:])

    def move_to(self, place: int) -> None:
        self.line += self.text.count("\n", self.at, place)
        self.at = place

    def find_record(self) -> bool:
        while True:
            gap = BETWEEN_RECORDS.match(self.text, self.at)
            assert gap
            if "\n" in gap[0]:
                self.indent = gap[0].rpartition("\n")[2]
            self.move_to(gap.end())
            if self.at < len(self.text):
                return True
            if not self.extend():
                return False

    def take_record(self) -> object:
        while True:
            try:
                record, end = DECODER.raw_decode(self.text, self.at)
            except RecursionError:
                raise InputError(TOO_DEEP) from None
            except json.JSONDecodeError as error:
                line = self.line + self.text.count("\n", self.at, error.pos)
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self.text) - 16
                if is_cut and len(self.text) - self.at > streams.MAX_RECORD_CHARACTERS:
                    raise InputError(f"the record is over {streams.MAX_RECORD_CHARACTERS:,} characters") from None
                if is_cut:
                    check_commas(self.text, self.at)
                if not (is_cut and self.extend()):
                    raise InputError(f"not JSON: {error.msg.removesuffix(' at')} at line {line}") from None
            else:
                text = self.text[self.at : end]
                self.move_to(end)
                try:
                    return check_utf8(text) and record
                except InputError as error:
                    return error

    def skip_record(self) -> bool:
        """On to the next line that starts an object as this one did. False if there is none."""
        start = f"\n{self.indent}{{" if self.text.startswith("{", self.at) else "\n"  # a comment costs only its line
        while (found := self.text.find(start, self.at)) < 0:
            self.move_to(max(self.at, len(self.text) - len(start)))
            if not self.extend():
                self.move_to(len(self.text))
                return False
        self.move_to(found)
        return True
