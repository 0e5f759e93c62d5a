"""A tile of a matrix product, summed in vector registers.

Numba's loops cannot keep sums in registers or multiply bytes, so these two routines are spelled out for LLVM.
The right-hand matrix comes in panels of 16 columns: [panels, depth, 16].
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from endorsum.bart.cpu.jit import routine

FEATURES = set(cpu_target.target_context.codegen().magic_tuple()[2].split(","))
AVAILABLE = {"+avx2", "+fma", "+f16c"} <= FEATURES
HAS_VNNI = bool({"+avx512vnni", "+avxvnni"} & FEATURES)
PANEL = 16
# A tile's sums take three quarters of the registers.
LANES, VECTORS = (16, 4) if "+avx512vnni" in FEATURES else (8, 2)
HEIGHT, WIDTH = 6, LANES * VECTORS
PANELS = WIDTH // PANEL

Value: TypeAlias = Any  # of LLVM's
WORD, FLOAT, INDEX = ir.IntType(32), ir.FloatType(), ir.IntType(64)
WORDS, FLOATS = ir.VectorType(WORD, LANES), ir.VectorType(FLOAT, LANES)
# Any flag keeps Numba from adding its own, under which a row's rounding would depend on the height of its tile.
AS_WRITTEN = ("nsz",)


@routine
def whole_tiles(columns: int) -> int:
    return -(-columns // WIDTH) * WIDTH


class Tile:
    """Writes the code for the tile at a call's last two arguments: its first row and its first column."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: list[Value]) -> None:
        self.builder, (self.row, self.column) = builder, arguments[-2:]
        given = zip(signature.args[:-2], arguments, strict=False)
        self.arrays = [
            None if kind == numba.none else context.make_array(kind)(context, builder, at) for kind, at in given
        ]

    def size(self, array: Value, axis: int) -> Value:
        return self.builder.extract_value(array.shape, axis)

    def address(self, array: Value, *index: Value) -> Value:
        build, place = self.builder, array.data
        for axis, at in enumerate(index):
            place = cgutils.pointer_add(build, place, build.mul(at, build.extract_value(array.strides, axis)))
        return place

    def load(self, kind: Any, array: Value, *index: Value) -> Value:
        return self.builder.load(self.builder.bitcast(self.address(array, *index), kind.as_pointer()), align=1)

    def spread(self, kind: Any, array: Value, *index: Value) -> Value:
        """One element in every lane."""
        first = self.builder.insert_element(kind(ir.Undefined), self.load(kind.element, array, *index), WORD(0))
        return self.builder.shuffle_vector(first, first, WORDS(None))

    def call(self, name: str, result: Any, *arguments: Value) -> Value:
        kind = ir.FunctionType(result, [each.type for each in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), arguments)

    def least(self, one: Value, other: Value) -> Value:
        return self.call("llvm.smin.i64", INDEX, one, other)

    def prefetch(self, right: Value, panel: Value, depth: Value) -> None:
        panel = self.least(panel, self.builder.sub(self.size(right, 0), INDEX(1)))
        place = self.builder.bitcast(self.address(right, panel, depth), cgutils.voidptr_t)
        self.call("llvm.prefetch.p0", ir.VoidType(), place, WORD(0), WORD(2), WORD(1))  # to read, into the L2 cache

    def columns(self) -> list[Value]:
        return [self.builder.add(self.column, INDEX(LANES * vector)) for vector in range(VECTORS)]

    def heights(self, left: Value) -> Iterator[list[Value]]:
        """The tile's rows, in one branch for each number of them."""
        build = self.builder
        height = self.least(build.sub(self.size(left, 0), self.row), INDEX(HEIGHT))
        for count in range(1, HEIGHT + 1):
            with build.if_then(build.icmp_signed("==", height, INDEX(count))):
                yield [build.add(self.row, INDEX(row)) for row in range(count)]

    @contextmanager
    def loop(self, count: Value) -> Iterator[Value]:
        """Never unrolled, for that would push the sums out of the registers."""
        module = self.builder.module
        with cgutils.for_range(self.builder, count) as loop:
            yield loop.index
            body = self.builder.block
        hints = ir.MDValue(module, [], str(len(module.metadata)))
        hints.operands = (hints, module.add_metadata(["llvm.loop.unroll.disable"]))
        body.terminator.set_metadata("llvm.loop", hints)

    def sums(
        self, kind: Any, left: Value, right: Value, read: Callable[..., Value], add: Callable[..., Value]
    ) -> Iterator[tuple[Value, Value, Value]]:
        """The row, column and value of each vector of left @ right."""
        build, panel = self.builder, self.builder.udiv(self.column, INDEX(PANEL))
        places = [divmod(LANES * vector, PANEL) for vector in range(VECTORS)]
        turn = build.urem(build.udiv(self.row, INDEX(HEIGHT)), INDEX(PANELS))
        for rows in self.heights(left):
            cells = [[cgutils.alloca_once_value(build, kind(None)) for _ in places] for _ in rows]
            with self.loop(self.least(self.size(left, 1), self.size(right, 1))) as depth:
                # Whole tiles take turns to fetch the next column's panels. A short one may be alone, and fetches all.
                for coming in [turn] if len(rows) == HEIGHT else map(INDEX, range(PANELS)):
                    self.prefetch(right, build.add(panel, build.add(coming, INDEX(PANELS))), depth)
                factors = [read(right, build.add(panel, INDEX(at)), depth, INDEX(lane)) for at, lane in places]
                for row, own in zip(rows, cells, strict=True):
                    value = self.spread(kind, left, row, depth)
                    for cell, factor in zip(own, factors, strict=True):
                        build.store(add(build.load(cell), value, factor), cell)
            for row, own in zip(rows, cells, strict=True):
                yield from ((row, at, build.load(cell)) for at, cell in zip(self.columns(), own, strict=True))

    def store(self, vector: Value, array: Value, *index: Value) -> None:
        self.builder.store(vector, self.builder.bitcast(self.address(array, *index), FLOATS.as_pointer()), align=1)

    def add_floats(self, total: Value, left: Value, right: Value) -> Value:
        return self.call(f"llvm.fmuladd.v{LANES}f32", FLOATS, left, right, total)

    def add_bytes(self, total: Value, unsigned: Value, signed: Value) -> Value:
        """Each word holds four bytes, whose products go to its lane."""
        if HAS_VNNI:
            return self.call(f"llvm.x86.avx512.vpdpbusd.{32 * LANES}", WORDS, total, unsigned, signed)
        shorts, octets = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(ir.IntType(8), 4 * LANES)
        pairs = self.call(
            "llvm.x86.avx2.pmadd.ub.sw", shorts, *(self.builder.bitcast(x, octets) for x in (unsigned, signed))
        )
        return self.builder.add(total, self.call("llvm.x86.avx2.pmadd.wd", WORDS, pairs, shorts([1] * 2 * LANES)))


@intrinsic
def float_tile(_: Any, left: Any, right: Any, start: Any, out: Any, row: Any, column: Any) -> Any:
    """out = start + left @ right. `start` may be one row for all or None, and a `right` of int16 holds fp16."""

    def generate(*call: Any) -> None:
        tile, is_half = Tile(*call), right.dtype == numba.int16
        build, (left_rows, panels, starts, outputs) = tile.builder, tile.arrays

        def read(*place: Value) -> Value:
            if is_half:
                return build.fpext(tile.load(ir.VectorType(ir.HalfType(), LANES), *place), FLOATS)
            return tile.load(FLOATS, *place)

        for at, first, total in tile.sums(FLOATS, left_rows, panels, read, tile.add_floats):
            if starts is not None:
                total = build.fadd(total, tile.load(FLOATS, starts, *[at, first][-start.ndim :]), flags=AS_WRITTEN)
            tile.store(total, outputs, at, first)

    return numba.void(left, right, start, out, numba.int64, numba.int64), generate


@intrinsic
def byte_tile(_: Any, left: Any, right: Any, steps: Any, scales: Any, out: Any, row: Any, column: Any) -> Any:
    """out = steps[:, None] * (left @ right) * scales. Both matrices hold four bytes of depth in each int32."""

    def generate(*call: Any) -> None:
        tile = Tile(*call)
        build, (left_rows, panels, row_steps, column_scales, outputs) = tile.builder, tile.arrays
        for at, first, total in tile.sums(WORDS, left_rows, panels, lambda *x: tile.load(WORDS, *x), tile.add_bytes):
            scale = build.fmul(
                tile.spread(FLOATS, row_steps, at), tile.load(FLOATS, column_scales, first), flags=AS_WRITTEN
            )
            tile.store(build.fmul(build.sitofp(total, FLOATS), scale, flags=AS_WRITTEN), outputs, at, first)

    return numba.void(left, right, steps, scales, out, numba.int64, numba.int64), generate
