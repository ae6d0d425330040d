"""Rewrites a program to compute in 8 bits, where its survey says so."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from ..builder import Builder
from ..errors import CompileError
from ..ir import ONE, Kind, Program, Value, fixed
from ..kernels import KERNELS
from .calibration import Ranges
from .numbers import FINEST, Form, pack
from .survey import Aggregation, Survey, aggregation, is_function, is_product, terms


class Quantiser:
    def __init__(self, b: Builder, program: Program, ranges: Ranges) -> None:
        self.b, self.program, self.ranges, self.survey = b, program, ranges, Survey(b, program)
        # Each old value in 8 bits and in its own type, and for each new one the old.
        self.bytes: dict[Value, Value] = {}
        self.floats: dict[Value, Value] = {}
        self.origins: dict[Value, Value] = {}

    def form(self, value: Value, *steps: float) -> Form:
        """`steps` are those of what it is made from."""
        low, high = self.ranges.get(self.survey.range_of.get(value, value), (math.nan, math.nan))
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
        args = [self.bytes[x] for x in self.survey.inputs[value]]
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
        if value in self.bytes and value in self.survey.native:
            return self.b.make("dequantize", [self.bytes[value]], value.rows, value.width)
        if found:
            return self.aggregate(value, found, False)
        if is_product(value):
            return self.product(value, False)
        return self.b.remake(value, [arg and self.floats[arg] for arg in value.args])

    def run(self) -> Program:
        for value in self.program.values():
            self.b.layer = value.layer
            if value in self.survey.wanted and value in self.survey.inputs:
                self.bytes[value] = self.in_bytes(value)
            if value in self.survey.live or (
                value in self.survey.wanted and value not in self.bytes
            ):
                self.floats[value] = self.in_floats(value)
            if value in self.survey.wanted and value not in self.bytes:
                self.bytes[value] = self.rounded(self.floats[value], self.form(value))
            for made in (self.bytes, self.floats):
                if value in made and (made is self.floats or not self.survey.is_clipped(value)):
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
