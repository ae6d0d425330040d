"""Runs the races and prints their tables. scripts/compare sets it up and starts it."""

from libraries import KERNLET, MKL  # isort: skip

import platform
import re
import sys
import warnings
from collections import Counter
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch

import awkward
import dense
import graphs
import layers
import networks
import ours
from race import Result, Work, geometric_mean, race

HEADING = "| Case | Speed-up | kernlet | Peers, without their call overhead |\n|---|--:|--:|---|"
Tables = list[tuple[Work, list[Result]]]


def duration(seconds: float) -> str:
    scale, unit = (1e9, "ns") if seconds < 1e-6 else (1e6, "µs") if seconds < 1e-3 else (1e3, "ms")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def row(result: Result) -> str:
    shares = "".join(f" ({share:.0%} of {name})" for name, share in result.shares.items())
    peers = ", ".join(f"{name} {duration(seconds)}" for name, seconds in result.peers.items())
    return (
        f"| {result.label} | {result.speed_up():.2f}{shares} | {duration(result.ours)} | {peers} |"
    )


def summary(tables: Tables) -> str:
    lines = ["| Work | Fastest peers | Speed-up | Worst case |", "|---|---|--:|--:|"]
    for work, results in tables:
        mean, worst = geometric_mean(results), min(map(Result.speed_up, results))
        peers = ", ".join(
            name for name, _ in Counter(map(Result.fastest_peer, results)).most_common()
        )
        lines.append(f"| {work.name} | {peers} | {mean:.2f} | {worst:.2f} |")
    return "\n".join(lines)


def setting() -> str:
    cpu = dict(re.findall(r"(?m)^([\w ]+?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    mkl = ours.words(*[0] * 8)
    MKL.MKL_Get_Version(mkl)
    # Its version names no instruction set on AMD CPUs, but the kernels that it loads do.
    MKL.vslNewStream(ours.words(0), dense.MKL_GENERATORS[0], 1)
    loaded = set(re.findall(r"libmkl_vml_(\w+)", Path("/proc/self/maps").read_text()))
    mkl_code = f"{', '.join(loaded)} kernels"
    numpy_code = np.show_config("dicts")["SIMD Extensions"]["found"]
    widest = torch.backends.cpu.get_cpu_capability()
    plain = ", ".join(f"{name} {version(name)}" for name in ("SciPy", "pandas", "bottleneck"))
    model = cpu.get("model name", platform.machine())
    return f"""Hardware: {model}, family {cpu.get("cpu family")}, model {cpu.get("model")}.

| Contender | Instruction set |
|---|---|
| kernlet | {KERNLET.kl_backend_name().decode()} |
| DGL {version("dgl")} | libxsmm chooses at run time ({widest}); its plain loops are baseline code |
| PyTorch {torch.__version__}, PyG {version("torch_geometric")} | {widest} |
| MKL {mkl[0] & 0xFFFFFFFF} | {mkl_code} |
| OpenBLAS {dense.OPENBLAS_INFO["version"]} | {dense.OPENBLAS_INFO["architecture"]} kernels |
| faer | chosen at run time ({widest}) |
| NumPy {np.__version__} | {", ".join(numpy_code)} |
| polars {version("polars")} | AVX2 build |
| {plain} | baseline code, and NumPy's sorts |
| rand_distr | baseline code |"""


def chart(tables: Tables, path: str) -> None:
    import matplotlib.pyplot as plot

    plot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kernlet"})
    figure, axes = plot.subplots(figsize=(7.5, 8.5), layout="constrained")
    names = [work.name for work, _ in tables]
    means = [geometric_mean(results) for _, results in tables]
    axes.barh(names, [mean - 1 for mean in means], left=1, color="#9ecae1", label="geometric mean")
    cases = [(result.speed_up(), work.name) for work, results in tables for result in results]
    axes.scatter(*zip(*cases), s=7, color="#08519c", label="one case")
    axes.set(xscale="log", xlabel="times as fast as the fastest peer")
    axes.set_xticks([0.2, 0.5, 1, 2, 5, 10, 20], ["0.2", "0.5", "1", "2", "5", "10", "20"])
    axes.invert_yaxis()
    axes.legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main(chart_path: str, *words: str) -> None:
    warnings.filterwarnings("ignore", "Sparse CSR")
    torch.set_num_threads(1)
    print(setting())
    tables: Tables = []
    for work in graphs.WORKS + networks.WORKS + dense.WORKS + layers.WORKS + awkward.WORKS:
        if words and not any(word.split(":")[0] in work.name for word in words):
            continue
        print(f"\n### {work.name}\n\n{HEADING}")
        parts = [word.partition(":") for word in words or [""]]
        wanted = [label for name, _, label in parts if name in work.name]
        results = []
        for case in (case for case in work.cases() if any(part in case.label for part in wanted)):
            results.append(race(case))
            print(row(results[-1]), flush=True)
        tables += [(work, results)] * bool(results)
    print(f"\n### Summary\n\n{summary(tables)}")
    if chart_path:
        chart(tables, chart_path)


if __name__ == "__main__":
    main(*sys.argv[1:])
