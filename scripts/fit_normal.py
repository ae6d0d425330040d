"""Fits the logarithm and the inverse normal CDF, and prints src/element/fits.rs.

The printed coefficients define the normal stream, so they are permanent: this script records how
they were made. It needs mpmath, and takes a few seconds.
"""

import struct
from collections.abc import Callable

from mpmath import cos, erfinv, log, lu_solve, matrix, mp, mpf, pi, polyval, sqrt

mp.dps = 60
Function = Callable[[mpf], mpf]


def chebyshev_points(low: mpf, high: mpf, count: int) -> list[mpf]:
    return [low + (high - low) * (1 - cos(pi * (k + 0.5) / count)) / 2 for k in range(count)]


def fit(f: Function, points: list[mpf], top: int, bottom: int) -> tuple[list[mpf], list[mpf], mpf]:
    """P and Q, highest power first and Q(0) = 1, with the relative error of P/Q near its least.

    Least squares on P - f·Q, reweighted by the last Q (Sanathanan and Koerner) and by the last
    error (Lawson), which levels the error's peaks.
    """
    values = [f(x) for x in points]
    weights, q = [mpf(1)] * len(points), [mpf(1)]
    for turn in range(16):
        rows, targets = [], []
        for x, y, weight in zip(points, values, weights):
            scale = sqrt(weight) / (y * polyval(q, x))
            powers = [x**k for k in range(top + 1)] + [-y * x**k for k in range(1, bottom + 1)]
            rows.append([scale * power for power in powers])
            targets.append(scale * y)
        system = matrix(rows)
        solution = list(lu_solve(system.T * system, system.T * matrix(targets)))
        p, q = solution[top::-1], [*solution[:top:-1], mpf(1)]
        errors = [abs(polyval(p, x) / polyval(q, x) / y - 1) for x, y in zip(points, values)]
        if turn > 3:
            weights = [weight * error / max(errors) for weight, error in zip(weights, errors)]
    return p, q, max(errors)


def log2_over_s(square: mpf) -> mpf:
    """log2(m) / s, for s = (m - 1) / (m + 1), as a function of s²."""
    s = sqrt(square)
    return log((1 + s) / (1 - s), 2) / s


def deviate_over_t(t: mpf) -> mpf:
    """z / t, where the normal's two tails beyond ±z hold 2^-t."""
    return sqrt(2) * erfinv(1 - mpf(2) ** -t) / t


def print_array(name: str, kind: str, values: list[mpf], note: str) -> None:
    def literal(value: mpf) -> str:
        if kind == "f64":
            return repr(float(value))
        bits = struct.pack("f", float(value))
        texts = (f"{struct.unpack('f', bits)[0]:.{digits}e}" for digits in range(1, 12))
        return next(text for text in texts if struct.pack("f", float(text)) == bits)

    print(f"\n/// {note}")
    body = ", ".join(map(literal, values))
    print(f"pub const {name}_{kind.upper()}: [{kind}; {len(values)}] = [{body}];")


def main() -> None:
    print("//! Coefficients from `scripts/fit_normal.py`, highest power first. They define the")
    print("//! normal stream, so they must never change.")
    for kind, bits, log_degree, degree in [("f32", 32, 2, 5), ("f64", 52, 6, 11)]:
        widest = ((sqrt(2) - 1) / (sqrt(2) + 1)) ** 2
        p, _, error = fit(log2_over_s, chebyshev_points(mpf(0), widest, 60), log_degree, 0)
        print_array("LOG2", kind, p, f"`log2(m) / s` in `s²`, to {float(error):.1e} relatively.")
        points = [2**x - 1 for x in chebyshev_points(mpf(0), log(bits + 1, 2), 160)]
        p, q, error = fit(deviate_over_t, points, degree - 1, degree)
        print_array("DEVIATE_TOP", kind, p, f"`z / t` in `t`, to {float(error):.1e} relatively.")
        print_array("DEVIATE_BOTTOM", kind, q, "The denominator of the same fit.")


if __name__ == "__main__":
    main()
