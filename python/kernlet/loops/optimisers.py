"""How an element of a parameter follows its gradient: PyTorch's rules, in the loop IR."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, log

from ..graph import functions as fn
from .elements import combined
from .ir import Expr, Kind, Writer, literal, select

# From the gradient, the parameter and its moments, to the new parameter and moments.
Rule = Callable[..., list[Expr]]


@dataclass(frozen=True)
class Optimiser:
    # This group's rate, over that of the first.
    share: float
    weight_decay: float
    maximize: bool

    @property
    def moments(self) -> list[str]:
        """Under the names that PyTorch's state has for them."""
        raise NotImplementedError

    def rule(self, w: Writer, rate: Expr, steps: Expr) -> Rule:
        """Computes what all elements share. `steps` counts those before this one."""
        raise NotImplementedError

    def decayed(self, w: Writer, gradient: Expr, parameter: Expr, decay: float) -> Expr:
        gradient = -gradient if self.maximize else gradient
        return w.let("gradient", gradient + parameter * decay if decay else gradient)


@dataclass(frozen=True)
class Sgd(Optimiser):
    momentum: float
    dampening: float
    nesterov: bool

    @property
    def moments(self) -> list[str]:
        return ["momentum_buffer"] * bool(self.momentum)

    @property
    def is_plain(self) -> bool:
        """Whether an element stays as it is where its gradient is 0."""
        return not (self.momentum or self.weight_decay or self.maximize)

    def rule(self, w: Writer, rate: Expr, steps: Expr) -> Rule:
        # The first step is not dampened.
        kept = w.let("kept", select(steps.equals(0), literal(1, Kind.F32), 1 - self.dampening))

        def step(gradient: Expr, parameter: Expr, *moments: Expr) -> list[Expr]:
            gradient = self.decayed(w, gradient, parameter, self.weight_decay)
            if not self.momentum:
                return [parameter - rate * gradient]
            fresh = gradient * kept if self.dampening else gradient
            speed = w.let("speed", moments[0] * self.momentum + fresh)
            ahead = gradient + speed * self.momentum if self.nesterov else speed
            return [parameter - rate * ahead, speed]

        return step


@dataclass(frozen=True)
class Adam(Optimiser):
    betas: tuple[float, float]
    eps: float
    amsgrad: bool
    decoupled_weight_decay: bool

    @property
    def moments(self) -> list[str]:
        return ["exp_avg", "exp_avg_sq", *["max_exp_avg_sq"] * self.amsgrad]

    def rule(self, w: Writer, rate: Expr, steps: Expr) -> Rule:
        count, (first, second) = w.let("count", steps.to(Kind.F32) + 1), self.betas
        # 1 - beta^count, without the loss of digits that a difference would have.
        unbiased = [-combined(fn.EXPM1, count * (log(x) if x else -inf)) for x in self.betas]
        root = w.let("root", combined(fn.SQRT, unbiased[1]))
        size, eps = w.let("size", rate * root / unbiased[0]), w.let("eps", root * self.eps)
        is_apart = self.decoupled_weight_decay and self.weight_decay
        kept = w.let("kept", 1 - rate * self.weight_decay)

        def step(gradient: Expr, parameter: Expr, *moments: Expr) -> list[Expr]:
            gradient = self.decayed(w, gradient, parameter, 0 if is_apart else self.weight_decay)
            new = [
                w.let("mean", moments[0] * first + gradient * (1 - first)),
                w.let("square", moments[1] * second + gradient * gradient * (1 - second)),
            ]
            new += [w.let("most", combined(fn.MAX, moments[2], new[1]))] if self.amsgrad else []
            change = size * new[0] / (combined(fn.SQRT, new[-1]) + eps)
            return [(parameter * kept if is_apart else parameter) - change, *new]

        return step
