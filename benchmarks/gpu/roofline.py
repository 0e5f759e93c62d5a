"""The least time that work could take: its arithmetic and its reads, at the rates that this GPU is measured at."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from triton.testing import do_bench

from endorsum.bart.layers import Shape


@dataclass(frozen=True)
class Roofline:
    flops: float
    bytes: float

    @classmethod
    def measure(cls) -> "Roofline":
        square = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
        block = torch.randn(2**28, device="cuda")
        product, copy = (do_bench(work, return_mode="median") / 1e3 for work in (lambda: square @ square, block.clone))
        return cls(2 * 8192**3 / product, 2 * block.nbytes / copy)

    def encoding(self, shape: Shape, lengths: Iterable[int]) -> float:
        per_token = 2 * (4 * shape.width**2 + 2 * shape.width * shape.hidden)
        return shape.layers * sum(n * per_token + 4 * n**2 * shape.width for n in lengths) / self.flops

    def search(self, shape: Shape, lengths: list[tuple[int, int]], beams: int) -> float:
        """For pairs of source and output lengths: products at the peak rate, then each step's keys and values."""
        pair = 2 * shape.layers * shape.width
        row = 2 * shape.width * (shape.layers * (6 * shape.width + 2 * shape.hidden) + shape.vocabulary)
        flops = sum(source * pair * 2 * shape.width + (output - 1) * beams * row for source, output in lengths)
        read = sum((output - 1) * (source + output / 2) * pair * 2 for source, output in lengths)
        return self.encoding(shape, (source for source, _ in lengths)) + flops / self.flops + read / self.bytes
