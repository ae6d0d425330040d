"""Races the int8 linear with XNNPACK, on one thread. Each side's call overhead is taken off.

pip install --pre ai-edge-litert tflite-micro && python benches/xnnpack.py
"""

import ctypes
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

sys.path += [str(Path(__file__).parents[1] / x) for x in ("scripts", "tests/fixtures/generate")]
from int8 import fully_connected, random_case  # noqa: E402
from kernlet.emulation.boards import HOST, library  # noqa: E402

KERNLET = ctypes.CDLL(str(library(HOST).with_suffix(".so")))


def struct(*fields: Any) -> Any:
    """Of C values, in their order."""
    layout = {"_fields_": [(f"field{at}", type(x)) for at, x in enumerate(fields)]}
    return ctypes.byref(type("Struct", (ctypes.Structure,), layout)(*fields))


def contenders(rows: int, inputs: int, outputs: int) -> list[Callable[[], Any]]:
    case = random_case(np.random.default_rng(0), rows, inputs, outputs, 128)
    peer = Interpreter(model_content=fully_connected(case), num_threads=1)
    peer.allocate_tensors()
    peer.set_tensor(0, case["x"])
    size, out = ctypes.c_size_t, np.zeros((rows, outputs), "i1")
    forms = [(ctypes.c_float(case[x][0]), ctypes.c_int32(case[x][1])) for x in ("input", "output")]
    arrays = (size(case[x].ctypes.data) for x in ("weights", "scales", "bias"))
    clamp = map(ctypes.c_int8, [case["output"][1] if case["relu"] else -128, 127])
    packed = (ctypes.c_int32 * (6 + -(-outputs // 4) * (-(-inputs // 4) * 4 + 9)))()
    layer, words = (
        struct(size(inputs), size(outputs), *arrays, *forms[0], *forms[1], *clamp),
        size(len(packed)),
    )
    x, y = (
        struct(*map(size, [m.ctypes.data, *m.shape, m.shape[1]]), *form)
        for m, form in zip([case["x"], out], forms)
    )
    if KERNLET.kl_compact_pack_i8(layer, packed, words) or KERNLET.kl_compact_linear_i8(
        x, packed, words, y
    ):
        sys.exit("error: the layer was refused")
    peer.invoke()
    np.testing.assert_array_equal(out, case["out"])
    np.testing.assert_allclose(out, peer.get_tensor(3), rtol=0, atol=1)
    return [
        lambda _alive=(case, out): KERNLET.kl_compact_linear_i8(x, packed, words, y),
        peer.invoke,
    ]  # type: ignore[misc]


if __name__ == "__main__":
    print("| Rows × inputs × outputs | kernlet | XNNPACK | Speed-up |\n|---|--:|--:|--:|")
    for shape in [(32, 64, 64), (1, 512, 256), (128, 256, 256)]:
        calls = contenders(*shape) + contenders(1, 1, 1)
        times = np.min(
            [[timeit.timeit(call, number=200) / 200 for call in calls] for _ in range(100)], 0
        )
        ours, theirs = (times[:2] - times[2:]) * 1e6
        print(
            f"| {' × '.join(map(str, shape))} | {ours:.2f} µs | "
            f"{theirs:.2f} µs | {theirs / ours:.2f} |"
        )
