"""Prints the loop IR as C or as Rust."""
