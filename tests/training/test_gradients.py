import copy
import itertools
import random

import pytest
import torch
from transformers import BartForConditionalGeneration

from endorsum.bart.hub import find_model
from endorsum.bart.model import Source
from endorsum.bart.weights import load_bart
from endorsum.training.gradients import SOURCE_TOKENS, TARGET_TOKENS, Gradients, filler
from endorsum.training.loss import Batch, Example, token_loss
from endorsum.training.optimizers import set_dropout
from tests import tiny


def random_examples(seed, voted=True):
    rng = random.Random(seed)
    requests = tiny.random_requests(rng, 4, voted=voted)
    return [Example(request.source, [2, *tiny.random_tokens(rng, tiny.VOCABULARY)]) for request in requests]


@pytest.fixture
def model(tiny_bart):
    model = load_bart(find_model(tiny_bart))
    model.separate_projections(tiny.LAMBDAS)
    return model


def test_loss_and_gradients_equal_transformers_on_a_padded_batch(tiny_bart):
    def padded(rows, value):
        return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, value)

    ours, theirs = load_bart(find_model(tiny_bart)), BartForConditionalGeneration.from_pretrained(tiny_bart)
    examples = random_examples(0, voted=False)
    tokens = padded([example.source.tokens for example in examples], 1)
    expected = theirs(tokens, tokens != 1, labels=padded([example.target[1:] for example in examples], -100)).loss
    expected.backward()
    torch.testing.assert_close(Gradients(ours, label_smoothing=0)(examples), expected)
    first = theirs.model.encoder.layers[0].fc1.weight.grad
    torch.testing.assert_close(ours.encoder.layers[0].up.weight.grad, first, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_the_filler_rounds_up_the_sizes_and_leaves_the_loss(model, seed):
    examples = random_examples(seed)
    filled = Batch(model, [*examples, filler(examples)])
    assert len(filled.sources.tokens) % SOURCE_TOKENS == len(filled.labels) % TARGET_TOKENS == 0
    torch.testing.assert_close(token_loss(model, filled, 0.1), token_loss(model, Batch(model, examples), 0.1))


def test_each_level_has_its_own_gradient_and_unendorsed_tokens_add_nothing(model):
    def gradients(votes):
        model.zero_grad()
        Gradients(model, 0.1)([Example(Source([0, 5, 6, 7, 2], votes, tiny.LAMBDAS), [2, 0, 8, 9, 2])])
        return model.layers[-1].cross_out.weight.grad.chunk(3, dim=1)

    def same(first, second):
        return torch.allclose(first, second, atol=1e-6)

    levels = gradients([0, 0, 1, 2, 0])
    assert all(level.any() for level in levels)
    assert not any(same(*pair) for pair in itertools.combinations(levels, 2))
    assert same(*gradients([0, 2, 2, 2, 0])[::2])

    def values_of_tokens(_, inputs, pairs):
        pairs.retain_grad()
        seen.append(pairs)

    seen = []
    model.scale_projections([0, 1, 1])
    model.layers[-1].cross_kv.register_forward_hook(values_of_tokens)
    gradients([0, 0, 1, 2, 0])
    assert seen[0].grad.chunk(2, dim=1)[1].any(1).tolist() == [True, False, True, True, True]


def test_dropout_acts_only_in_training(model):
    batch = Batch(model, random_examples(0))
    plain = token_loss(model, batch, 0.1)
    set_dropout(model, 0.1)
    assert token_loss(model, batch, 0.1) != plain
    assert token_loss(model.eval(), batch, 0.1) == plain


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_replayed_gradients_stay_near_the_cpus(model):
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.weight.data /= 3  # the tiny model's sharp attention would magnify bf16's rounding
    models = model, copy.deepcopy(model).cuda(), copy.deepcopy(model).cuda()
    passes = [Gradients(each, 0.1, bf16=each is not model) for each in models]
    for seed in range(30):
        examples = random_examples(seed)
        assert passes[1](examples).item() == pytest.approx(passes[0](examples).item(), rel=0.01)
        passes[2].run(Batch(models[2], [*examples, filler(examples)]))
        exact, replayed, eager = (torch.cat([p.grad.flatten().cpu() for p in each.parameters()]) for each in models)
        assert torch.cosine_similarity(replayed, exact, dim=0) > 0.99
        assert (replayed - eager).norm() < 0.01 * eager.norm()
        for each in passes:
            each.zero()
    assert len(passes[1].graphs) < 15
