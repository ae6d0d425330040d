"""Rewrites a program to compute in 8 bits.

Products and aggregations always do, and want their inputs so. Any other step does if it has an int8
form, its inputs come in 8 bits anyway, and its result is wanted so. The rest stay in floats, and
take the whole sums of a product or aggregation before them where nothing needs those rounded.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch

from ..builder import Builder
from ..errors import CompileError
from ..ir import ONE, Kind, Program, Value, fixed
from ..kernels import KERNELS
from ..passes import Uses
from .calibration import Ranges
from .numbers import FINEST, Form, pack

# With more, a sum could overflow.
MOST_WEIGHTED_EDGES, MOST_EDGES, MOST_INPUTS = 33_025, 8_421_504, 20_000
MOVES = ("slice", "reshape", "gather", "concat")


def divide_after_summing(b: Builder, value: Value, uses: Uses) -> Value | None:
    """Attention's shares are too small for 8 bits at a node with many edges, but its exponentials
    fit."""
    weights = value.args[3] if value.is_a("sum_edges", own=0.0) else None
    if not weights or not weights.is_a("binary", op="div"):
        return None
    powers, totals = weights.operands
    if (
        totals.op != "gather"
        or totals.args[1] is not value.args[2]
        or (powers.rows, powers.width) != (weights.rows, weights.width)
    ):
        return None
    total = totals.operands[0]
    # A node without edges has nothing to divide.
    divisor = b.pair("add", total, b.pair("equal", total, b.constant(0.0)))
    return (
        b.pair("div", b.remake(value, [*value.args[:3], b.dense(powers)]), divisor)
        if total.rows is value.rows
        else None
    )


class Aggregation(NamedTuple):
    reduce: str
    x: Value
    src: Value
    dst: Value
    weights: Value | None = None


def aggregation(b: Builder, value: Value) -> Aggregation | None:
    args = value.operands
    if value.is_a("sum_edges", own=0.0) and value.width > 1:
        most = MOST_WEIGHTED_EDGES if value.args[3] else MOST_EDGES
        return Aggregation("sum", *args) if args[1].rows.most <= most else None
    if (
        value.op == "scatter"
        and value.attrs["reduce"] != "sum"
        and len(args) == 2
        and args[0].op == "gather"
    ):
        return Aggregation(value.attrs["reduce"], *args[0].operands, args[1])  # type: ignore[call-arg]
    if (
        value.is_a("binary", op="div")
        and (total := aggregation(b, args[0]))
        and total.reduce == "sum"
        and not total.weights
    ):
        if total.dst.data is not None and args[1].data is not None:
            counts = total.dst.data[:, 0].bincount(minlength=value.rows.most).clamp(min=1)
            is_mean = bool((args[1].data == counts.unsqueeze(1)).all())
        else:
            is_mean = args[1] is b.pair("max", b.degrees(total.dst, value.rows), b.constant(1.0))
        return total._replace(reduce="mean") if is_mean else None
    return None


def is_product(value: Value) -> bool:
    constants = value.operands[1:]
    return (
        value.op == "linear"
        and all(x.data is not None and x.data.isfinite().all() for x in constants)
        and constants[0].rows.most <= MOST_INPUTS
    )


def is_function(value: Value) -> bool:
    """Of each element of its first argument alone."""
    is_pair = value.op in ("binary", "extremum") and value.operands[1].filling is not None
    return value.op in ("activate", "unary") or is_pair


def terms(value: Value) -> tuple[Value, float, Value] | None:
    """`lhs`, `factor` and `rhs` of a sum, a difference or a product that int8 has a form for."""
    if not value.is_a("binary", fold=1) or value.attrs["op"] == "div":
        return None
    for lhs, rhs in [value.operands, value.operands[::-1]][
        : 1 if value.attrs["op"] == "sub" else 2
    ]:
        if (lhs.rows, lhs.width) == (value.rows, value.width) and (
            rhs.width == value.width or rhs.data is not None
        ):
            factor = -1.0 if value.attrs["op"] == "sub" else 1.0
            if (
                value.attrs["op"] != "mul"
                and rhs.is_a("binary", op="mul")
                and (scale := rhs.operands[1].filling)
            ):
                return lhs, factor * scale, rhs.operands[0]
            return lhs, factor, rhs
    return None


class Quantiser:
    def __init__(self, b: Builder, program: Program, ranges: Ranges) -> None:
        self.b, self.program, self.ranges, self.uses = b, program, ranges, program.uses()
        # For each value with an int8 form, the values that this takes in 8 bits.
        self.inputs: dict[Value, Sequence[Value]] = {}
        # Those that come in 8 bits without a conversion, and those that something takes so.
        self.native: set[Value] = set()
        self.wanted: set[Value] = set()
        # Those that something takes as floats.
        self.live = {*program.results, *program.checks, *program.selections.values()}
        # A value may be rounded for the range of its only user: a ReLU, or a concatenation.
        self.range_of: dict[Value, Value] = {}
        self.bytes: dict[Value, Value] = {}
        self.floats: dict[Value, Value] = {}
        self.origins: dict[Value, Value] = {}

    def survey(self, values: list[Value]) -> None:
        anchors: set[Value] = set()
        for value in values:
            if found := aggregation(self.b, value):
                inputs = [found.x]
            elif is_product(value) or is_function(value) or value.op in ("pool", *MOVES):
                inputs = value.operands if value.op == "concat" else value.operands[:1]
            elif pair := terms(value):
                inputs = [pair[0], pair[2]]
            else:
                continue
            anchors |= {value} if found or is_product(value) else set()
            # An aggregation's own input is in 8 bits anyway, as for GIN's sum of a node and its
            # neighbours.
            given = {x for each in inputs if each in anchors for x in self.inputs[each]}
            if value in anchors or all(
                x in self.native or x in given or x.data is not None for x in inputs
            ):
                self.native.add(value)
            if value in self.native or value.op in MOVES:
                self.inputs[value] = inputs
        live = self.live
        for value in reversed(values):
            if value in self.inputs and (
                value in self.wanted or (value in anchors and value in live)
            ):
                self.wanted.update(self.inputs[value])
                for x in (
                    self.inputs[value]
                    if value.op == "concat" or value.is_a("activate", function="relu")
                    else []
                ):
                    if self.uses[x] == 1 and x.op not in MOVES:
                        self.range_of[x] = self.range_of.get(value, value)
                if found := aggregation(self.b, value):
                    live.update(filter(None, found[2:]))
                elif value in live and value not in self.native:
                    live.update(value.operands)
                elif value.op == "gather":
                    live.add(value.operands[1])
            elif value in live or value in self.wanted:
                live.update(value.operands)

    def form(self, value: Value, *steps: float) -> Form:
        """`steps` are those of what it is made from."""
        low, high = self.ranges.get(self.range_of.get(value, value), (math.nan, math.nan))
        if not math.isfinite(high - low):
            problem = "has no rows in" if math.isnan(low) else "is not finite on"
            raise CompileError(
                f"a result of {value.layer or 'forward'} {problem} the examples of int8="
            )
        return Form.covering(low, high, FINEST * max(steps, default=0))

    def make(
        self, op: str, args: Sequence[Value | None], like: Value, form: Form | None, **attrs: Any
    ) -> Value:
        kind, attrs = (Kind.BYTE, attrs | {"form": form}) if form else (Kind.SUM, attrs)
        return self.b.make(op, args, like.rows, like.width, kind, **attrs)

    def rounded(self, x: Value, form: Form) -> Value:
        if x.data is not None:
            return self.make("constant", [], x, form, data=form.quantize(x.data))
        return self.make("quantize", [x], x, form)

    def dense(self, x: Value) -> Value:
        return self.make("copy_i8", [x], x, x.form) if x.op == "slice" and x.rows is not ONE else x

    def product(self, value: Value, is_rounded: bool) -> Value:
        source, weights, *bias = value.operands
        x, fold = self.bytes[source], value.attrs["fold"]
        assert x.form and weights.data is not None
        matrix = weights.data.double().T
        shift = bias[0].attrs["data"][0].double() if bias else torch.zeros(len(matrix))
        scales = (
            (matrix.abs().amax(1) / 127)
            .maximum(shift.abs() / x.form.scale / (1 << 28))
            .clamp(min=1e-20)
            .float()
        )
        steps = x.form.scale * scales.double()
        form = (
            self.form(value, float(steps.max()))
            if is_rounded
            else Form.covering(0, 0, float(steps.max()))
        )
        low = form.zero_point if value.attrs["relu"] else -128
        integers = (matrix / scales.unsqueeze(1)).round().long(), (shift / steps).round().long()
        args = [
            self.dense(x) if fold > 1 else x,
            self.b.constant(pack(*integers, scales, x.form, form, low), Kind.SUM),
        ]
        if is_rounded:
            return self.make("linear_i8", args, value, form, fold=fold)
        reals = self.widened(
            self.make("linear_sums_i8", args, value, None, fold=fold), steps.repeat(fold)
        )
        return self.b.map("activate", "relu", reals) if value.attrs["relu"] else reals

    def widened(self, sums: Value, steps: torch.Tensor | float) -> Value:
        return self.b.make("dequantize_sums", [sums, self.b.constant(steps)], sums.rows, sums.width)

    def aggregate(self, value: Value, found: Aggregation, is_rounded: bool) -> Value:
        b, x, src, dst = self.b, self.bytes[found.x], self.floats[found.src], self.floats[found.dst]
        offsets = fixed(value.rows.most + 1)
        if dst.data is not None:
            order = b.constant(dst.data.argsort(dim=0, stable=True), Kind.INDEX)
            indptr = b.constant(
                (dst.data[:, 0] + 1).bincount(minlength=offsets.most).cumsum(0)[:, None], Kind.INDEX
            )
        else:
            order = b.make("edge_order", [dst], dst.rows, 1, Kind.INDEX, of=value.rows)
            indptr = b.make("edge_offsets", [dst], offsets, 1, Kind.INDEX, of=value.rows)

        def in_order(each: Value) -> Value:
            if each.data is not None and order.data is not None:
                return b.constant(each.data[order.data[:, 0]], each.kind)
            op = "gather_indices" if each.kind == Kind.INDEX else "gather"
            return b.make(op, [each, order], each.rows, each.width, each.kind)

        assert x.form
        weights, step = None, x.form.scale
        if found.weights:
            form = self.form(found.weights)
            weights, step = (
                self.rounded(in_order(self.floats[found.weights]), form),
                step * form.scale,
            )
        args = [x, indptr, in_order(src), weights]
        if is_rounded:
            return self.make(
                "aggregate_i8", args, value, self.form(value, step), reduce=found.reduce
            )
        return self.widened(self.make("aggregate_sums_i8", args, value, None), step)

    def in_bytes(self, value: Value) -> Value:
        """Of a value that has an int8 form."""
        if found := aggregation(self.b, value):
            return self.aggregate(value, found, True)
        if is_product(value):
            return self.product(value, True)
        args = [self.bytes[x] for x in self.inputs[value]]
        x, steps = args[0], [arg.attrs["form"].scale for arg in args]
        assert x.form
        if value.op == "gather":
            return self.make("gather_i8", [x, self.floats[value.operands[1]]], value, x.form)
        if value.op in ("slice", "reshape"):
            return self.make(
                value.op,
                [self.dense(x) if value.op == "reshape" else x],
                value,
                x.form,
                **value.attrs,
            )
        if value.op in ("concat", "pool"):
            return self.make(
                {"pool": "pool_i8"}.get(value.op, value.op),
                args,
                value,
                self.form(value, *steps),
                **value.attrs,
            )
        if value.is_a("activate", function="relu") and x.form.zero_point == -128:
            return x
        if is_function(value):
            every = x.form.dequantize(torch.arange(-128, 128)[None])
            own = {key: item for key, item in value.attrs.items() if key != "fold"}
            results = KERNELS[value.op].evaluate(
                every, *(each.data for each in value.operands[1:]), **own, out=None
            )
            form = self.form(value)
            return self.make(
                "lookup_i8", [x, self.b.constant(form.quantize(results), Kind.BYTE)], value, form
            )
        _, factor, _ = terms(value) or (None, 1.0, None)
        if value.attrs["op"] == "mul":
            return self.make("multiply_i8", args, value, self.form(value, math.prod(steps)))
        return self.make(
            "add_i8", args, value, self.form(value, steps[0], abs(factor) * steps[1]), factor=factor
        )

    def in_floats(self, value: Value) -> Value:
        found = aggregation(self.b, value)
        if value not in self.bytes and found and found.reduce != "sum":
            self.bytes[value] = self.aggregate(value, found, True)
        if value in self.bytes and value in self.native:
            return self.b.make("dequantize", [self.bytes[value]], value.rows, value.width)
        if found:
            return self.aggregate(value, found, False)
        if is_product(value):
            return self.product(value, False)
        return self.b.remake(value, [arg and self.floats[arg] for arg in value.args])

    def run(self) -> Program:
        values = self.program.values()
        self.survey(values)
        for value in values:
            self.b.layer = value.layer
            if value in self.wanted and value in self.inputs:
                self.bytes[value] = self.in_bytes(value)
            if value in self.live or (value in self.wanted and value not in self.bytes):
                self.floats[value] = self.in_floats(value)
            if value in self.wanted and value not in self.bytes:
                self.bytes[value] = self.rounded(self.floats[value], self.form(value))
            for made in (self.bytes, self.floats):
                if value in made and (made is self.floats or not self.is_clipped(value)):
                    self.origins[made[value]] = value
        old = self.program
        return replace(
            old,
            results=[self.floats[value] for value in old.results],
            checks=[self.floats[value] for value in old.checks],
            selections={
                rows: self.floats[x] for rows, x in old.selections.items() if x in self.floats
            },
        )

    def is_clipped(self, value: Value) -> bool:
        return self.range_of.get(value, value).op == "activate" and value in self.range_of
