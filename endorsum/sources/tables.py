"""Reading the rows of CSV and Parquet files."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import TextIO

import pyarrow as pa
import pyarrow.parquet as pq

from endorsum.errors import InputError
from endorsum.sources import streams
from endorsum.sources.columns import USUAL_NAMES, Columns, names_of, no_text_column, plain
from endorsum.sources.fields import NO_VALUE
from endorsum.sources.pieces import Piece
from endorsum.sources.streams import Damage, check_utf8, most_bytes, open_file, open_text, read_whole

SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 50
MAX_CELL_CHARACTERS = 10_000_000
MAX_PACKED_PARQUET_BYTES = 2**30
ROWS_AT_ONCE, BYTES_AT_ONCE = 64, 2**28


def read_csv(piece: Piece, columns: Columns) -> Iterator[tuple[str, object]]:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    with open_text(piece, newline="") as file:
        lines = whole_lines(file)
        above, separator, header = find_header(lines, columns)
        rows = Rows(lines, separator, above)
        while True:
            where = f"line {rows.lines_done + 1}"
            try:
                if (row := rows.take()) is None:
                    return
                if any(map(str.strip, row)) and row != header:
                    yield where, row_as_record(header, row)
            except InputError as error:
                yield where, error
                if isinstance(error, Damage):
                    return


class Rows:
    def __init__(self, lines: Iterator[str], separator: str, lines_done: int) -> None:
        self.lines, self.separator, self.lines_done = lines, separator, lines_done
        self.taken, self.put_back = list[str](), deque[str]()

    def next_line(self) -> str:
        self.taken.append(self.put_back.popleft() if self.put_back else next(self.lines))
        return self.taken[-1]

    def take(self) -> list[str] | None:
        is_tabs = self.separator == "\t"
        rows = csv.reader(
            iter(self.next_line, None), delimiter=self.separator, strict=True, skipinitialspace=not is_tabs
        )
        try:
            return next(rows, None)
        except csv.Error as error:
            if not is_tabs:
                last = self.lines_done + len(self.taken)
                raise InputError(f"not CSV up to line {last}: {error}; check its quotation marks") from None
            # Tab-separated files are mostly written without quoting, so the quotation mark was text.
            self.put_back.extendleft(reversed(self.taken[1:]))
            del self.taken[1:]
            return self.taken[0].rstrip("\r\n").split("\t")
        finally:
            self.lines_done += len(self.taken)
            self.taken.clear()


def whole_lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(streams.MAX_RECORD_CHARACTERS + 1):
        if len(line) > streams.MAX_RECORD_CHARACTERS:
            raise Damage(f"the line is over {streams.MAX_RECORD_CHARACTERS:,} characters")
        yield line


def find_header(lines: Iterator[str], columns: Columns) -> tuple[int, str, list[str]]:
    """The first line that names a text column: its number, the separator that shows it, and its cells."""
    wanted, hint = set(names_of("text", columns)), ""
    for number, line in zip(range(1, LINES_ABOVE_HEADER + 1), lines, strict=False):
        hint = "; save the file as UTF-8" if "\0" in line else hint
        for separator in SEPARATORS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                if not wanted.isdisjoint(map(plain, cells)):
                    return number, separator if len(cells) > 1 else "\t", cells  # in a lone column, a comma is text
    raise InputError(f"no header row{hint or f' with a text: {no_text_column(columns)}'}")


def row_as_record(header: list[str], row: list[str]) -> dict[str, str]:
    if any(map(str.strip, row[len(header) :])):
        raise InputError(
            f"the row has {len(row)} cells and the header {len(header)}; quote cells that hold a separator"
        )
    record: dict[str, str] = {}
    for name, cell in zip(header, row + [""] * len(header), strict=False):
        value = check_utf8(cell).replace("\r\n", "\n").strip()
        record[name] = record.get(name) or ("" if value[:5].lower() in NO_VALUE else value)
    return record


def read_parquet(piece: Piece, columns: Columns) -> Iterator[tuple[str, object]]:
    numbers = count(1)
    wanted = {name.partition(".")[0] for field in USUAL_NAMES for name in names_of(field, columns)} | {"articles"}
    wanted |= set(map(plain, columns.values()))
    with open_file(piece) as stream:
        room = most_bytes(stream.size())
        try:
            source = io.BytesIO(read_whole(piece, MAX_PACKED_PARQUET_BYTES)) if piece.file.compression else stream
            file = pq.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
            sizes = [file.metadata.row_group(group).total_byte_size for group in range(file.metadata.num_row_groups)]
            excess = Damage(f"it expands to over {room:,} bytes")
            if sum(sizes) > room:
                raise excess
            names = [name for name in file.schema_arrow.names if plain(name) in wanted]
            rows = min(ROWS_AT_ONCE, BYTES_AT_ONCE // max([1, *sizes]) + 1)  # each row may be as large as its group
            for batch in file.iter_batches(rows, columns=names, use_threads=False):
                if (room := room - batch.nbytes) < 0:  # a dictionary repeats its values at no cost to the file
                    raise excess
                for row in rows_of(batch):
                    yield f"row {next(numbers)}", row
        except Exception as error:  # Arrow has no one error for a damaged file
            yield f"row {next(numbers)}", error if isinstance(error, Damage) else Damage(error)


def rows_of(batch: pa.RecordBatch) -> list[object]:
    try:
        return batch.to_pylist()
    except Exception as error:  # nor for a value that Python cannot hold
        if len(batch) == 1:
            return [InputError(f"the row cannot be read: {error!r}")]
        return [row for place in range(len(batch)) for row in rows_of(batch.slice(place, 1))]
