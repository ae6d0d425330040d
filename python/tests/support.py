"""Compiles the models of the tests, and compares results with PyTorch's."""

import torch

import kernlet
from kernlet.emulation.runs import Job
from models import MAX_EDGES, MAX_NODES, SIZES, graph

SANITIZERS = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


def compiled(model, name="net", **options):
    limits = {"max_nodes": MAX_NODES, "max_edges": MAX_EDGES}
    limits = {} if model.inputs == ["frames"] else limits
    return kernlet.compile(
        model, graph(model.inputs, 12, 29, seed=5), name=name, **limits | options
    )


def job(model, name, **options):
    sizes = SIZES[:2] if model.inputs == ["frames"] else SIZES
    return Job(compiled(model, name, **options), [graph(model.inputs, *size) for size in sizes])


def fixed_job(model, name, numbers=None):
    """With its graph in flash."""
    edges = graph(["edge_index"], 12, 29, seed=5)
    cases = [graph(model.inputs, 12, 29, seed=seed) | edges for seed in range(18)]
    options = {numbers: cases[2:]} if numbers else {}
    net = compiled(model, name, constants=edges, max_nodes=None, max_edges=None, **options)
    return Job(net, cases[:2])


def as_tuple(results):
    return tuple(results) if isinstance(results, tuple | list) else (results,)


def assert_matches(actual, expected, label=""):
    """Within 1e-4 of the largest output."""
    assert actual is not None, f"{label} was refused"
    for got, wanted in zip(as_tuple(actual), as_tuple(expected), strict=True):
        largest = (
            float(wanted.detach().float().nan_to_num(0, 0, 0).abs().max()) if wanted.numel() else 0
        )
        torch.testing.assert_close(
            got,
            wanted,
            rtol=0,
            atol=1e-4 * largest,
            equal_nan=True,
            msg=lambda text: f"{label}: {text}",
        )


def decibels(actual, wanted):
    """Of the worst column, about its mean."""
    actual, wanted = (x.detach().double().reshape(-1, x.shape[-1]) for x in (actual, wanted))
    noise = (actual - wanted).square().mean(0)
    return float(10 * (wanted.var(0) / noise).nan_to_num(torch.inf).log10().min())
