"""Products, ranks, random fills and grids, beside their peers."""

import ctypes
import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import bottleneck
import numpy as np
import pandas
import polars
import scipy.stats
import threadpoolctl
import torch

import ours
from libraries import KERNLET, MKL, NATIVE, OURS
from ours import address, in_kernlet, random, zeros
from race import Calls, Case, Work

OPENBLAS_INFO = next(
    info
    for info in threadpoolctl.threadpool_info()
    if "scipy.libs" in info["filepath"] and info["internal_api"] == "openblas"
)
OPENBLAS = ctypes.CDLL(OPENBLAS_INFO["filepath"])
# From mkl_vsl_defines.h: MCG31, R250, MCG59, MT19937, MT2203, SFMT19937, ARS5 and PHILOX4X32X10.
MKL_GENERATORS = [number << 20 for number in (1, 2, 4, 8, 9, 13, 15, 16)]
VALUES = 65_536


def returning(result: Any, function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    return lambda: (function(*arguments), result)[1]


def generated(letter: str, a: np.ndarray, b: np.ndarray, c: np.ndarray, count: int) -> Calls:
    """The code that MKL generates at run time for one shape, which is not timed."""
    (m, k), n, jitter = a.shape, b.shape[1], ctypes.c_void_p()
    one, zero = map({"s": ctypes.c_float, "d": ctypes.c_double}[letter], (1, 0))
    a_turn, a_lead = (111, k) if a.flags.c_contiguous else (112, m)
    b_turn, b_lead = (111, n) if b.flags.c_contiguous else (112, k)
    create = getattr(MKL, f"mkl_cblas_jit_create_{letter}gemm")
    create(ctypes.byref(jitter), 101, a_turn, b_turn, m, n, k, one, a_lead, b_lead, zero, n)
    find = getattr(MKL, f"mkl_jit_get_{letter}gemm_ptr")
    find.restype = ctypes.c_void_p
    arguments = ours.words(jitter.value or 0, *(array.ctypes.data for array in (a, b, c)))
    kernel = ctypes.c_void_p(find(jitter))
    return {"MKL's JIT": returning(c, NATIVE.repeat, kernel, arguments, ctypes.c_size_t(count))}


def product(
    m: int, k: int, n: int, dtype: str, transposes: tuple[bool, bool], is_jit: bool
) -> Case:
    repeats, suffix = max(1, 2_000_000 // (m * k * n)), {"f4": "f32", "f8": "f64"}[dtype]
    reads, letter = ("read bandwidth",) if n == 1 and m >= 256 else (), "sd"[dtype == "f8"]

    def make(is_trivial: bool) -> Calls:
        a, b = (
            random(*shape[::-1], dtype=dtype).T if is_transposed else random(*shape, dtype=dtype)
            for shape, is_transposed in zip([(m, k), (k, n)], transposes)
        )
        c, count = zeros(m, n, dtype=dtype), repeats * (not is_trivial)
        views = [ours.views(array) for array in ((a, b, c) if n > 1 else (a, b.ravel(), c.ravel()))]
        pointers = [*(array.ctypes.data for array in (a, b, c)), *map(ctypes.addressof, views)]
        job = ours.words(m, k, n, *transposes, count, *pointers)
        job.keeps = views
        blas = f"cblas_{letter}gem{'mv'[n == 1]}"
        contenders = [
            (OURS, 0, getattr(KERNLET, f"kl_{'mv' if n == 1 else 'matmul'}_{suffix}")),
            ("MKL", 1, getattr(MKL, blas)),
            ("OpenBLAS", 1, getattr(OPENBLAS, f"scipy_{blas}")),
            ("faer", 2, None),
        ]
        run = getattr(NATIVE, f"product_{suffix}")
        calls = {
            name: returning(c, run, job, ctypes.c_size_t(interface), function)
            for name, interface, function in contenders
        }
        if is_jit:
            calls |= generated(letter, a, b, c, count)
        sizes = map(ctypes.c_size_t, (a.nbytes // 4, count))
        return calls | dict.fromkeys(reads, partial(NATIVE.read_all, address(a), *sizes))

    layout = "·".join(name + "ᵀ" * is_transposed for name, is_transposed in zip("AB", transposes))
    label = f"{k}×{m} transposed" if transposes[0] else f"{m}×{k}"
    label = f"{m}×{k}×{n} {layout}" if n > 1 else label
    return Case(f"{label} {suffix}", make, repeats, yardsticks=reads)


def mat_vec(dtype: str, shapes: list[tuple[int, int]], is_jit: bool = False) -> Iterator[Case]:
    for rows, columns in shapes:
        yield product(rows, columns, 1, dtype, (False, False), is_jit)
        yield product(columns, rows, 1, dtype, (True, False), is_jit)


def mat_mat() -> Iterator[Case]:
    for m, k, n in [
        (2708, 16, 7),
        (2708, 64, 64),
        (64, 64, 64),
        (2, 1024, 1024),
        (8, 1024, 1024),
        (256, 256, 256),
        (1024, 1024, 1024),
    ]:
        for a_transposed, b_transposed in itertools.product((False, True), repeat=2):
            yield product(m, k, n, "f4", (a_transposed, b_transposed), True)


def rank_in_numpy(lanes: np.ndarray) -> np.ndarray:
    """With its vectorised sort, which SciPy passes over for a stable one."""
    rows = np.ascontiguousarray(lanes.T)
    order = (rows.argsort() + np.arange(0, rows.size, rows.shape[1])[:, None]).ravel()
    ordered, is_first = rows.ravel()[order], np.ones(rows.size + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:-1])
    is_first[:: rows.shape[1]] = True
    starts, ranks = np.flatnonzero(is_first), np.empty(rows.size, "f4")
    sizes = np.diff(starts)
    ranks[order] = np.repeat(starts[:-1] % rows.shape[1] + (sizes + 1) / 2, sizes)
    return ranks.reshape(rows.shape).T


def rank(shape: tuple[int, int], axis: int, has_ties: bool, is_trivial: bool) -> Calls:
    x = random(*((1, 1) if is_trivial else shape))
    length, out = x.shape[axis], zeros(*x.shape)
    if has_ties:
        x[:] = ours.rng.integers(0, min(100, max(1, length // 2)), x.shape)
    scratch = zeros(KERNLET.kl_rank_fast_scratch_len(length), dtype="u8")
    # Each frame holds the lanes as its columns.
    lanes = x.T if axis else x
    by_pandas, by_polars = pandas.DataFrame(lanes), polars.DataFrame(lanes, orient="row")
    return in_kernlet(
        "rank_f32_f32", out.T if axis else out, x, axis, None, out, address(scratch), scratch.size
    ) | {
        "bottleneck": lambda: bottleneck.rankdata(lanes, 0),
        "SciPy": lambda: scipy.stats.rankdata(lanes, axis=0),
        "NumPy": lambda: rank_in_numpy(lanes),
        "pandas": by_pandas.rank,
        "polars": lambda: by_polars.select(polars.all().rank()),
    }


def ranks() -> Iterator[Case]:
    # Many short lanes at once, so that no branch predictor learns them.
    shapes = [
        ((4096, 16), 1),
        ((256, 256), 1),
        ((30, 3000), 1),
        ((10, 10_000), 1),
        ((2, 50_000), 1),
        ((1, 700_000), 1),
        ((1, 1_000_000), 1),
        ((1000, 1000), 0),
        ((1000, 1000), 1),
    ]
    for shape, axis in shapes:
        for has_ties in (False, True):
            label = f"{shape[0]}×{shape[1]} axis {axis}{', ties' * has_ties}"
            yield Case(
                label, partial(rank, shape, axis, has_ties), check=np.testing.assert_array_equal
            )


def fill(is_normal: bool, against_mkl: bool, is_trivial: bool) -> Calls:
    out, state = zeros(1 if is_trivial else VALUES), ours.words(1, 1)
    calls = in_kernlet("normal_f32" if is_normal else "uniform_f32", out, state, 0.0, 1.0, out)
    if against_mkl:
        function = "vsRngGaussian" if is_normal else "vsRngUniform"
        for generator in MKL_GENERATORS:
            stream = ctypes.c_void_p()
            if MKL.vslNewStream(ctypes.byref(stream), generator, 1) == 0:
                for method in (1, 2) if is_normal else (0,):
                    calls[f"MKL/{generator} {method}"] = ours.bind(
                        MKL, function, out, method, stream, out.size, address(out), 0.0, 1.0
                    )
    for bits in (np.random.PCG64, np.random.SFC64):
        numpy = np.random.Generator(bits(1))
        calls[f"NumPy/{bits}"] = partial(
            numpy.standard_normal if is_normal else numpy.random, dtype="f4", out=out
        )
    tensor = torch.from_numpy(out)
    calls["PyTorch"] = tensor.normal_ if is_normal else tensor.uniform_
    calls["rand_distr"] = returning(
        out, NATIVE.rand_distr_fill, address(out), ctypes.c_size_t(out.size), is_normal
    )
    return calls


def fills(is_normal: bool, against_mkl: bool) -> Iterator[Case]:
    def is_distributed(values: Any, _: Any) -> None:
        assert (
            scipy.stats.kstest(np.asarray(values), "norm" if is_normal else "uniform").statistic
            < 0.012
        )

    yield Case(f"{VALUES} values", partial(fill, is_normal, against_mkl), check=is_distributed)


def grid(rows: int, columns: int) -> Case:
    repeats = max(1, 1_000_000 // (rows * columns))

    def make(is_trivial: bool) -> Calls:
        shape = (1, 1) if is_trivial else (rows, columns)
        axes, out = [*map(random, shape)], zeros(2, *shape)
        views = [ours.views(*axes), ours.views(*out)]
        arguments = ours.words(2, ours.IJ, *map(ctypes.addressof, views))
        arguments.keeps = views
        pairs = [*zip(out, np.meshgrid(*axes, indexing="ij", copy=False))]
        tensors = [
            *zip(torch.from_numpy(out), torch.meshgrid(*map(torch.from_numpy, axes), indexing="ij"))
        ]

        def by_copies(copy: Callable[..., Any], pairs: list[Any]) -> Any:
            for pair in pairs * repeats:
                copy(*pair)
            return out

        count = ctypes.c_size_t(repeats)
        calls: Calls = {
            OURS: returning(out, NATIVE.repeat, KERNLET.kl_meshgrid_f32, arguments, count),
            "NumPy": partial(by_copies, np.copyto, pairs),
            "PyTorch": partial(by_copies, torch.Tensor.copy_, tensors),
        }
        sizes = map(ctypes.c_size_t, (out.nbytes, repeats))
        plain = partial(NATIVE.fill_all, address(out), *sizes)
        return calls | {"plain fill": plain}

    return Case(f"{rows}×{columns}", make, repeats, yardsticks=("plain fill",))


SMALL, LARGE = [(5, 100), (16, 16), (64, 64)], [(256, 256), (1024, 1024), (4096, 4096)]
WORKS = [
    Work("small mv", partial(mat_vec, "f4", SMALL)),
    Work("small mv, f64", partial(mat_vec, "f8", SMALL)),
    Work("small mv, with MKL's JIT", partial(mat_vec, "f4", SMALL, True)),
    Work("large mv", partial(mat_vec, "f4", LARGE)),
    Work("large mv, f64", partial(mat_vec, "f8", LARGE)),
    Work("matmul", mat_mat),
    Work("rank", ranks),
    Work("uniform", partial(fills, False, False)),
    Work("normal", partial(fills, True, False)),
    Work("uniform, with MKL", partial(fills, False, True)),
    Work("normal, with MKL", partial(fills, True, True)),
    Work("meshgrid", lambda: (grid(*shape) for shape in [(100, 200), (1000, 1000)])),
]
