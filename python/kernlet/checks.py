"""Finds the indices that must be checked on the device."""

from .builder import Builder, is_identity
from .ir import EXACT_INTEGERS, Domain, Kind, Program, Value


def index_checks(b: Builder, program: Program) -> list[Value]:
    """Every index is checked before an output is touched, unless it cannot be out of range."""

    def bound(index: Value) -> Domain | None:
        if index.op == "gather_indices":
            return bound(index.operands[0])
        if index.op == "count_up":
            return index.rows if is_identity(index, index.rows) else (*index.rows.factors, None)[0]
        if index.op == "input":
            return program.nodes if index.attrs["array"].is_end else None
        return index.operands[0].rows if index.op in ("nonzero", "knn") else None

    def is_safe(index: Value, rows: Domain) -> bool:
        if index.data is not None:
            return int(index.data.max()) < (rows.most if rows.is_fixed else rows is program.nodes)
        if index.op == "count_up" and rows.is_fixed:
            return (
                index.rows.most <= rows.most * index.attrs["repeats"].most and index.rows.is_fixed
            )
        return bound(index) is rows

    needed = []
    if program.nodes:
        ends = [array for array in program.inputs if array.is_end]
        lists = [b.make("input", [], end.rows, 1, Kind.INDEX, array=end) for end in ends]
        needed += [(each, program.nodes) for each in lists]
    for value in program.values():
        picks = []
        if value.op in ("gather", "gather_indices", "sum_edges"):
            picks.append((value.operands[1], value.operands[0].rows))
        if value.op in ("scatter", "put", "sum_edges"):
            picks.append((value.operands[1 + (value.op == "sum_edges")], value.rows))
        needed += [pick for pick in picks if not is_safe(*pick)]
    b.layer = ""
    for index, rows in needed:
        b.check(index, rows)
    # A row of something is small enough anyway.
    own = [
        x for x in program.checks if x.attrs["of"] is not EXACT_INTEGERS or not bound(x.operands[0])
    ]
    return list(dict.fromkeys([*b.checks[len(b.checks) - len(needed) :], *own]))
