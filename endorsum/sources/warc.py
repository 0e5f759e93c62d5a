"""Reading the pages of WARC files and the texts of WET files."""

import io
import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import BufferedReader, ChunkedDataReader

from endorsum.errors import InputError
from endorsum.sources.pages import MAX_PAGE_BYTES, TOO_LARGE, read_page, read_page_text
from endorsum.sources.pieces import PIECE_BYTES, Piece, warc_member_starts
from endorsum.sources.streams import Bounded, Damage, open_bytes, open_file

MAX_HEADER_BYTES = 2**20
ABOUT_THE_CRAWL = ("warcinfo", "request", "metadata")
HTML_TYPES = ("", "text/html", "application/xhtml+xml")


def read_warc(piece: Piece) -> Iterator[tuple[str, object]]:
    """Where each record is compressed on its own, a damaged one costs only itself."""
    starts, is_reported = None, False
    while True:
        number, fault = 0, None
        for number, where, record in read_until_damage(piece):  # noqa: B007
            if isinstance(record, Damage):
                fault = record
            else:
                yield where, record
        if fault is None:
            return
        starts = member_starts(piece) if starts is None else starts
        # The record that failed is tried again if it has a start, because otherwise that start is the next one's.
        following = starts[bisect_right(starts, piece.start) + max(0, number - 2) :][:1]
        if not (is_reported and number == 1):
            yield where, InputError(f"the record is damaged or cut off: {fault.cause}") if following else fault
        if not following:
            return
        piece, is_reported = replace(piece, start=following[0]), number > 1


def member_starts(piece: Piece) -> list[int]:
    if piece.file.compression != ".gz":
        return []
    with open_file(piece) as file:
        block = file.read_at(min((piece.end or file.size()) - piece.start, 2 * PIECE_BYTES), piece.start)
    return [piece.start + at for at in warc_member_starts(block)]


def read_until_damage(piece: Piece) -> Iterator[tuple[int, str, object]]:
    after = f" after byte {piece.start}" if piece.start else ""
    with open_bytes(piece) as expanded:
        stream = Bounded(expanded, MAX_HEADER_BYTES, f"a record's header is over {MAX_HEADER_BYTES:,} bytes")
        records = ArchiveIterator(stream)
        for number in count(1):
            where = f"record {number}{after}"
            try:
                stream.room = MAX_HEADER_BYTES
                if (record := next_record(records)) is None:
                    # warcio ends without a word on a record that stops inside its header.
                    if records.next_line or (number == 1 and stream.room < MAX_HEADER_BYTES):
                        raise Damage("the record is cut off")
                    return
                url = record.rec_headers.get_header("WARC-Target-URI", "")
                where += f", {url[:300]}" if url else ""
                stream.room = math.inf
                body = read_body(record)
                if record.rec_type not in ABOUT_THE_CRAWL:
                    yield number, where, read_record(record, body, url)
            except Damage as error:
                yield number, where, error
                return
            except InputError as error:
                yield number, where, error


def next_record(records: Iterator[Any]) -> Any:
    try:
        return next(records, None)
    except Damage:
        raise
    except Exception as error:  # warcio has no one error for a broken header
        raise Damage(f"not a WARC record: {' '.join(str(error).split())[:200]}") from None


def read_body(record: Any) -> bytes:
    """Reads the record to its end, and keeps no more than shows it to be too large."""
    if record.length is None:
        raise Damage("the record is cut off, or has no Content-Length")
    body = record.raw_stream.read(MAX_PAGE_BYTES + 1)
    while record.raw_stream.read(2**20):
        pass
    if record.raw_stream.limit > 0 or not record.rec_headers.get_header("Content-Length"):
        raise Damage("the record is cut off")
    return body


def read_record(record: Any, body: bytes, url: str) -> dict[str, object]:
    if record.rec_type not in ("response", "resource", "conversion"):
        raise InputError(f"not a page: a {record.rec_type} record")
    http = record.http_headers
    if http and not http.get_statuscode().startswith("20"):
        kind = "a redirect" if http.get_statuscode().startswith("3") else "an error page"
        raise InputError(f"{kind}: HTTP {http.get_statuscode()}")
    media_type = (http or record.rec_headers).get_header("Content-Type", "").partition(";")[0].strip().lower()
    is_text = record.rec_type == "conversion" and media_type == "text/plain"
    if not is_text and media_type not in HTML_TYPES:
        raise InputError(f"not a page: {media_type[:100]}")
    if record.rec_headers.get_header("WARC-Truncated"):
        raise InputError("the page was cut off by the crawler")
    if len(body) > MAX_PAGE_BYTES:
        raise InputError(TOO_LARGE)
    if is_text:
        return read_page_text(body.decode(errors="replace"), url)
    return read_page(decoded(body, http) if http else body, url)


def decoded(body: bytes, http: Any) -> bytes:
    """In two steps, because warcio would expand a whole chunk at once, however large."""
    if http.get_header("Transfer-Encoding", "").lower() == "chunked":
        body = ChunkedDataReader(io.BytesIO(body)).read()
    encoding = http.get_header("Content-Encoding", "").lower().removeprefix("x-")
    if encoding in ("br", "zstd"):
        raise InputError(f"the page is compressed with {encoding}, which is not read")
    if encoding in ("gzip", "deflate"):
        return BufferedReader(io.BytesIO(body), decomp_type=encoding).read(MAX_PAGE_BYTES + 1)
    return body
