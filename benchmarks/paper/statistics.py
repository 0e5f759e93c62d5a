"""How much is endorsed, as in the paper's Table 1, and BERTScore."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import mean

import numpy as np
import torch

from endorsum import Event, Summary
from endorsum.bart.tokenizer import Tokenizer
from endorsum.configs import load_settings
from endorsum.endorsement.tokens import tokenize
from endorsum.evaluation.bertscore import bert_score
from endorsum.evaluation.rouge import first_words
from endorsum.summary.models import load_aligner
from endorsum.text import word_count


def endorsement(events: Sequence[Event], summaries: Sequence[Summary], tokenizer: Tokenizer) -> tuple[float, ...]:
    """In the order of `published.ENDORSEMENT`."""
    votes, lengths, pairs = [], [], 0
    for event, summary in zip(events, summaries, strict=True):
        texts = {article.id: article.text for article in event.articles}
        pairs += len(summary.endorsements) * len(summary.synopses)
        for each in summary.endorsements:
            starts, ends = tokenize(tokenizer, [texts[each.article_id]])[0].offsets.T
            inside = [(starts >= segment.start) & (ends <= segment.end) for segment in each.segments]
            votes.append(sum(inside, np.zeros(len(starts))))
            lengths += [tokens.sum() for tokens in inside]
    counts = np.concatenate(votes)
    words = mean(word_count(text) for summary in summaries for text in summary.synopses.values())
    return words, len(lengths) / pairs, np.mean(lengths), 100 * np.mean(counts >= 1), 100 * np.mean(counts >= 2)


def bert_scores(runs: Mapping[str, Sequence[str]], references: Sequence[Sequence[str]], words: int) -> dict[str, float]:
    """Each run's mean, and that of each reference against the others."""
    aligner = load_aligner(load_settings("paper", {"gpu_precision": "fp32"}))
    encode = aligner.encoder.forward
    once = lru_cache(64)(lambda window: encode([window]))  # an event's references serve every run
    aligner.encoder.forward = lambda windows: torch.cat(list(map(once, windows)))
    scores = {name: [] for name in [*runs, "a reference"]}
    for number, uncut in enumerate(references):
        own = [first_words(text, words) for text in uncut]
        for name, summaries in runs.items():
            scores[name].append(bert_score(aligner, first_words(summaries[number], words), own))
        scores["a reference"] += [bert_score(aligner, text, own[:at] + own[at + 1 :]) for at, text in enumerate(own)]
    return {name: mean(each) for name, each in scores.items()}
