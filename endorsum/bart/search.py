"""Continuous batching: sources wait for a slot, and a finished one frees its slot at once."""

from collections import deque
from collections.abc import Iterable, Sequence

import torch

from endorsum.bart.beams import Search
from endorsum.bart.cache import column_bytes
from endorsum.bart.cpu import attention, ranking
from endorsum.bart.cpu.memory import release_free_memory
from endorsum.bart.decoder import Decoder, Request, Room
from endorsum.bart.model import Bart

# The most beams at once. Fewer run where their cache would outgrow its memory.
ROWS = {"cpu": 48, "cuda": 2048}
CPU_CACHE_BYTES = 2 * 10**9
# Under half, so that a cache fits even if the allocator cannot hand back the last one's memory.
SHARE_OF_FREE_GPU_MEMORY = 0.45


def generate(
    model: Bart, requests: Sequence[Request], search: Search, rows: int | None = None, chores: Iterable[object] = ()
) -> list[list[int]]:
    """The best of each request's `generate_beams`."""
    return [outputs[0] if outputs else [] for outputs in generate_beams(model, requests, search, rows, chores)]


@torch.inference_mode()
def generate_beams(
    model: Bart, requests: Sequence[Request], search: Search, rows: int | None = None, chores: Iterable[object] = ()
) -> list[list[list[int]]]:
    """Each request's outputs, the best first, from the start token to the end token.

    `rows` is how many beams decode at once, by default as many as memory allows. While the host waits for a GPU,
    it draws on `chores`, and leaves the rest of them.
    """
    if not requests:
        return []
    if model.encoder.device.type == "cpu":
        release_free_memory()
    decoder, chores = make_decoder(model, search, plan_room(model, requests, search, rows)), iter(chores)
    waiting = deque(sorted(range(len(requests)), key=lambda index: -len(requests[index].source.tokens)))
    holders, outputs = dict[int, int](), dict[int, list[list[int]]]()
    while waiting or decoder.running:
        if admitted := {slot: waiting.popleft() for slot in decoder.free_slots()[: len(waiting)]}:
            decoder.admit({slot: requests[index] for slot, index in admitted.items()})
            holders |= admitted
        decoder.advance(chores)
        outputs |= {holders[slot]: tokens for slot, tokens in decoder.release().items()}
    return [outputs[index] for index in range(len(requests))]


def plan_room(model: Bart, requests: Sequence[Request], search: Search, rows: int | None) -> Room:
    device = model.encoder.device
    source_tokens = max(len(request.source.tokens) for request in requests)
    target_tokens = max(request.max_length for request in requests)
    fitting = cache_bytes(device) // (column_bytes(model) * (source_tokens + search.beams * target_tokens))
    slots = rows // search.beams if rows else min(ROWS[device.type] // search.beams, fitting)
    return Room(max(1, min(slots, len(requests))), source_tokens, target_tokens)


def cache_bytes(device: torch.device) -> int:
    if device.type == "cpu":
        return CPU_CACHE_BYTES
    free, total = torch.cuda.mem_get_info(device)
    ours = min(free + torch.cuda.memory_reserved(device), total * torch.cuda.get_per_process_memory_fraction(device))
    return int(SHARE_OF_FREE_GPU_MEMORY * (ours - torch.cuda.memory_allocated(device)))


def make_decoder(model: Bart, search: Search, room: Room) -> Decoder:
    if model.encoder.device.type == "cpu":
        return Decoder(model, search, room, attention, ranking.best_tokens)
    from endorsum.bart.gpu.decoder import GpuDecoder  # Triton comes only with PyTorch's CUDA builds

    return GpuDecoder(model, search, room)
