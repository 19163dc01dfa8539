"""Sums over float32 rows, 16 lanes at a time, for compiled code.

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
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

from optseg.files.kernel_cache import kernel_cache

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)

# No kernel allocates, so none needs numba's reference counts.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# What only compiled code calls needs no way in from Python, which is slow to compile.
called = njit(**_OPTIONS, no_cpython_wrapper=True)
inlined = njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)


class _Cache(FunctionCache):
    """numba's own first loads all that it could compile, and scipy.linalg: a third of a second.

    Code without reference counts runs without any of that.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def compiled(function: Callable[..., Any]) -> Any:
    """For Python to call. It is compiled once, and kept on the disk."""
    dispatcher = njit(**_OPTIONS, nogil=True)(function)
    with kernel_cache(inspect.getfile(function), __file__) as is_writable:
        if is_writable:
            dispatcher._cache = _Cache(function)
    return dispatcher


def padded_zeros(rows: int, width: int) -> np.ndarray:
    """A float32 table whose rows hold whole sets of lanes and start on cache lines."""
    width = max(1, -(-width // LANES)) * LANES
    memory = np.zeros(rows * width + LANES, np.float32)
    skip = -memory.ctypes.data // memory.itemsize % LANES
    return memory[skip : skip + rows * width].reshape(rows, width)


@dataclass
class _Lanes:
    """Lets a formula be written with +, - and *."""

    builder: Any
    value: Any

    def __add__(self, other: "_Lanes") -> "_Lanes":
        return _Lanes(self.builder, self.builder.fadd(self.value, other.value))

    def __sub__(self, other: "_Lanes") -> "_Lanes":
        return _Lanes(self.builder, self.builder.fsub(self.value, other.value))

    def __mul__(self, other: "_Lanes") -> "_Lanes":
        return _Lanes(self.builder, self.builder.fmul(self.value, other.value))

    def pick(self, lanes: list[int]) -> "_Lanes":
        mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)
        return _Lanes(self.builder, self.builder.shuffle_vector(self.value, self.value, mask))


def row_sum(formula: Callable[..., _Lanes]) -> Any:
    """Make `f((row, ...))`: the sum of `formula` along rows of `padded_zeros` tables.

    Any argument but the first may be a float32 number in place of a row.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kinds, values = signature.args[0], cgutils.unpack_tuple(builder, arguments[0])
        zeros, first = ir.Constant(_VECTOR, None), ir.IntType(32)(0)

        def load(kind: Any, value: Any, index: Any) -> _Lanes:
            if kind == types.float32:
                spread = _Lanes(builder, builder.insert_element(zeros, value, first))
                return spread.pick([0] * LANES)
            data = context.make_array(kind)(context, builder, value).data
            pointer = builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())
            return _Lanes(builder, builder.load(pointer, align=4))

        width = context.make_array(kinds[0])(context, builder, values[0]).nitems
        running = cgutils.alloca_once(builder, _VECTOR)
        builder.store(zeros, running)
        with cgutils.for_range_slice(builder, width.type(0), width, width.type(LANES)) as (at, _):
            term = formula(*(load(k, v, at) for k, v in zip(kinds, values, strict=True)))
            builder.store(builder.fadd(builder.load(running), term.value), running)
        total = _Lanes(builder, builder.load(running))
        for half in (8, 4, 2, 1):
            total = total.pick(list(range(half))) + total.pick(list(range(half, 2 * half)))
        return builder.extract_element(total.value, first)

    @intrinsic
    def summed(_: Any, rows: Any) -> Any:
        return types.float32(rows), emit

    return summed
