"""The models of the cora example, as calls of kernlet's C functions."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

import ours
from ours import ADD, COPY_LHS, MUL, OVERWRITE, SUM, address, zeros

Arrays = dict[str, np.ndarray]


def copied(array: np.ndarray) -> np.ndarray:
    result = zeros(*array.shape)
    result[:] = array
    return result


class Program:
    """Each method records calls, and returns the array that they will write."""

    def __init__(
        self, nodes: int, edges: np.ndarray, words: np.ndarray, values: np.ndarray
    ) -> None:
        self.nodes, self.values = nodes, copied(values[:, None])
        self.steps: list[Callable[[], Any]] = []
        looped = np.hstack([edges, [np.arange(nodes)] * 2])
        self.graph, self.looped = (
            ours.graph(nodes, nodes, *ends[:, np.lexsort(ends)]) for ends in (edges, looped)
        )
        self.words = ours.graph(1433, nodes, words[1], words[0])
        self.norm, scratch = zeros(looped.shape[1]), zeros(nodes, dtype="u4")
        ours.step("gcn_norm_f32", self.looped, self.norm, address(scratch), nodes)()

    def call(self, name: str, *arguments: Any) -> None:
        self.steps.append(ours.step(f"{name}_f32", *arguments))

    def returning(self, result: np.ndarray) -> Callable[[], np.ndarray]:
        def run() -> np.ndarray:
            for step in self.steps:
                step()
            return result

        return run

    def project(self, x: np.ndarray | None, weight: np.ndarray) -> np.ndarray:
        """Without `x`, of the sparse input features."""
        out = zeros(self.nodes, weight.shape[1])
        if x is None:
            self.call("gspmm", self.words, MUL, SUM, weight, self.values, out, None)
        else:
            self.call("matmul", 1.0, x, weight, 0.0, out)
        return out

    def weighted_sum(self, x: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
        out = zeros(self.nodes, bias.size)
        self.call("gspmm", self.looped, MUL, SUM, x, weights, out.reshape(x.shape), None)
        self.call("binary_in_place", ADD, out, bias)
        return out

    def gcn(self, w: Arrays, x: np.ndarray | None) -> np.ndarray:
        return self.weighted_sum(self.project(x, w["weight"]), self.norm, w["bias"])

    def sage(self, w: Arrays, x: np.ndarray | None) -> np.ndarray:
        own, others = (self.project(x, w[f"fc_{side}.weight"]) for side in ("self", "neigh"))
        out = zeros(*own.shape)
        self.call("gspmm", self.graph, COPY_LHS, ours.MEAN, others, None, out, None)
        self.call("binary_in_place", ADD, out, own)
        self.call("binary_in_place", ADD, out, w["fc_self.bias"])
        return out

    def gat(self, w: Arrays, x: np.ndarray | None) -> np.ndarray:
        z, (_, heads, width) = self.project(x, w["fc.weight"]), w["attn_l"].shape
        # Each head's dot product with its attention vector is a column of one product.
        own_head = np.repeat(np.eye(heads), width, 0)
        u, v = (self.project(z, copied(own_head * w[f"attn_{s}"].reshape(-1, 1))) for s in "lr")
        scores = zeros(len(self.norm), heads)
        self.call("gsddmm", self.looped, ADD, ours.ON_SRC, u, ours.ON_DST, v, scores)
        self.call("activate_in_place", ours.LEAKY_RELU, 0.2, scores)
        self.call("edge_softmax_in_place", self.looped, scores)
        return self.weighted_sum(z.reshape(-1, heads, width), scores[..., None], w["bias"])

    def inference(self, model: str, first: Arrays, second: Arrays) -> Callable[[], np.ndarray]:
        hidden = getattr(self, model)(first, None)
        self.call("activate_in_place", ours.ELU if model == "gat" else ours.RELU, 1.0, hidden)
        return self.returning(getattr(self, model)(second, hidden))

    def through_graph(self, graph: Any, weights: np.ndarray, rows: int, grad: np.ndarray) -> Any:
        """The gradient of a weighted sum by its sources, of which only the shape matters."""
        x, out = zeros(rows, grad.shape[1]), zeros(rows, grad.shape[1])
        self.call(
            "gspmm_backward", graph, MUL, SUM, x, weights, None, grad, OVERWRITE, out, 0, None
        )
        return out

    def epoch(self, first: Arrays, second: Arrays, labels: np.ndarray) -> Callable[[], np.ndarray]:
        rng, loss, given = ours.words(1, 1), zeros(1), self.values
        self.values = zeros(*given.shape)
        self.call("dropout", rng, 0.5, given, self.values)
        hidden = self.gcn(first, None)
        self.call("activate_in_place", ours.RELU, 0.0, hidden)
        self.call("dropout_in_place", rng, 0.5, hidden)
        grad = self.gcn(second, hidden)
        self.call("cross_entropy_in_place", grad, address(labels), len(labels), address(loss))

        by_second, by_hidden = zeros(*second["weight"].shape), zeros(*hidden.shape)
        by_product = self.through_graph(self.looped, self.norm, self.nodes, grad)
        self.call("matmul", 1.0, hidden.T, by_product, 0.0, by_second)
        # What dropout zeroed, ReLU's gradient zeroes too, which leaves its factor of 2.
        self.call("matmul", 2.0, by_product, second["weight"].T, 0.0, by_hidden)
        self.call("activate_backward_in_place", ours.RELU, 0.0, hidden, by_hidden)
        by_product = self.through_graph(self.looped, self.norm, self.nodes, by_hidden)
        by_first = self.through_graph(self.words, self.values, 1433, by_product)

        adam, step = (ctypes.c_float * 5)(0.01, 0.9, 0.999, 1e-8, 5e-4), ctypes.c_uint32(0)
        self.steps.append(lambda: setattr(step, "value", step.value + 1))
        for w, by_weight, by_out in [(first, by_first, by_hidden), (second, by_second, grad)]:
            by_bias = zeros(w["bias"].size)
            self.call("reduce_axis", by_out, 0, SUM, by_bias)
            for value, by in [(w["weight"], by_weight), (w["bias"], by_bias)]:
                self.call("adam_step", adam, step, by, value, zeros(*by.shape), zeros(*by.shape))
        return self.returning(loss)
