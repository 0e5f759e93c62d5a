"""Reading a piece of a file, whatever its format."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from endorsum.errors import InputError
from endorsum.sources.columns import Columns, plain
from endorsum.sources.json_records import read_json, read_json_lines
from endorsum.sources.pieces import Piece
from endorsum.sources.readings import Reading, RecordReader
from endorsum.sources.rules import NO_RULES, Rules
from endorsum.sources.streams import Damage
from endorsum.sources.tables import read_csv, read_parquet
from endorsum.sources.texts import read_multi_news, read_text_file

HAVE_COLUMNS = (None, "jsonl", "json", "csv", "parquet")
MAX_UNREADABLE_IN_A_ROW = 10_000


def read_piece(piece: Piece, rules: Rules = NO_RULES) -> Iterator[Reading]:
    rules = rules if piece.file.format in HAVE_COLUMNS else replace(rules, columns={})
    unreadable = 0
    for where, record in unwrapped(read_records(piece, rules.columns)):
        unreadable = 0 if isinstance(record, Mapping) else unreadable + 1
        is_hopeless = unreadable > MAX_UNREADABLE_IN_A_ROW and piece.file.format != "warc"  # most pages are refused
        if is_hopeless:
            record = Damage(f"the {MAX_UNREADABLE_IN_A_ROW:,} records before this one are all unreadable")
        yield RecordReader(str(piece.file.path), where, rules).read(record)
        if is_hopeless:
            return


def unwrapped(records: Iterator[tuple[str, object]]) -> Iterator[tuple[str, object]]:
    """A page of search results, as news APIs give them, has a list of articles too, but is no event."""
    for where, record in records:
        if isinstance(record, Mapping) and isinstance(record.get("articles"), list) and is_results_page(record):
            yield from ((f"{where}, article {number}", each) for number, each in enumerate(record["articles"], 1))
        else:
            yield where, record


def is_results_page(record: Mapping[str, object]) -> bool:
    names = set(map(plain, record))
    return names.isdisjoint(("id", "eventid")) and any(name.startswith("total") for name in names)


def read_records(piece: Piece, columns: Columns) -> Iterator[tuple[str, object]]:
    """The place of each record, and its value or its fault."""
    try:
        match piece.file.format:
            case "json":
                yield from read_json(piece)
            case "csv":
                yield from read_csv(piece, columns)
            case "parquet":
                yield from read_parquet(piece, columns)
            case "text":
                yield from read_text_file(piece)
            case "multi-news":
                yield from read_multi_news(piece)
            case "html":
                from endorsum.sources.pages import read_html_file  # the extractor takes a second to import

                yield from read_html_file(piece)
            case "warc":
                from endorsum.sources.warc import read_warc

                yield from read_warc(piece)
            case _:
                yield from read_json_lines(piece)
    except InputError as error:
        yield "", error
