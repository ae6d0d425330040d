"""Measures compiled models: in RAM, and on the host beside PyG and onnxruntime.

scripts/python benches/compiled.py [CORA]
"""

import ctypes
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric import nn as gnn

import kernlet
from firmware.tools import BUILDS, ROOT, run
from kernlet.emulation.boards import HOST, library
from kernlet.front.tracing import without_dumps
from kernlet.host import Runner

Graph = dict[str, Tensor]


class Molecules(nn.Module):
    """The GIN of examples/c/gin.c."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(gnn.GINConv(gnn.MLP([n, 32, 32]), eps=0.1) for n in (7, 32, 32))
        self.head = nn.Linear(32, 2)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        for block in self.blocks:
            x = block(x, edge_index).relu()
        return self.head(gnn.global_add_pool(x, None))


class Cloud(nn.Module):
    """A DGCNN."""

    def __init__(self) -> None:
        super().__init__()
        self.convs = nn.ModuleList(gnn.EdgeConv(gnn.MLP([2 * n, 32, 32])) for n in (3, 32))
        self.lift, self.head = nn.Linear(64, 128), nn.Linear(128, 10)

    def forward(self, x: Tensor) -> Tensor:
        first = self.convs[0](x, kernlet.knn_graph(x, 16))
        second = self.convs[1](first, kernlet.knn_graph(first, 16))
        return self.head(gnn.global_max_pool(self.lift(torch.cat([first, second], 1)), None))


def random_graph(nodes: int, edges: int, width: int) -> Graph:
    return {"x": torch.randn(nodes, width), "edge_index": torch.randint(nodes, (2, edges))}


def cora(folder: Path) -> Graph:
    edges, words = (
        torch.from_numpy(np.load(folder / f"{x}.npy").astype("i8")) for x in ("edges", "words")
    )
    x = torch.zeros(2708, 1433).index_put((words[0], words[1]), torch.tensor(1.0))
    return {"x": x / x.sum(1, keepdim=True), "edge_index": edges}


def compiled(model: nn.Module, graph: Graph, **options: Any) -> kernlet.Network:
    edges = graph["edge_index"].shape[1] if "edge_index" in graph else None
    return kernlet.compile(
        model, graph, max_nodes=len(next(iter(graph.values()))), max_edges=edges, **options
    )


def in_onnxruntime(model: nn.Module, graph: Graph) -> Callable[[], Any]:
    import onnxruntime  # quantised.py shares this file, and has no need of it.

    path, options = BUILDS / "peer.onnx", onnxruntime.SessionOptions()
    torch.onnx.export(model, tuple(graph.values()), path, input_names=list(graph), dynamo=False)
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(path, options)
    arrays = {name: tensor.numpy() for name, tensor in graph.items()}
    return lambda: session.run(None, arrays)[0]


def with_library(net: kernlet.Network) -> Runner:
    """`net(...)` runs the portable C. This is the C that calls the library's SIMD products."""
    with tempfile.TemporaryDirectory() as folder:
        source, shared = net.write(folder)[1], Path(folder, "model.so")
        run(
            "cc",
            "-O2",
            "-shared",
            "-fPIC",
            f"-I{ROOT / 'include'}",
            source,
            library(HOST),
            "-o",
            shared,
        )
        return Runner(net._program, net._code, net.name, ctypes.CDLL(str(shared)))


def race(label: str, model: nn.Module, graph: Graph) -> None:
    start = time.perf_counter()
    net = compiled(model.eval(), graph)
    seconds, fused = time.perf_counter() - start, torch.compile(model)
    calls: dict[str, Callable[[], Any]] = {
        "kernlet": lambda: net(**graph),
        "PyG": lambda: model(**graph),
    }
    calls |= {"torch.compile": lambda: fused(**graph), "onnxruntime": in_onnxruntime(model, graph)}
    expected = model(**graph)
    for call in calls.values():
        torch.testing.assert_close(
            torch.as_tensor(call()), expected, rtol=0, atol=1e-4 * float(expected.abs().max())
        )
    calls["C"] = with_library(net).bound(graph)[0]
    best = dict.fromkeys(calls, 1.0)
    for _ in range(30):
        for name, call in calls.items():
            count = max(1, int(0.005 / best[name]))
            best[name] = min(best[name], timeit.timeit(call, number=count) / count)
    in_c, in_python = best.pop("C"), best.pop("kernlet")
    peer = min(best, key=best.__getitem__)
    print(
        f"| {label} | {seconds:.1f} s | {net.arena_bytes:,} | {in_c * 1e6:,.1f} µs | {peer} "
        f"| {best[peer] / in_c:.1f} | {best[peer] / in_python:.1f} |",
        flush=True,
    )


def main() -> None:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.manual_seed(0)
    molecule = random_graph(28, 62, 7)
    arena = compiled(Cloud(), {"x": torch.randn(128, 3)}).arena_bytes
    # The least that an eager run holds at once: both ends of each edge, and their concatenation.
    print(
        f"DGCNN: {arena:,} B of arena, and "
        f"{128 * 16 * (32 + 32 + 64) * 4:,} B in whole per-edge tensors\n"
    )
    print("| Model | Compiling | Arena | From C | Fastest peer | Speed-up from C | From Python |")
    print("|---|--:|--:|--:|---|--:|--:|")
    with without_dumps():
        race("GIN, 28 nodes", Molecules(), molecule)
        for name in ["GCN", "GraphSAGE", "GAT"]:
            options = {"heads": 4} if name == "GAT" else {}
            race(
                f"{name}, 34 nodes",
                getattr(gnn, name)(16, 16, 2, 4, **options),
                random_graph(34, 156, 16),
            )
            for folder in sys.argv[1:]:
                race(
                    f"{name}, Cora",
                    getattr(gnn, name)(1433, 16, 2, 7, **options),
                    cora(Path(folder)),
                )


if __name__ == "__main__":
    main()
