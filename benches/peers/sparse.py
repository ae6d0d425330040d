"""A graph as the sparse matrix that MKL, torch.sparse and SciPy compute with."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
import torch

from libraries import MKL
from ours import address, bind
from race import Calls

# From mkl_spblas.h.
AS_IT_IS, GENERAL, ROW_MAJOR = 10, 20, 101


class Description(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ("type", "mode", "diagonal")]


class Matrix:
    """Entry k lies at (rows[k], columns[k]). Values and results per entry are in that order, so
    unless the entries are sorted, a call also takes them to or from the order of the rows."""

    def __init__(self, shape: tuple[int, int], rows: np.ndarray, columns: np.ndarray) -> None:
        order = np.lexsort((columns, rows))
        self.shape, self.columns = shape, columns[order].astype("i4")
        self.indptr = np.searchsorted(rows[order], np.arange(shape[0] + 1)).astype("i4")
        self.is_sorted = bool((order == np.arange(order.size)).all())
        self.order, self.inverse = torch.from_numpy(order), torch.from_numpy(order.argsort())

    def tensor(self, values: np.ndarray) -> torch.Tensor:
        rows, columns = (torch.from_numpy(array) for array in (self.indptr, self.columns))
        entries = torch.from_numpy(values)
        return torch.sparse_csr_tensor(rows, columns, entries, self.shape, check_invariants=False)

    def ones(self) -> np.ndarray:
        return np.ones(self.columns.size, "f4")

    def in_mkl(self, values: np.ndarray, x: np.ndarray, out: np.ndarray, is_fixed: bool) -> Any:
        """Fixed values are first put in whatever form MKL likes best."""
        handle, kind, width = ctypes.c_void_p(), Description(GENERAL), x.size // len(x)
        arrays = map(address, (self.indptr, self.indptr[1:], self.columns, values))
        bind(MKL, "mkl_sparse_s_create_csr", None, ctypes.byref(handle), 0, *self.shape, *arrays)()
        hint = ("mv_hint", 10**6) if width == 1 else ("mm_hint", ROW_MAJOR, width, 10**6)
        if is_fixed:
            bind(MKL, f"mkl_sparse_set_{hint[0]}", None, handle, AS_IT_IS, kind, *hint[1:])()
            bind(MKL, "mkl_sparse_optimize", None, handle)()
        start = (out, AS_IT_IS, 1.0, handle, kind)
        if width == 1:
            return bind(MKL, "mkl_sparse_s_mv", *start, address(x), 0.0, address(out))
        dense = (ROW_MAJOR, address(x), width, width, 0.0, address(out), width)
        return bind(MKL, "mkl_sparse_s_mm", *start, *dense)

    def products(self, weights: np.ndarray | None, x: np.ndarray, out: np.ndarray) -> Calls:
        """`out = matrix · x`. Without weights, the entries are ones."""
        values = weights.ravel() if weights is not None and self.is_sorted else self.ones()
        matrix = scipy.sparse.csr_array((values, self.columns, self.indptr), self.shape)
        sparse, rows = self.tensor(values), x.reshape(len(x), -1)
        dense, result = torch.from_numpy(rows), torch.from_numpy(out.reshape(len(out), -1))
        calls = {
            "MKL/as given": self.in_mkl(values, x, out, False),
            "torch.sparse": lambda: (result.addmm_(sparse, dense, beta=0), out)[1],
            "SciPy": lambda: matrix @ rows,
        }
        if weights is None or self.is_sorted:
            return calls | {"MKL/optimised": self.in_mkl(values, x, out, True)}
        given, ordered = torch.from_numpy(weights.ravel()), torch.from_numpy(values)

        def after_sorting(call: Callable[[], Any]) -> Callable[[], Any]:
            return lambda: (torch.index_select(given, 0, self.order, out=ordered), call())[1]

        return {name: after_sorting(call) for name, call in calls.items()}

    def dots(self, by_row: np.ndarray, by_column: np.ndarray) -> Callable[[], torch.Tensor]:
        pattern, out = self.tensor(self.ones()), self.tensor(self.ones())
        lhs, rhs = (
            torch.from_numpy(array.reshape(len(array), -1)) for array in (by_row, by_column)
        )
        rhs = rhs.T

        def call() -> torch.Tensor:
            values = torch.sparse.sampled_addmm(pattern, lhs, rhs, beta=0, out=out).values()
            return values if self.is_sorted else values.index_select(0, self.inverse)

        return call
