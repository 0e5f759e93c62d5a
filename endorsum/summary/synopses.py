"""One synopsis per article, remembered by text, model and settings."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from endorsum.bart.beams import Search
from endorsum.bart.decoder import Request
from endorsum.bart.model import Source
from endorsum.bart.search import generate
from endorsum.config import SynopsisSettings
from endorsum.english.sentences import sentences
from endorsum.records import Synopsis
from endorsum.summary.length import closest_opening
from endorsum.summary.models import Writer
from endorsum.text import digest, single_spaced

REMEMBERED = 20_000
LEAD_WORDS = 55


class SynopsisWriter:
    """Without a BART, an article's lead stands in."""

    def __init__(self, writer: Writer | None, settings: SynopsisSettings, rows: int | None) -> None:
        self.writer, self.settings, self.rows = writer, settings, rows
        self.recipe = digest(writer and writer.identity, asdict(settings) | {"model": None, "precision": None})
        self.known: OrderedDict[str, str] = OrderedDict()
        self.written = 0

    def __call__(self, articles: Sequence[str], chores: Iterable[object] = ()) -> list[Synopsis]:
        texts = [single_spaced(article) for article in articles]
        keys = [digest(self.recipe, text) for text in texts]
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in self.known}
        self.known.update(zip(missing, self.write(list(missing.values()), chores), strict=True))
        self.written += len(missing)
        synopses = [Synopsis(self.known[key], key) for key in keys]
        for key in keys:
            self.known.move_to_end(key)
        while len(self.known) > REMEMBERED:
            self.known.popitem(last=False)
        return synopses

    def write(self, texts: Sequence[str], chores: Iterable[object]) -> list[str]:
        if self.writer is None:
            return list(map(lead, texts))
        settings, model, tokenizer = self.settings, self.writer.model, self.writer.tokenizer
        room = min(settings.source_tokens, model.encoder.shape.positions) - 2
        longest = min(settings.max_tokens, model.shape.positions)
        # A word is a token or more, so the words past these cannot matter.
        enough = max(room, longest) + 1
        openings = tokenizer.encode([" ".join(text.split(" ", enough)[:enough]) for text in texts])
        # An article no longer than a synopsis is its own: BART would invent text to reach its minimum.
        requests = {
            index: Request(Source(tokenizer.framed(opening.ids[:room])), settings.min_tokens, longest)
            for index, opening in enumerate(openings)
            if len(opening) > longest
        }
        search = Search(settings.beams, settings.no_repeat_ngram, settings.length_penalty)
        outputs = generate(model, list(requests.values()), search, self.rows, chores)
        written = dict(zip(requests, outputs, strict=True))
        return [tokenizer.decode(written[index]) if index in written else text for index, text in enumerate(texts)]


def lead(text: str) -> str:
    return " ".join(closest_opening(sentences(text[: 40 * LEAD_WORDS]), LEAD_WORDS))
