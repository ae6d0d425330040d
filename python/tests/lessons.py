"""Teaches a compiled model and its PyTorch twin side by side."""

import copy
from functools import partial

import pytest
import torch

import kernlet
from models import MAX_EDGES, MAX_NODES, SIZES, graph
from support import as_tuple

SGD = partial(torch.optim.SGD, lr=0.002)


def squared_error(results, target):
    """Of the first result, and the size of any other."""
    first, *others = as_tuple(results)
    return (first - target).square().mean() + sum(x.square().mean() for x in others)


def noise_like(results):
    return torch.randn_like(as_tuple(results)[0])


class Pupil:
    def __init__(
        self,
        model,
        optimiser=SGD,
        loss=squared_error,
        target=noise_like,
        learning=lambda model: model.parameters(),
        name="net",
        **options,
    ):
        self.model, self.loss, self.target = model, loss, target
        self.twin = copy.deepcopy(model)
        self.optimiser = optimiser(learning(self.twin))
        limits = {"max_nodes": MAX_NODES, "max_edges": MAX_EDGES}
        limits = {} if model.inputs in (["frames"], ["u"]) else limits
        case = self.lesson(12, 29, seed=5)
        self.net = kernlet.compile(
            model,
            {key: x for key, x in case.items() if key != "target"},
            name=name,
            loss=loss,
            target=case["target"],
            optimizer=optimiser(learning(model)),
            **limits | options,
        )

    def lesson(self, *size, seed=0):
        case = graph(self.model.inputs, *size, seed=seed)
        return case | {"target": self.target(self.model(**case))}

    def lessons(self):
        return [self.lesson(*size, seed=seed) for seed, size in enumerate(SIZES)]

    def teach_twin(self, target, **case):
        """The loss, or None if a device must refuse the step."""
        self.optimiser.zero_grad()
        loss = self.loss(self.twin(**case), *as_tuple(target))
        if not loss.isfinite():
            return None
        loss.backward()
        self.optimiser.step()
        return loss.item()

    def assert_follows(self, tolerance=2e-3):
        """Within a share of how far the parameters have moved."""
        start, ours, wanted = (x.state_dict() for x in (self.model, self.net, self.twin))
        assert list(ours) == list(wanted)
        moves = {key: float((wanted[key] - start[key]).abs().max()) for key in wanted}
        assert max(moves.values()) > 1e-4
        for key, move in moves.items():
            allowed = tolerance * max(move, 0.01 * max(moves.values())) + 1e-6
            torch.testing.assert_close(
                ours[key],
                wanted[key],
                rtol=0,
                atol=allowed,
                msg=lambda text, key=key: f"{key}: {text}",
            )

    def follow(self, **options):
        for lesson in self.lessons():
            if (wanted := self.teach_twin(**lesson)) is None:
                with pytest.raises(ValueError, match="NaN"):
                    self.net.learn(**lesson)
            else:
                assert self.net.learn(**lesson) == pytest.approx(wanted, rel=1e-3, abs=1e-6)
        self.assert_follows(**options)
