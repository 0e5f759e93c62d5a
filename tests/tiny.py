"""Tiny random models in the Hub's layout, made with transformers, and the sample events."""

import json
from datetime import UTC, datetime
from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import (
    AutoModel,
    BartConfig,
    BartForConditionalGeneration,
    BertConfig,
    RobertaConfig,
    RobertaForSequenceClassification,
)

from endorsum.bart.decoder import Request
from endorsum.bart.model import Source
from endorsum.endorsement.dossier import Dossier
from endorsum.records import Article, Story
from endorsum.sources.readings import read_event
from endorsum.summary.check import word_check
from endorsum.summary.questions import Echo

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples" / "events.jsonl"
EVENTS = [json.loads(line) for line in EXAMPLES.read_text().splitlines()]
TEXTS = [article["text"] for event in EVENTS for article in event["articles"]]
STORIES = [Story(read_event(event, "", "").event) for event in EVENTS]
VOCABULARY = 1000
LAMBDAS = (0.5, 0.2, 0.3)
CPU = torch.device("cpu")


def save_tokenizer(folder):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=VOCABULARY,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(TEXTS, trainer)
    tokenizer.add_special_tokens(["<mask>"])  # outside the model's vocabulary, as in bart-large-cnn
    tokenizer.save(str(folder / "tokenizer.json"))


def randomize(model):
    """transformers starts biases at 0 and norms at 1, which would hide a mix-up among them."""
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.dim() == 1:
                parameter += 0.1 * torch.randn_like(parameter)
    return model.eval()


def random_bart(seed, vocabulary=VOCABULARY, end_bias=3.0, init_std=0.3):
    torch.manual_seed(seed)
    config = BartConfig(
        vocab_size=vocabulary,
        d_model=32,
        encoder_layers=2,
        decoder_layers=2,
        encoder_attention_heads=2,
        decoder_attention_heads=4,
        encoder_ffn_dim=48,
        decoder_ffn_dim=64,
        max_position_embeddings=512,
        init_std=init_std,
    )
    model = randomize(BartForConditionalGeneration(config))
    model.final_logits_bias[0, config.eos_token_id] = end_bias  # so that outputs end at many lengths
    return model


def encoder_config(kind, **more):
    return {"bert": BertConfig, "roberta": RobertaConfig}[kind](
        vocab_size=VOCABULARY,
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=4,
        intermediate_size=48,
        max_position_embeddings=130,
        initializer_range=0.1,
        **more,
    )


def random_encoder(kind):
    torch.manual_seed(0)
    return randomize(AutoModel.from_config(encoder_config(kind)))


def random_check(labels=("neutral", "ENTAILMENT", "contradiction")):
    torch.manual_seed(0)
    return randomize(RobertaForSequenceClassification(encoder_config("roberta", id2label=dict(enumerate(labels)))))


def save(model, folder):
    model.save_pretrained(folder)
    save_tokenizer(folder)
    return str(folder)


def random_tokens(rng, vocabulary, longest=40):
    return [0, *(rng.randrange(4, vocabulary) for _ in range(rng.randint(1, longest))), 2]


def random_requests(rng, count, vocabulary=VOCABULARY, voted=False):
    requests = []
    for _ in range(count):
        tokens = random_tokens(rng, vocabulary, longest=rng.choice([20, 300]))
        source = Source(tokens, [rng.randint(0, 3) for _ in tokens], LAMBDAS) if voted else Source(tokens)
        shortest = rng.randint(0, 12)
        requests.append(Request(source, shortest, shortest + rng.randint(4, 25)))
    return requests


def transformers_output(model, request, search):
    return transformers_outputs(model, request, search, count=1)[0]


def transformers_outputs(model, request, search, count):
    options = {"length_penalty": search.length_penalty, "early_stopping": True} if search.beams > 1 else {}
    return model.generate(
        torch.tensor([request.source.tokens]),
        num_beams=search.beams,
        no_repeat_ngram_size=search.no_repeat_ngram,
        min_length=request.min_length,
        max_length=request.max_length,
        forced_bos_token_id=0,
        forced_eos_token_id=2,
        num_return_sequences=count,
        **options,
    ).tolist()


def dossier(*texts):
    """Of articles a day apart, with nothing endorsed."""
    articles = [Article(text, str(day), time=datetime(2026, 3, day, tzinfo=UTC)) for day, text in enumerate(texts, 1)]
    return Dossier.of(articles)


def finish(task, check=word_check, echo=0.0):
    """Answers a task's questions with no model."""
    try:
        question = next(task)
        while True:
            question = task.send(echo if isinstance(question, Echo) else check([question])[0])
    except StopIteration as end:
        return end.value
