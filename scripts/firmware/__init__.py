"""What the scripts that build and emulate firmware share."""

from . import tools  # noqa: F401
