"""Fits the series of the logarithm and of the normal's tail, and prints src/element/series.rs.

It needs mpmath, and takes a few seconds.
"""

from mpmath import atanh, erfc, exp, mpf, sqrt

from fit_normal import chebyshev_points, fit, print_array

PIVOT = 4


def log_over_s(square: mpf) -> mpf:
    """log((1 + s) / (1 - s)) / s, as a function of s²."""
    return 2 * atanh(sqrt(square)) / sqrt(square)


def scaled_tail(t: mpf) -> mpf:
    """The tail beyond x, times (x + PIVOT) · exp(x² / 2), for t = (x - PIVOT) / (x + PIVOT)."""
    x = PIVOT * (1 + t) / (1 - t)
    return erfc(x / sqrt(2)) / 2 * exp(x * x / 2) * (x + PIVOT)


def main() -> None:
    print("//! Coefficients from `scripts/fit_functions.py`, highest power first.")
    for kind, log_degree, tail_degree, last in [("f32", 4, 8, 14), ("f64", 9, 21, 39)]:
        p, _, error = fit(log_over_s, chebyshev_points(mpf(0), mpf(1) / 9, 50), log_degree, 0)
        print_array("LOG", kind, p, f"For `|s|` up to 1/3, to {float(error):.1e} relatively.")
        points = chebyshev_points(mpf(-1), mpf(last - PIVOT) / (last + PIVOT), 80)
        p, _, error = fit(scaled_tail, points, tail_degree, 0)
        print_array("TAIL", kind, p, f"For `x` up to {last}, to {float(error):.1e} relatively.")


if __name__ == "__main__":
    main()
