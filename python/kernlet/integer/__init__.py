"""Rewrites a program of floats to one of fixed-point integers, which the same loops then run."""
