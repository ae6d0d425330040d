"""From a program in floats to one in 8 bits. Importing it adds the int8 kernels to the table."""

from . import kernels  # noqa: F401
