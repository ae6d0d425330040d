"""Makes values. It shares those that compute the same, and simplifies where that always pays."""

from collections.abc import Sequence
from typing import Any

import torch

from .ir import ONE, Domain, Kind, Value, fixed
from .kernels import PAIRWISE

# More pieces than this are picked by one call, with a table.
MOST_COPIES = 4
# The right operand that leaves the left one as it is.
IDENTITY = {"add": 0.0, "sub": 0.0, "mul": 1.0, "div": 1.0, "mask": 1.0}
OPPOSITE = {"equal": "not_equal", "not_equal": "equal"}


class Builder:
    def __init__(self) -> None:
        # The layer that new values are named after.
        self.layer = ""
        self.checks: list[Value] = []
        self.selections: dict[Domain, Value] = {}
        self._known: dict[Any, Value] = {}

    def make(
        self,
        name: str,
        args: Sequence[Value | None],
        rows: Domain,
        width: int,
        kind: Kind = Kind.FLOAT,
        /,
        **attrs: Any,
    ) -> Value:
        stated = {**attrs, "data": attrs["data"].numpy().tobytes()} if "data" in attrs else attrs
        key = (name, *args, rows, width, kind, *sorted(stated.items()))
        if key not in self._known:
            self._known[key] = Value(name, tuple(args), rows, width, kind, attrs, self.layer)
        return self._known[key]

    def remake(self, old: Value, args: Sequence[Value | None], **attrs: Any) -> Value:
        return self.make(old.op, args, old.rows, old.width, old.kind, **(old.attrs | attrs))

    def once(self, key: Any, made: Domain) -> Domain:
        """The first domain that was made for `key`."""
        return self._known.setdefault(key, made)  # type: ignore[return-value,arg-type]

    # ---- Constants and views

    def constant(self, data: torch.Tensor | float, kind: Kind = Kind.FLOAT) -> Value:
        matrix = torch.atleast_2d(torch.as_tensor(data)).detach().to(kind.dtype).contiguous()
        return self.make("constant", [], fixed(len(matrix)), matrix.shape[1], kind, data=matrix)

    def spread(self, x: Value, rows: Domain, width: int) -> Value:
        """Repeats one row, or one column."""
        if (x.rows, x.width) == (rows, width):
            return x
        return self.make("copy", [unspread(x)], rows, width)

    def fill(self, number: float, rows: Domain, width: int) -> Value:
        return self.spread(self.constant(number), rows, width)

    def dense(self, x: Value) -> Value:
        """The same without gaps between its rows."""
        has_gaps = x.op == "slice" and x.rows is not ONE
        return self.make("copy", [x], x.rows, x.width) if has_gaps else x

    def reshape(self, x: Value, count: int) -> Value:
        """Cuts a fixed number of rows into another."""
        width = x.rows.most * x.width // count
        if x.rows is fixed(count):
            return x
        if x.filling is not None:
            return self.fill(x.filling, fixed(count), width)
        if x.data is not None:
            return self.constant(x.data.view(count, width))
        if x.op == "reshape":
            return self.reshape(x.operands[0], count)
        return self.make("reshape", [self.dense(x)], fixed(count), width)

    def slice(self, x: Value, start: int, width: int) -> Value:
        if width == x.width:
            return x
        if x.op == "slice":
            return self.slice(x.operands[0], x.attrs["start"] + start, width)
        if x.op == "copy" and x.operands[0].width == 1:
            return self.spread(x.operands[0], x.rows, width)
        if x.data is not None:
            return self.constant(x.data[:, start : start + width])
        if x.op != "concat":
            return self.make("slice", [x], x.rows, width, start=start)
        pieces = []
        for piece in x.operands:
            first, end = max(start, 0), min(start + width, piece.width)
            pieces += [self.slice(piece, first, end - first)] if first < end else []
            start -= piece.width
        return self.concat(pieces)

    def concat(self, pieces: Sequence[Value]) -> Value:
        flat = [
            x for piece in pieces for x in (piece.operands if piece.op == "concat" else [piece])
        ]
        if len(flat) == 1:
            return flat[0]
        return self.make("concat", flat, flat[0].rows, sum(piece.width for piece in flat))

    def take(self, x: Value, columns: torch.Tensor) -> Value:
        """The columns with these numbers."""
        count = len(columns)
        if count > 1 and (columns == columns[0]).all():
            return self.spread(self.slice(x, int(columns[0]), 1), x.rows, count)
        starts = [0, *((columns.diff() != 1).nonzero().flatten() + 1).tolist()]
        if len(starts) > 1 and x.data is not None:
            return self.constant(x.data[:, columns])
        if len(starts) > MOST_COPIES:
            return self.make(
                "gather_columns", [x, self.constant(columns, Kind.INDEX)], x.rows, count
            )
        runs = zip(starts, [*starts[1:], count])
        return self.concat([self.slice(x, int(columns[at]), end - at) for at, end in runs])

    # ---- Row by row

    def pair(self, op: str, lhs: Value, rhs: Value) -> Value:
        """An operand may be one row. A narrower one repeats each column over its share."""
        rows, width = rhs.rows if lhs.rows is ONE else lhs.rows, max(lhs.width, rhs.width)
        return self.spread(self._pair(op, unspread(lhs), unspread(rhs)), rows, width)

    def _pair(self, op: str, lhs: Value, rhs: Value) -> Value:
        if op in ("add", "mul") and lhs.data is not None and rhs.data is None:
            lhs, rhs = rhs, lhs
        rows, width = rhs.rows if lhs.rows is ONE else lhs.rows, max(lhs.width, rhs.width)
        if op in IDENTITY and rhs.filling == IDENTITY[op]:
            return lhs
        if op == "mask" and 0 in (lhs.filling, rhs.filling):
            return self.constant(0.0)
        if op == "equal" and rhs.filling == 0 and lhs.attrs.get("op") in OPPOSITE:
            return self._pair(OPPOSITE[lhs.attrs["op"]], *lhs.operands)
        if op in OPPOSITE and (same := are_equal(lhs, rhs)) is not None:
            return self.constant(float(same == (op == "equal")))
        heads = min(lhs.width, rhs.width)
        if lhs.data is not None and rhs.data is not None and heads in (1, width):
            return self.constant(PAIRWISE[op](lhs.data, rhs.data))
        family = "binary" if op in ("add", "sub", "mul", "div") else "logic"
        family = "extremum" if op in ("min", "max") else family
        if heads in (1, width):
            return self.make(family, [lhs, rhs], rows, width, op=op, fold=1)
        both = [self.dense(self.spread(x, rows, x.width)) for x in (lhs, rhs)]
        return self.make(family, both, rows, width, op=op, fold=heads)

    def map(self, family: str, function: str, x: Value, *parameters: float) -> Value:
        own = unspread(x)
        attrs = {"function": function, "parameters": tuple(map(float, parameters))}
        return self.spread(self.make(family, [own], own.rows, own.width, **attrs), x.rows, x.width)

    def folded(
        self, op: str, x: Value, others: Sequence[Value | None], fold: int, width: int, **attrs: Any
    ) -> Value:
        """A kernel that takes each row of `x` as `fold` rows."""
        args = [self.dense(x) if fold > 1 else x, *(each and self.dense(each) for each in others)]
        return self.make(op, args, x.rows, width, fold=fold, **attrs)

    def linear(self, x: Value, weights: Value, bias: Value | None, relu: bool = False) -> Value:
        fold = x.width // weights.rows.most
        return self.folded("linear", x, [weights, bias], fold, fold * weights.width, relu=relu)

    # ---- Indices

    def count_up(self, rows: Domain, repeats: Domain = ONE) -> Value:
        return self.make("count_up", [], rows, 1, Kind.INDEX, repeats=repeats)

    def floats(self, index: Value) -> Value:
        return self.make("from_indices", [index], index.rows, index.width)

    def indices(self, x: Value) -> Value:
        if x.op == "from_indices":
            return x.operands[0]
        if x.data is not None:
            return self.constant(x.data, Kind.INDEX)
        return self.make("to_indices", [x], x.rows, x.width, Kind.INDEX)

    def check(self, index: Value, bound: Domain) -> None:
        """Has the model refuse an input that makes `index` reach `bound`."""
        self.checks.append(self.make("check_indices", [index], ONE, 0, of=bound))

    def select(self, mask: Value, name: str) -> Value:
        """The positions of the rows where `mask` is true, which make a new domain."""
        if mask.filling == 1:
            return self.count_up(mask.rows)
        rows = self.once(("selection", mask), Domain(name, mask.rows.most))
        self.selections[rows] = self.make("nonzero", [self.dense(mask)], rows, 1, Kind.INDEX)
        return self.selections[rows]

    def gather(self, x: Value, index: Value) -> Value:
        if is_identity(index, x.rows):
            return x
        if unspread(x).rows is ONE and x.rows is not ONE:
            return self.spread(unspread(x), index.rows, x.width)
        if x.op == "concat" and all(piece.op == "from_indices" for piece in x.operands):
            return self.concat([self.gather(piece, index) for piece in x.operands])
        if x.op == "from_indices" and x.width == 1:
            picked = self.make("gather_indices", [x.args[0], index], index.rows, 1, Kind.INDEX)
            return self.floats(picked)
        return self.make("gather", [x, index], index.rows, x.width)

    def scatter(
        self, reduce: str, x: Value, index: Value, rows: Domain, start: Value | None = None
    ) -> Value:
        """Without `start`, a row that gets nothing is 0."""
        if is_identity(index, rows) and start is None:
            return x
        return self.make("scatter", [x, index, start], rows, x.width, reduce=reduce)

    def degrees(self, index: Value, rows: Domain) -> Value:
        return self.scatter("sum", self.fill(1, index.rows, 1), index, rows)

    def count(self, rows: Domain) -> Value:
        if rows.is_fixed:
            return self.constant(rows.most)
        return self.make("count", [], ONE, 1, of=rows)


def unspread(x: Value) -> Value:
    """What a copy repeats."""
    return x.operands[0] if x.op == "copy" else x


def is_identity(index: Value, rows: Domain) -> bool:
    return index.is_a("count_up", repeats=ONE) and index.rows is rows


def are_equal(lhs: Value, rhs: Value) -> bool | None:
    """Whether two lists of integers are known to agree everywhere, or nowhere.

    This is what finds that a graph whose self-loops were removed has none.
    """
    if not lhs.op == rhs.op == "from_indices":
        return None
    if lhs is rhs:
        return True
    left, right = lhs.operands[0], rhs.operands[0]
    if not left.op == right.op == "gather_indices" or left.args[1] is not right.args[1]:
        return None
    positions = left.operands[1]
    if positions.op != "nonzero" or not positions.operands[0].is_a("logic", op="not_equal"):
        return None
    compared = {x.args[0] for x in positions.operands[0].operands if x.op == "from_indices"}
    return False if compared == {left.args[0], right.args[0]} else None
