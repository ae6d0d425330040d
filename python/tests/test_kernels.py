"""The library's microkernels do what the loop IR defines, on every core."""

from itertools import product
from pathlib import Path

import pytest

from firmware.tools import IS_ALL, ROOT, WITH_ARCHIVES
from kernlet.emulation.boards import HOST, SOFTFP, library, prepare
from kernlet.loops.folds import sort_kernel
from kernlet.loops.ir import Code, Kind
from kernlet.loops.learned import outer_kernel
from kernlet.loops.products import float_kernel, integer_kernel
from kernlet.loops.windows import depthwise_kernel
from kernlet.render.c import COMPILERS, HELPERS, C
from kernlet.version import INTERFACE

HALF, BYTE = Kind.I16, Kind.I8
LONG = [(HALF, HALF, HALF), *((x, BYTE, y) for x in (HALF, BYTE) for y in (HALF, BYTE))]


def calls():
    yield from ((sort_kernel(), "SORT", [count]) for count in (1, 2, 17, 200))
    yield from ((outer_kernel(), "OUTER", shape) for shape in [(1, 16), (7, 37)])
    yield depthwise_kernel(Kind.F32, False), "CHANNELS", [1]
    for relu in (False, True):
        yield depthwise_kernel(HALF, relu), "CHANNELS", [0]
        for outputs in range(1, 17):
            yield float_kernel(outputs, False, relu), "FLOATS", [outputs, "ONE_BLOCK"]
        yield float_kernel(16, True, relu), "FLOATS", [48, "THREE_BLOCKS"]
        for pairs in range(1, 9):
            kernel, outputs = integer_kernel(HALF, HALF, HALF, pairs, relu), 1 + pairs % 5
            yield kernel, "INTEGERS", [2, 2, 2, 2 * pairs, outputs, outputs]
        for kinds, (depth, outputs) in product(LONG, [(8, 4), (16, 4), (32, 4), (56, 12)]):
            shape = [depth, outputs, outputs << 16 | depth]
            yield integer_kernel(*kinds, 0, relu), "INTEGERS", [*(x.size for x in kinds), *shape]


def rendered(kernels, is_portable):
    c = C(Code([], [], [], {}, [], [], [], []), "net", is_portable)
    for kernel in kernels:
        c.names[kernel] = c.symbol(kernel) or kernel.name
        c.routine(kernel)
    return c.taken_lines()


@pytest.mark.toolchains
@pytest.mark.parametrize(
    "board", [HOST, *WITH_ARCHIVES, *[SOFTFP] * IS_ALL], ids=lambda board: board.name
)
def test_each_kernel_agrees_with_its_definition(board, tmp_path):
    prepare([board])
    kernels, prefix = dict.fromkeys(kernel for kernel, *_ in calls()), f"kl_private_{INTERFACE}_"
    exported = {x.removeprefix(prefix) for x in board.symbols(library(board), "-g") if prefix in x}
    assert exported == {x.symbol for x in kernels} | {"sqrt", "pow"}
    parts = ["#include <stddef.h>\n#include <stdint.h>", COMPILERS, HELPERS["max_i32"]]
    parts += [HELPERS["arena_i16"], HELPERS["arena_i64"]]
    parts += [f"#define PRIVATE(name) {prefix}##name", *(rendered(kernels, x) for x in (0, 1))]
    (tmp_path / "defined.h").write_text("\n".join(parts))
    lines = (f"{how}({x.name}, {', '.join(map(str, more))})\n" for x, how, more in calls())
    (tmp_path / "calls.h").write_text("".join(lines))
    inputs = [
        f"-I{tmp_path}",
        f"-I{ROOT / 'python/kernlet/emulation'}",
        Path(__file__).with_name("kernels.c"),
    ]
    assert board.execute(board.link("kernels", ["-Os", *inputs])).strip() == "out"
