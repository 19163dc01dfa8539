"""Decorators for compiled code, and sums over float32 rows that take 16 numbers (lanes) at a time.

numba vectorises a sum only under fastmath, which lets each processor add in its own order: a
seed would then give other lists on another machine. Spelling the lanes out fixes the order, and
is also faster on rows as short as ours.

This is the only file that uses numba's private parts, and the reason for the upper bound on numba.
With the same sums in plain compiled Python, a search took 8 times the CPU time for 120 items, and
4.5 to 6 times for 20,000. Without the undocumented options below, it took 1.07 and 1.46 times.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from optseg.files.kernel_cache import kernel_cache

LANES = 16
_VECTOR_TYPE = ir.VectorType(ir.FloatType(), LANES)

# No kernel allocates, so none needs numba's reference counts.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# These two decorate functions that only compiled code calls. Such a function needs no way in from
# Python, which is slow to compile.
compile_internal = njit(**_OPTIONS, no_cpython_wrapper=True)
compile_inline = njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)


def compile_entry_point(function: Callable[..., Any]) -> Any:
    """Decorate a function that Python calls, so that numba compiles it once and keeps it on disk.

    The function must not allocate arrays. Other threads can run while it does.
    """
    with kernel_cache(inspect.getfile(function), __file__) as is_writable:
        return njit(**_OPTIONS, nogil=True, cache=is_writable)(function)


def padded_zeros(n_rows: int, n_columns: int) -> np.ndarray:
    """Return a float32 table of zeros, widened to a multiple of 16 columns for `row_sum`.

    Its rows start on cache lines.
    """
    n_vectors = max(1, (n_columns + LANES - 1) // LANES)
    width = n_vectors * LANES
    memory = np.zeros(n_rows * width + LANES, np.float32)
    start = -memory.ctypes.data // memory.itemsize % LANES
    return memory[start : start + n_rows * width].reshape(n_rows, width)


@dataclass
class _Vector:
    """An LLVM vector of floats. Its operators +, - and * emit the instructions for a formula."""

    builder: Any
    value: Any

    def __add__(self, other: "_Vector") -> "_Vector":
        return _Vector(self.builder, self.builder.fadd(self.value, other.value))

    def __sub__(self, other: "_Vector") -> "_Vector":
        return _Vector(self.builder, self.builder.fsub(self.value, other.value))

    def __mul__(self, other: "_Vector") -> "_Vector":
        return _Vector(self.builder, self.builder.fmul(self.value, other.value))

    def select_lanes(self, lanes: list[int]) -> "_Vector":
        """Return a vector of the elements at these positions, which may repeat."""
        mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)
        return _Vector(self.builder, self.builder.shuffle_vector(self.value, self.value, mask))


def row_sum(formula: Callable[..., _Vector]) -> Any:
    """Return a function for compiled code that sums `formula` over the elements of some rows.

    That function takes one tuple of rows of `padded_zeros` tables. Any of them but the first may
    be a float32 number. So `row_sum(lambda a, b: a * b)((row_a, row_b))` is a dot product.
    """

    def emit_loop(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        """Emit the LLVM instructions that sum the formula, and return the value of that sum."""
        row_types = signature.args[0]
        rows = cgutils.unpack_tuple(builder, arguments[0])
        zeros = ir.Constant(_VECTOR_TYPE, None)
        first_lane = ir.IntType(32)(0)

        def load_vector(row_type: Any, row: Any, start: Any) -> _Vector:
            """Emit a load of 16 elements from `start` on. A single number fills all 16 lanes."""
            if row_type == types.float32:
                number = _Vector(builder, builder.insert_element(zeros, row, first_lane))
                return number.select_lanes([0] * LANES)
            data = context.make_array(row_type)(context, builder, row).data
            pointer = builder.bitcast(builder.gep(data, [start]), _VECTOR_TYPE.as_pointer())
            return _Vector(builder, builder.load(pointer, align=4))

        width = context.make_array(row_types[0])(context, builder, rows[0]).nitems
        lane_sums = cgutils.alloca_once(builder, _VECTOR_TYPE)
        builder.store(zeros, lane_sums)
        loop = cgutils.for_range_slice(builder, width.type(0), width, width.type(LANES))
        with loop as (start, _):
            vectors = [
                load_vector(row_type, row, start)
                for row_type, row in zip(row_types, rows, strict=True)
            ]
            term = formula(*vectors)
            builder.store(builder.fadd(builder.load(lane_sums), term.value), lane_sums)
        total = _Vector(builder, builder.load(lane_sums))
        for half in (8, 4, 2, 1):
            lower_half = total.select_lanes(list(range(half)))
            upper_half = total.select_lanes(list(range(half, 2 * half)))
            total = lower_half + upper_half
        return builder.extract_element(total.value, first_lane)

    @intrinsic
    def sum_over_rows(typing_context: Any, rows: Any) -> Any:
        """Give numba the signature of the sum, and the function that emits its code."""
        return types.float32(rows), emit_loop

    return sum_over_rows
