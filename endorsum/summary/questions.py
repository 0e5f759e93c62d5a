"""Putting the questions of many events to the models together.

Work on one event is a generator. It yields a question whenever its next step depends on a model, and is sent
the answer. So each event's logic reads straight down, and the models still get batches.
"""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from endorsum.endorsement.align import Aligner, Pairing
from endorsum.endorsement.tokens import tokenize
from endorsum.summary.check import Check, Inference
from endorsum.text import FUNCTION_WORDS


@dataclass(frozen=True)
class Echo:
    """Asks what share of the content of `sentence` the aligner finds in `earlier`."""

    earlier: str
    sentence: str


Question = Inference | Echo
Result = TypeVar("Result")
Asking = Generator[Question, Any, Result]


class Judge:
    def __init__(self, check: Check, aligner: Aligner) -> None:
        self.check = check
        self.aligner = aligner

    def finish(self, tasks: Iterable[Asking[Result]]) -> list[Result]:
        """Run the tasks in step, and return their results. No question is put twice."""
        running = dict(enumerate(tasks))
        results: dict[int, Result] = {}
        answers: dict[Question | None, Any] = {None: None}
        waiting: dict[int, Question | None] = dict.fromkeys(running)
        while waiting:
            for number, question in list(waiting.items()):
                try:
                    while question in answers:
                        question = running[number].send(answers[question])
                    waiting[number] = question
                except StopIteration as end:
                    results[number] = end.value
                    del waiting[number]
            answers |= self.answer(list(dict.fromkeys(filter(None, waiting.values()))))
        return [results[number] for number in running]

    def answer(self, questions: Sequence[Question]) -> dict[Any, Any]:
        # The aligner is far cheaper, so its questions go first, and the check's batch fills up meanwhile.
        echoes = [each for each in questions if isinstance(each, Echo)]
        if echoes:
            return dict(zip(echoes, self.echoed_shares(echoes), strict=True))
        inferences = [each for each in questions if isinstance(each, Inference)]
        return dict(zip(inferences, self.check(inferences), strict=True)) if inferences else {}

    def echoed_shares(self, echoes: Sequence[Echo]) -> list[float]:
        earlier = tokenize(self.aligner.tokenizer, [each.earlier for each in echoes])
        sentences = tokenize(self.aligner.tokenizer, [each.sentence for each in echoes])
        pairings = [Pairing([sentence], [said]) for sentence, said in zip(sentences, earlier, strict=True)]
        shares = []
        for sentence, scores in zip(sentences, self.aligner.scores(pairings), strict=True):
            tokens = [sentence.text[start:end].strip().lower() for start, end in sentence.offsets.tolist()]
            is_found = (scores[:, 0] >= self.aligner.delta).tolist()
            content = [found for token, found in zip(tokens, is_found, strict=True) if is_content(token)]
            shares.append(sum(content) / max(1, len(content)))
        return shares


def is_content(token: str) -> bool:
    return token.isalnum() and token not in FUNCTION_WORDS
