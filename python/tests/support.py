"""Compiles the models of the tests, and compares results with PyTorch's."""

import torch

import kernlet
from firmware.models import Job
from models import MAX_EDGES, MAX_NODES, SIZES, graph


def compiled(model, name="net", **options):
    limits = {"max_nodes": MAX_NODES, "max_edges": MAX_EDGES}
    return kernlet.compile(
        model, graph(model.inputs, 12, 29, seed=5), name=name, **limits | options
    )


def job(model, name):
    return Job(compiled(model, name), [graph(model.inputs, *size) for size in SIZES])


def fixed_job(model, name):
    """With its graph in flash."""
    edges = graph(["edge_index"], 12, 29, seed=5)
    cases = [graph(model.inputs, 12, 29, seed=seed) | edges for seed in (1, 2)]
    return Job(compiled(model, name, constants=edges, max_nodes=None, max_edges=None), cases)


def as_tuple(results):
    return tuple(results) if isinstance(results, tuple | list) else (results,)


def assert_matches(actual, expected, label=""):
    """Within 1e-4 of the largest output."""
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
