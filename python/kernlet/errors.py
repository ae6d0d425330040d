"""The errors of the compiler."""


class CompileError(Exception):
    """The model cannot be compiled. The message says why, and where in the model if it can."""


class Unsupported(CompileError):
    """One operator of the model has no lowering. The importer gathers these."""

    def __init__(self, cause: str, cure: str = "") -> None:
        cure = cure or "Write it with other operators, or compute it outside and pass the result in"
        super().__init__(f"{cause}. {cure}")
