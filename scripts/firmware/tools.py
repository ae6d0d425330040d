"""What the scripts share. Importing it puts this checkout's Python package on the path."""

import os
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILDS = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
sys.path.insert(0, str(ROOT / "python"))

from kernlet.emulation.boards import BOARDS, RV32  # noqa: E402
from kernlet.emulation.tools import ToolError, fail, in_parallel, need, run  # noqa: E402

__all__ = ["BUILDS", "ROOT", "ToolError", "fail", "in_parallel", "need", "run"]

# Without it, the checks take a slice of their cases.
IS_ALL = bool(os.environ.get("KERNLET_ALL"))
# RV32's archive has no loop that a Cortex-M0's lacks, so a slice runs only portable C there.
WITH_ARCHIVES = [board for board in BOARDS if IS_ALL or board != RV32]


def without_traceback(kind: type[BaseException], error: BaseException, trace: Any) -> None:
    if kind is not ToolError:
        return sys.__excepthook__(kind, error, trace)
    print(f"error: {error}", file=sys.stderr)


sys.excepthook = without_traceback
