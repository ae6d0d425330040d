"""Loads the native libraries. One turns on MKL's tuned code, so import this before NumPy."""

import ctypes
import os
import sys
from pathlib import Path

OURS = "kernlet"

NATIVE = ctypes.CDLL(os.environ["KERNLET_PEERS"], ctypes.RTLD_GLOBAL)
KERNLET = ctypes.CDLL(os.environ["KERNLET_LIBRARY"])
KERNLET.kl_backend_name.restype = ctypes.c_char_p
MKL = ctypes.CDLL(str(min(Path(sys.prefix, "lib").glob("libmkl_rt.so*"))))
