"""The int8 calls, in the manner of `kernlet.kernels`. `forms` has the `Form` of each int8
operand."""

import torch
from torch import Tensor

from ..kernels import KERNELS, REDUCERS, Kernel, kernel
from .numbers import Form, ratio, rescaled, run_packed, shifted, single

Forms = dict[str, Form]
EDGES_IN_C = "{indptr:list} + {first}, {src:rows}, {src:list}, {x}, {weights}, {out})"
EDGES_IN_RUST = "&{indptr:room}[{first}..][..={out:rows}], {src:list}, {x}, {weights:?}, {out})"


@kernel("x", "quantize_i8({x}, {out})", "int8::quantize(backend, {x}, {out})")
def quantize(x: Tensor, out: Tensor, forms: Forms) -> Tensor:
    return forms["out"].quantize(x)


@kernel("x", "dequantize_i8({x}, {out})", "int8::dequantize(backend, {x}, {out})")
def dequantize(x: Tensor, out: Tensor, forms: Forms) -> Tensor:
    return forms["x"].dequantize(x)


@kernel(
    "x scales*",
    "dequantize_sums({x}, {scales:list}, {scales:len}, {out})",
    "int8::dequantize_sums(backend, {x}, {scales:list}, {out})",
)
def dequantize_sums(x: Tensor, scales: Tensor, out: Tensor) -> Tensor:
    return x.float() * scales


@kernel(
    "x packed*",
    "linear_i8({x}, {packed:list}, {packed:len}, {out})",
    "int8::linear(backend, {x}, {packed:list}, {out})",
)
def linear_i8(x: Tensor, packed: Tensor, out: Tensor, forms: Forms) -> Tensor:
    return run_packed(x, packed[0])[1]


@kernel(
    "x packed*",
    "linear_sums_i8({x}, {packed:list}, {packed:len}, {out})",
    "int8::linear_sums(backend, {x}, {packed:list}, {out})",
)
def linear_sums_i8(x: Tensor, packed: Tensor, out: Tensor, forms: Forms) -> Tensor:
    return run_packed(x, packed[0])[0]


@kernel(
    "x* indptr* src* weights*",
    "aggregate_sums_i8(" + EDGES_IN_C,
    "int8::aggregate_sums(backend, " + EDGES_IN_RUST,
)
def aggregate_sums_i8(
    x: Tensor,
    indptr: Tensor,
    src: Tensor,
    weights: Tensor | None,
    first: int,
    out: Tensor,
    forms: Forms,
    reduce: str = "sum",
) -> Tensor:
    ends = indptr[first : first + len(out) + 1, 0].long()
    terms = forms["x"].steps(x[src[ends[0] : ends[-1], 0]])
    if weights is not None:
        own = forms["weights"].steps(weights[ends[0] : ends[-1]])
        terms = terms * own.repeat_interleave(x.shape[1] // weights.shape[1], 1)
    nodes = torch.repeat_interleave(ends.diff()).unsqueeze(1).expand_as(terms)
    how = REDUCERS["sum" if reduce == "mean" else reduce].__name__
    return terms.new_zeros(out.shape).scatter_reduce(0, nodes, terms, how, include_self=False)


@kernel(
    "x* indptr* src* weights*",
    "aggregate_i8({reduce:KL_REDUCE_}, " + EDGES_IN_C,
    "int8::aggregate(backend, {reduce:Reduce}, " + EDGES_IN_RUST,
)
def aggregate_i8(
    x: Tensor,
    indptr: Tensor,
    src: Tensor,
    weights: Tensor | None,
    first: int,
    out: Tensor,
    forms: Forms,
    reduce: str,
) -> Tensor:
    sums = aggregate_sums_i8(x, indptr, src, weights, first, out, forms, reduce)
    step = single(forms["x"].scale * (forms["weights"].scale if weights is not None else 1))
    counts = (
        indptr[first : first + len(out) + 1].diff(dim=0).clamp(min=1) if reduce == "mean" else 1
    )
    return forms["out"].saturate(rescaled(sums, torch.tensor(step / forms["out"].scale) / counts))


@kernel(
    "x*",
    "pool_i8({reduce:KL_REDUCE_}, {x}, {out})",
    "int8::pool(backend, {reduce:Reduce}, {x}, {out})",
)
def pool_i8(x: Tensor, reduce: str, out: Tensor, forms: Forms) -> Tensor:
    rows = torch.arange(len(x) + 1).unsqueeze(1)
    return aggregate_i8(x, rows[[0, -1]], rows, None, 0, out, forms, reduce)


@kernel(
    "lhs rhs",
    "add_i8({lhs}, {factor}, {rhs}, {out})",
    "int8::add(backend, {lhs}, {factor}, {rhs}, {out})",
)
def add_i8(lhs: Tensor, rhs: Tensor, factor: float, out: Tensor, forms: Forms) -> Tensor:
    steps = [forms["lhs"].scale, single(single(factor) * forms["rhs"].scale)]
    multipliers, shifts = ratio(torch.tensor(steps) / forms["out"].scale)
    left, right = shifted(2 * multipliers, shifts - shifts.min() + 1)
    total = forms["lhs"].steps(lhs) * left + forms["rhs"].steps(rhs) * right
    return forms["out"].saturate(shifted(total, shifts.min()))


@kernel(
    "lhs rhs", "multiply_i8({lhs}, {rhs}, {out})", "int8::multiply(backend, {lhs}, {rhs}, {out})"
)
def multiply_i8(lhs: Tensor, rhs: Tensor, out: Tensor, forms: Forms) -> Tensor:
    step = single(forms["lhs"].scale * forms["rhs"].scale) / forms["out"].scale
    return forms["out"].saturate(rescaled(forms["lhs"].steps(lhs) * forms["rhs"].steps(rhs), step))


@kernel(
    "x table*", "lookup_i8({table:list}, {x}, {out})", "int8::lookup(&{table:room}, {x}, {out})"
)
def lookup_i8(x: Tensor, table: Tensor, out: Tensor, forms: Forms) -> Tensor:
    return table[0, x.long() + 128]


@kernel(
    "x* index", "gather_i8({x}, {index:list}, {out})", "int8::gather({x}, {index:list?}, {out})"
)
def gather_i8(x: Tensor, index: Tensor | None, out: Tensor, forms: Forms) -> Tensor:
    steps = forms["x"].steps(x if index is None else x[index[:, 0]])
    return forms["out"].saturate(rescaled(steps, forms["x"].scale / forms["out"].scale))


KERNELS["copy_i8"] = Kernel(
    "x",
    "gather_i8({x}, NULL, {out})",
    "int8::gather({x}, None, {out})",
    lambda x, out, forms: gather_i8(x, None, out, forms),
)


@kernel(
    "dst*",
    "sort_edges({of}, {dst:rows}, {dst:list}, {spare:list}, {out:list})",
    "sort_edges({dst:list}, &mut {spare:room}[..={of}], {out:list})",
)
def edge_order(dst: Tensor, of: int, spare: Tensor, out: Tensor) -> Tensor:
    return dst.argsort(dim=0, stable=True)


@kernel(
    "dst*",
    "sort_edges({of}, {dst:rows}, {dst:list}, {out:list}, {spare:list})",
    "sort_edges({dst:list}, &mut {out:room}[..={of}], {spare:list})",
)
def edge_offsets(dst: Tensor, of: int, spare: Tensor, out: Tensor) -> Tensor:
    return (dst[:, 0] + 1).bincount(minlength=len(out)).cumsum(0).unsqueeze(1)
