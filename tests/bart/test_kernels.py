"""Each kernel against plain PyTorch. Triton's run on the GPU if there is one, and through its interpreter if not."""

import random

import pytest
import torch

from endorsum.bart import beams
from endorsum.bart.cpu import attention as cpu_attention
from endorsum.bart.cpu import ranking as cpu_ranking
from endorsum.bart.decoder import Decoder, Request, Room
from endorsum.bart.layers import ResidualNorm
from endorsum.bart.search import generate_beams
from tests import tiny

pytest.importorskip("triton")

from endorsum.bart.gpu import attention, layers, ranking
from endorsum.bart.gpu.decoder import batch_size

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
KINDS = [torch.float32, *[torch.bfloat16] * (DEVICE.type == "cuda")]  # the interpreter has no bf16
kinds = pytest.mark.parametrize("kind", KINDS, ids=str)
backends = pytest.mark.parametrize(
    ("kernels", "device", "kind"),
    [pytest.param(attention, DEVICE, kind, id=f"triton {kind}") for kind in KINDS]
    + [pytest.param(cpu_attention, tiny.CPU, kind, id=f"numba {kind}") for kind in (torch.float32, torch.half)],
)


def noise(*shape, kind, device=DEVICE):
    return torch.randn(shape).to(device, kind)


def stored(kernels, pairs, lengths):
    """The first columns of each slot, in any order, in a cache whose other cells are NaN."""
    _, slots, heads, *room = pairs.shape
    cache = pairs.new_full((2, slots, heads, *(size + -size % kernels.GRAIN for size in room)), torch.nan)
    places = [(slot, column) for slot, length in lengths.items() for column in range(length)]
    owners, columns = torch.tensor(random.Random(0).sample(places, len(places)), device=pairs.device).T.contiguous()
    rows = torch.cat([pairs, pairs])[:, owners, :, columns][:, 2:]  # with gaps, as a layer hands them over
    kernels.store(rows, cache, owners, columns)
    return cache


def plain_attention(queries, pairs, masks=(1,)):
    """queries [beams, heads, dim], pairs [2, heads, columns, dim] -> [beams, levels * width]."""
    keys, values = pairs.double()
    weights = (torch.einsum("bhd,hcd->bhc", queries.double(), keys) / queries.shape[2] ** 0.5).softmax(2)
    return torch.cat([torch.einsum("bhc,hcd->bhd", weights * mask, values).flatten(1) for mask in masks], 1)


def assert_near(actual, expected):
    tolerance = 1e-4 if actual.dtype == torch.float32 else 3e-2
    torch.testing.assert_close(actual.double(), expected.double(), atol=tolerance, rtol=tolerance)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@backends
@pytest.mark.parametrize(("width", "levels", "dim"), [(1, 1, 64), (4, 1, 64), (4, 3, 64), (7, 3, 24), (2, 1, 80)])
def test_source_attention_reads_each_slot_up_to_its_length(kernels, device, kind, width, levels, dim):
    slots, lengths = torch.tensor([[4, 0, 2, 3], [150, 1, 64, 0]], device=device)
    queries = noise(4 * width, 3, 2, dim, kind=kind, device=device)[:, 0]
    pairs = noise(2, 5, 2, 150, dim, kind=kind, device=device)
    shown = torch.randint(1, levels + 1, (5, 150), device=device)
    cache = stored(kernels, pairs, dict(zip(slots.tolist(), lengths.tolist(), strict=True)))
    mixed = kernels.attend(queries, cache, slots, lengths, None, shown, levels).split(width)
    for place in range(3):
        slot, length = slots[place], lengths[place]
        masks = [level < shown[slot, :length] for level in range(levels)]
        assert_near(mixed[place], plain_attention(queries.split(width)[place], pairs[:, slot, :, :length], masks))
    assert not mixed[3].any()


@backends
def test_target_attention_shows_a_beam_only_its_ancestors(kernels, device, kind):
    queries, pairs = noise(4, 2, 64, kind=kind, device=device), noise(2, 1, 2, 200, 64, kind=kind, device=device)
    heirs = torch.randint(16, (1, 200), device=device, dtype=torch.int) * (torch.rand(200, device=device) < 0.3)
    heirs[0, :70] &= 7  # the last beam sees nothing in the first block
    slots, lengths = torch.tensor([[0], [180]], device=device)
    mixed = kernels.attend(queries, stored(kernels, pairs, {0: 200}), slots, lengths, heirs)
    for beam in range(4):
        ancestors = pairs[:, 0, :, :180][:, :, (heirs[0, :180] >> beam) & 1 == 1]
        assert_near(mixed[beam, None], plain_attention(queries[beam, None], ancestors))


@kinds
def test_store_puts_rows_in_their_slots_and_columns(kind):
    rows, pairs = noise(5, 3, 3, 24, kind=kind)[:, 1:], noise(2, 4, 3, 9, 24, kind=kind)
    slots, columns = torch.tensor([[3, 3, 0, 1, 3], [0, 8, 4, 4, 1]], device=DEVICE)
    expected = pairs.clone()
    expected[:, slots, :, columns] = rows
    attention.store(rows, pairs, slots, columns)
    assert torch.equal(pairs, expected)


@pytest.mark.parametrize(
    ("kernels", "device", "kind"),
    [(cpu_ranking, tiny.CPU, torch.float32), *((ranking, DEVICE, kind) for kind in KINDS)],
)
@pytest.mark.parametrize(("vocabulary", "count"), [(40, 10), (1000, 2), (50264, 8)])
def test_ranking_equals_log_softmax_then_blocking_then_top_k(kernels, device, kind, vocabulary, count):
    logits = 4 * noise(3, vocabulary, kind=kind, device=device)
    logits[0, 7 :: min(ranking.LANES, 32)] += 20  # several of the best in one lane
    forbidden = torch.cat([logits.topk(5).indices[:, ::2], torch.full((3, 2), beams.NO_TOKEN, device=device)], 1)
    scores, tokens = kernels.best_tokens(logits.clone(), forbidden, count)
    assert_near(scores, beams.best_tokens(logits, forbidden, count)[0])
    assert_near(scores, logits.float().log_softmax(1).gather(1, tokens))  # ties may come in either order
    assert all(
        len({*own, *banned}) == count + 4 for own, banned in zip(tokens.tolist(), forbidden.tolist(), strict=True)
    )


@kinds
@pytest.mark.parametrize("width", [384, 1024])
@torch.no_grad()
def test_fused_norm_equals_the_plain_one(kind, width):
    norm = tiny.randomize(ResidualNorm(width)).to(DEVICE, kind)
    update, states = noise(5, width, kind=kind), 3 + noise(5, width, kind=kind)
    assert_near(layers.FusedNorm(norm)(update.clone(), states), norm.double()(update.double(), states.double()))


class NothingReadOnTheHost(torch.overrides.TorchFunctionMode):
    """A CUDA graph cannot hold a step that waits for a value."""

    def __torch_function__(self, function, types, arguments=(), options=None):
        assert function.__name__ not in ("item", "tolist", "nonzero", "__bool__", "__int__", "__float__", "__index__")
        return function(*arguments, **options or {})


@pytest.mark.parametrize("width", [1, 3])
@torch.inference_mode()
def test_steps_through_tritons_kernels_equal_the_cpus(model, width):
    search, room = beams.Search(width), Room(3, 302, 8)
    requests = [
        Request(each.source, 3, 7 + at) for at, each in enumerate(tiny.random_requests(random.Random(0), 2, voted=True))
    ]
    expected = generate_beams(model, requests, search)

    layers.fuse_layers(model.to(DEVICE, torch.float32))
    decoder = Decoder(model, search, room, attention, ranking.best_tokens)
    decoder.admit({2: requests[0], 0: requests[1]})
    for _ in range(8):
        with NothingReadOnTheHost():
            decoder.step(torch.arange(3, device=DEVICE))  # the middle slot is idle
    assert decoder.release() == {2: expected[0], 0: expected[1]}


def test_few_sizes_of_batch_cover_every_count_with_little_to_spare():
    assert all(count <= batch_size(count) <= max(128, 1.5 * count) for count in range(1, 4097))
    assert len({batch_size(count) for count in range(1, 4097)}) < 16
