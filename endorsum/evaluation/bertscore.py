"""BERTScore from the soft aligner, whose cosines are bert-score's, and which cuts no text short."""

from collections.abc import Sequence

from endorsum.endorsement.align import Aligner, Pairing
from endorsum.endorsement.tokens import tokenize

# The F1 that bert-score publishes for unrelated English sentences, in roberta-large's layer 17.
BASELINE = 0.83122575


def bert_score(aligner: Aligner, summary: str, references: Sequence[str], baseline: float = BASELINE) -> float:
    """F1 against the closest reference, rescaled so that unrelated text scores 0 and equal text 100."""
    own, *theirs = tokenize(aligner.tokenizer, [summary, *references])
    if not len(own.offsets):
        return 0.0
    precisions, *recalls = aligner.scores([Pairing([own], theirs), *(Pairing([each], [own]) for each in theirs)])
    pairs = zip(precisions.mean(0).tolist(), (each.mean().item() for each in recalls), strict=True)
    best = max(2 * precision * recall / (precision + recall) for precision, recall in pairs)
    return 100 * (best - baseline) / (1 - baseline)
