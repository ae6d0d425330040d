"""Calls kernlet's C functions on NumPy arrays."""

import ctypes
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import numpy as np

from libraries import KERNLET, OURS
from race import Calls

ADD, MUL, COPY_LHS, DOT = 0x100, 0x102, 0x104, 0x106
SUM, MEAN, MAX = 0x200, 0x201, 0x203
ON_SRC, ON_DST = 0x300, 0x302
IJ, OVERWRITE = 0x400, 0x800
RELU, LEAKY_RELU, ELU, TANH = 0x900, 0x901, 0x902, 0x904

rng = np.random.default_rng(1)
# The bytes from a cache line to a new array. PyTorch's tensors have 0, and malloc often gives 16.
OFFSET = ContextVar("offset", default=0)


def zeros(*shape: int, dtype: str = "f4") -> np.ndarray:
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, "u1")
    return raw[(OFFSET.get() - raw.ctypes.data) % 64 :][:size].view(dtype).reshape(shape)


def random(*shape: int, dtype: str = "f4") -> np.ndarray:
    array = zeros(*shape, dtype=dtype)
    rng.standard_normal(dtype=array.dtype, out=array)
    return array


def words(*values: int) -> Any:
    return (ctypes.c_size_t * len(values))(*values)


def address(array: np.ndarray) -> ctypes.c_void_p:
    return array.ctypes.data_as(ctypes.c_void_p)


def views(*arrays: np.ndarray) -> Any:
    """An array of kl_view, over arrays without a negative stride."""
    fields, kept = [], []
    for array in arrays:
        shape, strides = words(*array.shape), words(*(s // array.itemsize for s in array.strides))
        steps = 0 if array.flags.c_contiguous else ctypes.addressof(strides)
        span = 1 + sum((length - 1) * stride for length, stride in zip(shape, strides))
        fields += [array.ctypes.data, span, 0, array.ndim, ctypes.addressof(shape), steps]
        kept += [array, shape, strides]
    raw = words(*fields)
    raw.keeps = kept
    return raw


def bind(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> Callable[[], Any]:
    """Arrays are passed as views."""

    def convert(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return views(value)
        return {int: ctypes.c_size_t, float: ctypes.c_float}.get(type(value), lambda same: same)(
            value
        )

    function, converted = getattr(library, name), [*map(convert, arguments)]

    def call() -> Any:
        if status := function(*converted):
            raise RuntimeError(f"{name} returned {status}")
        return result

    return call


def step(name: str, *arguments: Any) -> Callable[[], Any]:
    return bind(KERNLET, f"kl_{name}", None, *arguments)


def in_kernlet(name: str, result: Any, *arguments: Any) -> Calls:
    return {OURS: bind(KERNLET, f"kl_{name}", result, *arguments)}


def graph(num_src: int, num_dst: int, src: np.ndarray, dst: np.ndarray) -> Any:
    """A kl_graph."""
    raw, ends = words(*[0] * 12), [np.ascontiguousarray(end, "u4") for end in (src, dst)]
    raw.storage = zeros(num_dst + 1 + 2 * len(src), dtype="u4")
    arrays = map(address, (*ends, raw.storage))
    step("graph_from_coo", raw, num_src, num_dst, len(src), *arrays, raw.storage.size)()
    return raw
