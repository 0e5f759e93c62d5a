"""Continuous batching: sources wait for a slot, and a finished one frees its slot at once."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence

import torch

from endorsum.bart.beams import Search
from endorsum.bart.cpu import attention
from endorsum.bart.cpu.streams import count_streams, run_streams
from endorsum.bart.decoder import Decoder, Request, Room
from endorsum.bart.model import Bart

# A GPU takes as many of its rows as its free memory allows.
ROWS = {"cpu": 48, "cuda": 2048}


def generate(
    model: Bart, requests: Sequence[Request], search: Search, rows: int | None = None, chores: Iterable[object] = ()
) -> list[list[int]]:
    """The best output for each request, from its start token to its end token.

    `rows` is how many beams decode at once, which sets the size of the cache. While the host waits for a GPU,
    it draws on `chores`, and leaves the rest of them.
    """
    device = model.encoder.device.type
    rows = rows or ROWS[device]
    streams = count_streams(min(rows, len(requests) * search.beams)) if device == "cpu" else 1
    # The longest first, dealt 0 1 1 0, which evens out the streams' work.
    order = sorted(enumerate(requests), key=lambda pair: -len(pair[1].source.tokens))
    shares = [[at for rank, at in enumerate(order) if (rank + 1) // 2 % streams == stream] for stream in range(streams)]
    outputs: list[list[int]] = [[] for _ in requests]
    run_streams([steps(model, dict(each), search, rows // streams, iter(chores), outputs) for each in shares if each])
    return outputs


@torch.inference_mode()
def steps(
    model: Bart,
    requests: Mapping[int, Request],
    search: Search,
    rows: int,
    chores: Iterator[object],
    outputs: list[list[int]],
) -> Iterator[None]:
    """Search `requests` into their places in `outputs`, pausing after every step."""
    room = Room(
        slots=min(len(requests), max(1, rows // search.beams)),
        source_tokens=max(len(request.source.tokens) for request in requests.values()),
        target_tokens=max(request.max_length for request in requests.values()),
    )
    decoder = make_decoder(model, search, room)
    waiting, holders = deque(requests), dict[int, int]()
    while waiting or decoder.running:
        if admitted := {slot: waiting.popleft() for slot in decoder.free_slots()[: len(waiting)]}:
            decoder.admit({slot: requests[index] for slot, index in admitted.items()})
            holders |= admitted
        decoder.advance(chores)
        for slot, tokens in decoder.release().items():
            outputs[holders[slot]] = tokens
        yield


def make_decoder(model: Bart, search: Search, room: Room) -> Decoder:
    if model.encoder.device.type == "cpu":
        return Decoder(model, search, room, attention)
    from endorsum.bart.gpu.decoder import GpuDecoder  # Triton comes only with PyTorch's CUDA builds

    return GpuDecoder(model, search, room)
