"""The release, which generated code shares with the library that it goes with."""

__version__ = "0.2.0"
# Of the library's microkernels. It is in their names, so a mismatch does not link.
INTERFACE = 1
