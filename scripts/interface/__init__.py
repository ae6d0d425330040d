"""Reads the public interface, in Rust and in C."""
