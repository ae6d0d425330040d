"""What a device has learnt, as bytes. It is a stored format, of little-endian words.

    version, hash, steps, each parameter in PyTorch's layout, then each one's moments

The hash is the CRC-32 of the names and shapes: of all the model's parameters, and of the members.
"""

import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import Module

from ..graph.learned import Learned

VERSION = 1
HEADER = struct.Struct("<3I")


@dataclass
class Layout:
    steps: Learned
    parameters: list[Learned]
    hash: int

    @classmethod
    def of(cls, model: Module, parameters: Iterable[Learned], steps: int) -> "Layout":
        layout = cls(Learned.of("steps", torch.tensor(steps)), [*dict.fromkeys(parameters)], 0)
        shapes: list[tuple[str, tuple[object, ...]]]
        shapes = [(name, x.shape) for name, x in model.named_parameters()]
        shapes += [(x.name, x.shape) for x in layout.floats]
        text = "".join(f"{name} {'x'.join(map(str, shape))}\n" for name, shape in shapes)
        layout.hash = zlib.crc32(text.encode())
        return layout

    @property
    def floats(self) -> list[Learned]:
        return [*self.parameters, *(x for each in self.parameters for x in each.moments)]

    @property
    def size(self) -> int:
        return HEADER.size + 4 * sum(x.width for x in self.floats)

    def compiled(self) -> bytes:
        values = (np.asarray(x.initial, "<f4").tobytes() for x in self.floats)
        return HEADER.pack(VERSION, self.hash, int(self.steps.initial)) + b"".join(values)  # type: ignore[arg-type]

    def read(self, stored: bytes) -> dict[Learned, torch.Tensor]:
        """Raises `ValueError` for bytes that are not this model's."""
        version, hash, _ = HEADER.unpack_from(stored.ljust(HEADER.size, b"\0"))
        if len(stored) >= HEADER.size and version != VERSION:
            raise ValueError(f"these bytes have version {version}, and learned ones have {VERSION}")
        if len(stored) >= HEADER.size and hash != self.hash:
            raise ValueError("these bytes were learnt by another model, or with another optimiser")
        if len(stored) != self.size:
            raise ValueError(f"what this model learns has {self.size} bytes, not {len(stored)}")
        values = torch.from_numpy(np.frombuffer(stored, "<f4", offset=HEADER.size).astype("f4"))
        if not values.isfinite().all():
            raise ValueError("these bytes are damaged: they hold a NaN or an infinity")
        parts = values.split([x.width for x in self.floats])
        return {x: part.view(x.shape) for x, part in zip(self.floats, parts)}  # type: ignore[arg-type]
