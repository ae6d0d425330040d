"""Times contenders side by side, after checking that they agree."""

import math
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from libraries import OURS

ROUNDS = 50
BATCH_SECONDS = 0.003
# A call that takes longer than this replaces all that the caches held.
WARM_BELOW_SECONDS = 0.02
# A contender that has run this long in all sits out the remaining rounds.
TIME_LIMIT = 1.0

# Each call returns its result. Settings of one peer share the part of the name before a slash.
Calls = dict[str, Callable[[], Any]]


def assert_close(actual: Any, expected: Any) -> None:
    if isinstance(expected, (tuple, list)):
        for pair in zip(actual, expected, strict=True):
            assert_close(*pair)
    else:
        expected = np.asarray(expected)
        bound = 1e-4 * np.abs(expected).max()
        np.testing.assert_allclose(np.asarray(actual).reshape(expected.shape), expected, 0, bound)


@dataclass
class Case:
    label: str
    # Makes the calls; or with True, the same ones on a trivial input, which show their overhead.
    make: Callable[[bool], Calls]
    # How often each call repeats the work.
    repeats: int = 1
    check: Callable[[Any, Any], None] = assert_close
    # Timed alongside, but no peer.
    yardsticks: tuple[str, ...] = ()


@dataclass
class Work:
    name: str
    cases: Callable[[], Iterator[Case]]


@dataclass
class Result:
    label: str
    ours: float
    # Each peer's seconds at its best setting and without call overhead, the fastest first.
    peers: dict[str, float]
    shares: dict[str, float]

    def fastest_peer(self) -> str:
        return next(iter(self.peers))

    def speed_up(self) -> float:
        return self.peers[self.fastest_peer()] / self.ours


def best_times(calls: Calls) -> dict[str, float]:
    """Contenders take turns, so that a noisy moment hits them all alike."""
    best, spent = dict.fromkeys(calls, math.inf), dict.fromkeys(calls, 0.0)
    for _ in range(ROUNDS):
        for name in (name for name in best if spent[name] < TIME_LIMIT):
            # Otherwise a contender's place in the turn decides what it finds in the caches.
            if best[name] < WARM_BELOW_SECONDS:
                calls[name]()
            count, start = max(1, int(BATCH_SECONDS / best[name])), time.perf_counter()
            for _ in range(count):
                calls[name]()
            seconds = time.perf_counter() - start
            best[name], spent[name] = min(best[name], seconds / count), spent[name] + seconds
    return best


def race(case: Case) -> Result:
    calls = case.make(False)
    checked = [name for name in calls if name not in case.yardsticks]
    expected = calls[checked[0]]()
    expected = (
        [np.array(part) for part in expected]
        if isinstance(expected, (tuple, list))
        else np.array(expected)
    )
    for name in checked:
        # Contenders may share an output, so none may pass on what the one before it wrote.
        result = calls[name]()
        for part in result if isinstance(result, (tuple, list)) else [result]:
            if isinstance(part, np.ndarray) and part.flags.writeable:
                part.fill(np.nan if part.dtype.kind == "f" else 0)
        try:
            case.check(calls[name](), expected)
        except AssertionError as error:
            raise SystemExit(
                f"error: {case.label}: {name} and {checked[0]} differ: {error}"
            ) from None
    # Only the peers are let off their overhead. It is timed in the same turns as the work, or a
    # noisy moment's overhead would be taken off a quiet moment's time.
    peers, trivial = [name for name in checked if name != OURS], case.make(True)
    overhead_calls = {f"overhead of {name}": trivial[name] for name in peers}
    times = best_times(calls | overhead_calls)
    net = {
        name: max(times[name] - times[f"overhead of {name}"], times[name] / 20) for name in peers
    }
    best: dict[str, float] = {}
    for name in sorted(net, key=net.__getitem__):
        best.setdefault(name.split("/")[0], net[name] / case.repeats)
    shares = {name: times[name] / times[OURS] for name in calls if name in case.yardsticks}
    return Result(case.label, times[OURS] / case.repeats, best, shares)


def geometric_mean(results: list[Result]) -> float:
    return statistics.geometric_mean(result.speed_up() for result in results)
