"""The one error of the compiler."""


class CompileError(Exception):
    """The model cannot be compiled. The message says why, and where in the model if it can."""
