"""The checks on entry, and the functions that come with a model's `run` in C."""

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from ..graph.domains import Array
from ..learning.stored import VERSION
from ..loops import ir
from ..loops.ir import Buffer, Kind
from ..samples import SelfTest

if TYPE_CHECKING:
    from .c import C


class Refusal(NamedTuple):
    """The last three are those of a `kl_detail`."""

    condition: str
    status: str
    argument: str
    values: str = "0, 0, 0"


class Span(NamedTuple):
    pointer: str
    member: str
    bytes: str
    is_written: bool
    # The start of a condition: that it has any elements.
    if_any: str = ""
    array: Array | None = None


def entry(c: "C") -> Iterator[list[Refusal]]:
    """All that can be checked before any data is read. Between, it declares what that needs."""
    code, arena = c.code, c.macro("arena_bytes")
    yield [Refusal("io == NULL", "NULL", "io")]
    for rows in code.given:
        count, member = c.text(code.counts[rows]), f"num_{c.sets[rows]}"
        most = c.macro(f"max_{c.sets[rows]}")
        c.line(f"const size_t {count} = io->{member};")
        yield [Refusal(f"{count} < 1", "OUT_OF_DOMAIN", member)] * rows.least
        yield [Refusal(f"{count} > {most}", "TOO_LARGE", member, f"0, {most}, {count}")]
    c.block(code.prologue)
    yield [Refusal(f"arena_bytes < {arena}", "TOO_SHORT", "arena", f"0, {arena}, arena_bytes")]
    spans = [Span("arena", "arena", arena, True)]
    for buffer in c.arrays():
        assert buffer.array
        array, name = buffer.array, c.named(buffer)
        length, member = code.counts[array.rows], c.members[array]
        c.line(f"{c.element_type(buffer)} *const {name} = io->{member};")
        if_any = f"{c.text(length)} && " * (not array.rows.least)
        twin = None if buffer in code.inputs and buffer in code.outputs else array
        spans.append(
            Span(name, member, c.text(length * (4 * array.width)), buffer.is_written, if_any, twin)
        )
    if c.layout:
        is_step = not code.layout
        c.line(f"{'const ' * (not is_step)}{c.name}_learned *const learned = io->learned;")
        spans.append(Span("learned", "learned", "sizeof *learned", is_step))
        spans += [Span("loss", "loss", "sizeof *loss", True)] * is_step
    yield [Refusal(f"{x.if_any}{x.pointer} == NULL", "NULL", x.member) for x in spans]
    if code.plan_hash is not None:
        c.line("const weights_type *const weights = io->weights ? io->weights : &built_in;")
        spans.append(Span("weights", "weights", "sizeof *weights", False))
    addresses = [f"(uintptr_t){x.pointer}" for x in spans]
    if any(isinstance(x, ir.Declare) and x.buffer.kind is Kind.I64 for x in ir.walk(code.body)):
        addresses[0] = f"({addresses[0]} | {addresses[0]} % LONG_WORD / WORD)"
    yield [Refusal(address, "MISALIGNED", x.member) for address, x in zip(addresses, spans)]
    for a, b in combinations([*spans, Span("io", "io", "sizeof *io", False)], 2):
        may_be_one = (
            a.array and b.array and a.array.may_be(b.array) and a.is_written != b.is_written
        )
        tests = (
            a.if_any
            + b.if_any * (b.if_any != a.if_any)
            + f"{a.pointer} != {b.pointer} && " * bool(may_be_one)
        )
        meets = f"{tests}meet({a.pointer}, {a.bytes}, {b.pointer}, {b.bytes})"
        yield [Refusal(meets, "OVERLAP", (b if b.is_written else a).member)] * (
            a.is_written or b.is_written
        )
    if code.plan_hash is not None:
        yield [Refusal(f"weights->hash != {code.plan_hash}u", "BAD_WEIGHTS", "weights")]
    if c.layout:
        marks = {"version": VERSION, "hash": c.layout.hash}
        yield [Refusal(f"learned->{x} != {n}u", "BAD_WEIGHTS", "learned") for x, n in marks.items()]


def check_entry(c: "C") -> None:
    for group in filter(None, entry(c)):
        conditions = [x.condition for x in group]
        is_alignment = group[0].status == "MISALIGNED"
        c.refuse(
            [f"({' | '.join(conditions)}) % WORD"] if is_alignment else conditions, group[0].status
        )


def run_detailed(c: "C") -> None:
    """It looks for the cause only after a refusal, so `run` pays nothing for it."""

    def name(refusal: Refusal) -> None:
        condition = refusal.condition + " % WORD" * (refusal.status == "MISALIGNED")
        cause = f'"{refusal.argument[:27]}", {refusal.values}'
        test = f"status == KL_ERR_{refusal.status} && {condition}"
        # Past these, nothing more may be read.
        test = condition if refusal.status in ("NULL", "TOO_LARGE") else test
        c.line(f"if ({test}) return explained(why, status, {cause});")

    with c.function("run_detailed"):
        c.line(f"const kl_status status = {c.name}_run(io, arena, arena_bytes);")
        c.line("if (status == KL_OK || why == NULL) return status;")
        for group in entry(c):
            for refusal in group:
                name(refusal)
        for made in (x for x in c.code.prologue if isinstance(x, ir.Let)):
            c.line(f"(void){c.named(made.var)};")
        for buffer, refusal in dict(bad_elements(c)).items():
            assert buffer.array
            length = c.text(c.code.counts[buffer.array.rows] * buffer.array.width, 4)
            with c.braces(
                f"for (size_t at = 0; status == KL_ERR_{refusal.status} && at < {length}; at++)"
            ):
                c.line(
                    f"if ({refusal.condition}) return explained(why, status, "
                    f'"{refusal.argument[:27]}", {refusal.values});'
                )
        c.line('return explained(why, status, "", 0, 0, 0);')


def bad_elements(c: "C") -> Iterator[tuple[Buffer, Refusal]]:
    """For an element `at` of an input. A later test of the same input is the stricter."""
    checks = [x for x in ir.walk(c.code.body) if isinstance(x, ir.Require)]
    if any(x.value.name.endswith("overflow") for x in checks):
        for buffer in (x for x in c.code.inputs if x.kind is Kind.F32 and x.array):
            is_vast = f"(bits_of({c.named(buffer)}[at]) & 0x7f800000) == 0x7f800000"
            yield buffer, Refusal(is_vast, "RANGE", c.members[buffer.array], "at, 0, 0")  # type: ignore[index]
    for check in checks:
        span = check.source.span if check.source else None
        buffer = span.buffer if isinstance(span, ir.Pointer) else span  # type: ignore[assignment]
        if not isinstance(buffer, Buffer) or not buffer.array or check.stop is None:
            continue
        counts = [x for x in ir.walk(check.stop) if isinstance(x, ir.Var)]
        if all(x.counts in c.code.given for x in counts) and (span is buffer or not counts):
            element, stop = f"{c.named(buffer)}[at]", c.text(check.stop.to(Kind.U32), 9)
            values = f"at, (size_t){stop}, (size_t){element}"
            is_outside = f"(uint32_t){element} >= {stop}"
            if (check.low or 0) >= 0:
                yield (
                    buffer,
                    Refusal(is_outside, check.status.name, c.members[buffer.array], values),
                )


def self_test(c: "C", test: SelfTest) -> None:
    def stored(array: Array, word: str, data: object) -> str:
        buffer = Buffer(word, Kind.holding(array.type), 0, data=data.flatten())  # type: ignore[attr-defined]
        name, buffer.length = f"{word}_{c.members[array]}", max(len(buffer.data), 1)  # type: ignore[arg-type]
        place = f'APART(".rodata.{c.name}_self_test")'
        c.lines.append(
            f"    static const {buffer.kind.c} {name}[] {place} = "
            f"{{{c.elements(buffer).strip() or 0}}};"
        )
        return name

    with c.function("self_test"):
        given = {x: stored(x, "given", data) for x, data in test.inputs.items()}
        wanted = {x: stored(x, "wanted", data) for x, data in test.outputs.items()}
        c.line(f"{c.name}_io io;")
        c.refuse(["arena == NULL"], "NULL")
        c.refuse([f"arena_bytes < {c.macro('self_test_bytes')}"], "TOO_SHORT")
        c.refuse(["(uintptr_t)arena % WORD"], "MISALIGNED")
        c.lines += [f"    io.num_{c.sets[rows]} = {test.counts[rows]};" for rows in c.code.given]
        c.lines += ["    io.weights = NULL;"] * (c.code.plan_hash is not None)
        c.lines += [
            f"    io.{c.members[x]} = {name};" for x, name in given.items() if x not in wanted
        ]
        used = c.code.arena_bytes // 4
        if c.layout:
            c.line(f"{c.name}_reset(io.learned = (void *)((float *)arena + {used}));")
            used += c.layout.size // 4
        for array, data in test.outputs.items():
            member, each = (
                f"io.{c.members[array]}",
                f"for (size_t at = 0; at != {data.numel()}; at++)",
            )
            c.line(f"{member} = ({Kind.holding(array.type).c} *)arena + {used};")
            c.lines += [f"    {each} {member}[at] = {given[array]}[at];"] if array in given else []
            used += data.numel()
        c.line(f"const kl_status status = {c.name}_run(&io, arena, {c.macro('arena_bytes')});")
        c.line("if (status != KL_OK) return status;")
        for array, data in test.outputs.items():
            found, due = f"io.{c.members[array]}[at]", f"{wanted[array]}[at]"
            differs = f"{found} != {due}"
            if array.type.is_float and test.is_exact:
                differs = f"bits_of({found}) != bits_of({due})"
            elif array.type.is_float:
                differs = f"!is_near({found}, {due}, {c.element(test.tolerance(array), Kind.F32)})"
            with c.braces(f"for (size_t at = 0; at != {data.numel()}; at++)"):
                c.line(f"if ({differs}) return KL_ERR_SELF_TEST;")
        c.line("return KL_OK;")


def check_weights(c: "C") -> None:
    with c.function("check_weights"):
        c.line("const weights_type *const weights = blob;")
        c.refuse(["blob == NULL"], "NULL")
        c.refuse(["(uintptr_t)blob % WORD"], "MISALIGNED")
        c.refuse(["bytes != sizeof *weights"], "BAD_WEIGHTS")
        c.refuse(
            [f"weights->hash != {c.code.plan_hash}u", "weights->bytes != bytes"], "BAD_WEIGHTS"
        )
        c.refuse(["weights->crc != crc_of((const uint8_t *)blob + 12, bytes - 12)"], "BAD_WEIGHTS")
        c.line("return KL_OK;")
