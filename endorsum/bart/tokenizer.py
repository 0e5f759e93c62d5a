"""A model's tokenizer, set up so that text is only ever text."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import tokenizers
from numpy.typing import ArrayLike

from endorsum.bart.hub import TOKENIZER, ModelFiles
from endorsum.bart.packing import end_to_end
from endorsum.errors import ModelError


class Tokenizer:
    def __init__(self, files: ModelFiles) -> None:
        try:
            self.backend = tokenizers.Tokenizer.from_file(str(files.path(TOKENIZER)))
        except Exception as error:  # the library raises nothing narrower
            raise ModelError(f"model {files.name}: cannot load {TOKENIZER}: {error}") from None
        self.backend.no_padding()
        self.backend.no_truncation()
        self.backend.encode_special_tokens = True  # a literal <mask> or </s> is no control token
        self.frame = self.backend.encode("").ids

    def encode(self, texts: Sequence[str]) -> list[tokenizers.Encoding]:
        """Tokens of each text, without the control tokens that `framed` adds."""
        return self.backend.encode_batch(list(texts), add_special_tokens=False)

    def encode_inside(self, texts: Sequence[str], starts: ArrayLike) -> tuple[list[list[int]], np.ndarray]:
        """Tokens of each text as it reads in the middle of a paragraph, and the spans of them all: [tokens, 2].

        Spans count characters of a whole in which the texts begin at `starts`.
        """
        encodings = self.encode([f" {text}" for text in texts])
        tokens = [encoding.ids for encoding in encodings]
        spans = end_to_end(chain.from_iterable(encoding.offsets for encoding in encodings)).reshape(-1, 2)
        return tokens, (spans - 1).clip(0) + np.repeat(np.asarray(starts, int), list(map(len, tokens)))[:, None]

    def framed(self, tokens: Sequence[int]) -> list[int]:
        return [*self.frame[:1], *tokens, *self.frame[1:]]

    def decode(self, tokens: Sequence[int]) -> str:
        return " ".join(self.backend.decode(list(tokens), skip_special_tokens=True).split())
