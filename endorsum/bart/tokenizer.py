"""A model's tokenizer, set up so that text is only ever text."""

from collections.abc import Sequence

import tokenizers

from endorsum.bart.hub import TOKENIZER, ModelFiles
from endorsum.errors import ModelError


class Tokenizer:
    def __init__(self, files: ModelFiles) -> None:
        try:
            self.backend = tokenizers.Tokenizer.from_file(str(files.folder / TOKENIZER))
        except Exception as error:  # the library raises nothing narrower
            raise ModelError(f"model {files.name}: cannot load {TOKENIZER}: {error}") from None
        self.backend.no_padding()
        self.backend.no_truncation()
        self.backend.encode_special_tokens = True  # a literal <mask> or </s> is no control token
        self.frame = self.backend.encode("").ids

    def encode(self, texts: Sequence[str]) -> list[tokenizers.Encoding]:
        """Tokens of each text, without the control tokens that `framed` adds."""
        return self.backend.encode_batch(list(texts), add_special_tokens=False)

    def encode_inside(self, texts: Sequence[str]) -> list[tuple[list[int], list[tuple[int, int]]]]:
        """Tokens and their character spans, as each text reads in the middle of a paragraph."""
        return [
            (encoding.ids, [(max(start - 1, 0), max(end - 1, 0)) for start, end in encoding.offsets])
            for encoding in self.encode([f" {text}" for text in texts])
        ]

    def framed(self, tokens: Sequence[int]) -> list[int]:
        return [*self.frame[:1], *tokens, *self.frame[1:]]

    def decode(self, tokens: Sequence[int]) -> str:
        return " ".join(self.backend.decode(list(tokens), skip_special_tokens=True).split())
