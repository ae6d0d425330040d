"""Weights that firmware can replace: a blob of little-endian words.

It holds the hash of the code that it fits, its length in bytes, the CRC-32 of the rest, and then
each constant that may change, padded to a word. No index is among those.
"""

import struct
import zlib

import torch

from .loops.ir import Buffer, Code
from .loops.memory import rounded_up

HEADER_WORDS = 3


def make_general(model: torch.nn.Module) -> None:
    """A fresh bias of zeros, or a gain of ones, would leave no trace in the code. Such a tensor is
    changed in its last digits, each in its own way."""
    tensors = [x for x in [*model.parameters(), *model.buffers()] if x.is_floating_point()]
    plain = [x for x in tensors if x.numel() and (x == x.flatten()[0]).all()]
    for number, x in enumerate(plain):
        steps = (2 * number + 1 + torch.arange(x.numel()) % 2).view(x.shape)
        x.data = x * (1 + steps * 2.0**-23) + steps * 1e-18 * (x == 0)


def replaceable(code: Code) -> list[Buffer]:
    return [x for x in code.constants if x.may_change]


def words_of(buffer: Buffer) -> int:
    return rounded_up(buffer.length * buffer.kind.size, 4) // 4


def blob_bytes(code: Code) -> int:
    return 4 * (HEADER_WORDS + sum(map(words_of, replaceable(code))))


def blob(code: Code) -> bytes:
    def stored(buffer: Buffer) -> bytes:
        assert buffer.data is not None
        own = buffer.data.numpy().astype(f"<{buffer.kind.numpy}").tobytes()
        return own.ljust(4 * words_of(buffer), b"\0")

    body = b"".join(map(stored, replaceable(code)))
    return struct.pack("<3I", code.plan_hash or 0, blob_bytes(code), zlib.crc32(body)) + body
