"""The whole method as a user could assemble it: CTranslate2 int8 and bert-score, at the paper's settings.

The peer is given every advantage: no Ray, no companion heads, each text embedded only once, and our own
code for whatever the two libraries do not do.
"""

import torch
from bert_score.utils import bert_encode, get_model
from transformers.utils import logging

from benchmarks import engines
from benchmarks.data import PAPER, paper_requests
from endorsum.bart.decoder import Request
from endorsum.bart.hub import find_model
from endorsum.bart.layers import Shape
from endorsum.bart.model import Source
from endorsum.bart.tokenizer import Tokenizer
from endorsum.endorsement.align import SoftAligner
from endorsum.endorsement.dossier import Dossier
from endorsum.endorsement.ledes import Ledes
from endorsum.endorsement.select import pseudo_document
from endorsum.endorsement.tokens import tokenize
from endorsum.endorsement.votes import Ballot, endorse
from endorsum.events.copies import originals
from endorsum.records import Synopsis
from endorsum.sources.readings import read_event
from endorsum.summary.abstractor import length_bounds


class BertScoreEncoder:
    shape = Shape(vocabulary=50265, positions=512, layers=17, width=1024, heads=16, hidden=4096)
    tokens_per_pass = 2048
    device = torch.device("cpu")

    def __init__(self) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.model = get_model(str(find_model(PAPER.alignment.model).folder), PAPER.alignment.layer)

    def __call__(self, windows: list[tuple[int, ...]]) -> torch.Tensor:
        pad = self.model.config.pad_token_id
        tokens = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, windows)), True, pad)
        return bert_encode(self.model, tokens, (tokens != pad).long())[tokens != pad]


class PeerStack:
    def __init__(self, options: dict[str, object]) -> None:
        self.bart, self.tokenizer = engines.ctranslate2(**options), Tokenizer(find_model(engines.MODEL))
        torch.set_num_threads(engines.CORES)  # CTranslate2 leaves this thread with one replica's share
        self.aligner = SoftAligner(BertScoreEncoder(), Tokenizer(find_model(PAPER.alignment.model)), PAPER.alignment)

    def summarize(self, records: list[dict], words: int) -> list[str]:
        bart, tokenizer, aligner = self.bart, self.tokenizer, self.aligner
        events = [originals(read_event(record, "", "").event) for record in records]
        written = iter(bart(paper_requests(tokenizer, [article.text for articles in events for article in articles])))
        ballots = [
            Ballot(
                articles,
                tokenize(aligner.tokenizer, [article.text for article in articles]),
                {article.id: Synopsis(tokenizer.decode(next(written)), "") for article in articles},
            )
            for articles in events
        ]
        documents = [
            pseudo_document(Ledes(Dossier(each)), tokenizer, PAPER.pseudo_document, words)
            for each in endorse(ballots, aligner, PAPER)
        ]
        sources = [
            Source(tokenizer.framed([token for passage in each for token in passage.tokens])) for each in documents
        ]
        requests = [
            Request(source, *length_bounds(each, words)) for source, each in zip(sources, documents, strict=True)
        ]
        return [tokenizer.decode(output) for output in bart(requests)]
