"""Models that read a window of samples, or a small image."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphs import Entry, Tensors, weights_of


def settled(norm: Any) -> Any:
    """With statistics that are not the identity."""
    norm.running_mean.normal_(0, 0.2)
    norm.running_var.uniform_(0.5, 1.5)
    return norm


def affine(norm: Any) -> tuple[Tensor, Tensor]:
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    return scale, norm.bias - scale * norm.running_mean


def taps(name: str, conv: Any, norm: Any = None) -> Tensors:
    """The weights as (outputs, taps, inputs), and the bias, with the BatchNorm folded in."""
    scale, shift = affine(norm) if norm else (torch.ones_like(conv.bias), 0)
    weights = conv.weight.flatten(2).transpose(1, 2) * scale[:, None, None]
    return {f"{name}w": weights, f"{name}b": conv.bias * scale + shift}


class Window(Entry):
    options = {}
    shape: tuple[int, ...]

    def case(self) -> Tensors:
        return dict(x=torch.randn(self.shape))


class Imu(Window):
    shape = (1, 6, 128)

    def __init__(self) -> None:
        super().__init__()
        self.a, self.b = nn.Conv1d(6, 16, 5, padding=2), nn.Conv1d(16, 32, 5, padding=2)
        self.gru, self.head = nn.GRU(32, 32, batch_first=True), nn.Linear(32, 6)

    def forward(self, x: Tensor) -> Tensor:
        for conv in (self.a, self.b):
            x = F.max_pool1d(conv(x).relu(), 2)
        return self.head(self.gru(x.transpose(1, 2))[0][:, -1])

    def for_plain_c(self) -> Tensors:
        found = dict(zip(("iw", "hw", "ib", "hb"), self.gru.parameters()))
        return taps("a", self.a) | taps("b", self.b) | weights_of(o=self.head) | found


class GraphBlock(nn.Module):
    def __init__(self, ins: int, outs: int, stride: int) -> None:
        super().__init__()
        self.spread = nn.Conv2d(ins, 3 * outs, 1)
        self.first, self.second = (settled(nn.BatchNorm2d(outs)) for _ in range(2))
        self.in_time = nn.Conv2d(outs, outs, (5, 1), (stride, 1), (2, 0))
        self.skip: Any = stride > 1 and nn.Sequential(
            nn.Conv2d(ins, outs, 1, (stride, 1)), settled(nn.BatchNorm2d(outs))
        )

    def forward(self, x: Tensor, bones: Tensor) -> Tensor:
        y = torch.einsum("nkctv,kvw->nctw", self.spread(x).unflatten(1, (3, -1)), bones)
        y = self.second(self.in_time(self.first(y).relu()))
        return (y + self.skip(x) if self.skip else y).relu()

    def spatial(self, name: str) -> Tensors:
        """The first BatchNorm's scale goes into the weights. Its shift comes after the
        adjacency."""
        scale, shift = affine(self.first)
        weights, bias = self.spread.parameters()
        scaled = weights.flatten(1) * scale.repeat(3)[:, None]
        return {f"{name}w": scaled, f"{name}b": bias * scale.repeat(3), f"{name}t": shift}


class Skeleton(Window):
    """16 frames of 18 joints. Of its adjacency's 972 entries, 52 are not 0."""

    shape = (1, 3, 16, 18)

    def __init__(self) -> None:
        super().__init__()
        child = torch.arange(1, 18)
        parent = torch.tensor([0, 1, 2, 3, 1, 5, 6, 2, 8, 9, 5, 11, 12, 0, 0, 14, 15])
        bones = torch.zeros(3, 18, 18)
        bones[0], bones[1, child, parent], bones[2, parent, child] = torch.eye(18), 1, 1
        self.bones = bones / bones.sum((0, 1)) * (0.5 + torch.rand(3, 18, 18))
        self.a, self.b, self.head = GraphBlock(3, 8, 1), GraphBlock(8, 16, 2), nn.Linear(16, 10)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.b(self.a(x, self.bones), self.bones).mean((2, 3)))

    def for_plain_c(self) -> Tensors:
        to, source, part = self.bones.permute(2, 1, 0).nonzero().T
        first, weight = F.pad(to.bincount().cumsum(0), (1, 0)), self.bones[part, source, to]
        found = dict(first=first.byte(), from_=(source * 3 + part).byte(), weight=weight)
        found |= self.a.spatial("a") | self.b.spatial("b") | taps("s", *self.b.skip)
        found |= taps("s1", self.a.in_time, self.a.second) | taps(
            "s2", self.b.in_time, self.b.second
        )
        found["s2b"] += found.pop("sb")
        return found | dict(ow=self.head.weight / 144, ob=self.head.bias)


class Attention(Window):
    shape = (1, 32, 6)

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(6, 32)
        self.layer = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True)
        self.head = nn.Linear(32, 6)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.layer(self.embed(x)).mean(1))

    def for_plain_c(self) -> Tensors:
        layer, attend = self.layer, self.layer.self_attn
        w, b = attend.in_proj_weight, attend.in_proj_bias
        found = weights_of(e=self.embed, p=attend.out_proj, f=layer.linear1, g=layer.linear2)
        found |= weights_of(n1=layer.norm1, n2=layer.norm2)
        found |= dict(qw=w[:32] / 8**0.5, qb=b[:32] / 8**0.5, kvw=w[32:], kvb=b[32:])
        return found | dict(ow=self.head.weight / 32, ob=self.head.bias)


class Tcn(Window):
    """Causal: each convolution pads both ends and drops the tail. Every step has an output."""

    shape = (1, 4, 128)

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv1d(4, 16, 3, padding=2)
        self.point, self.head = nn.Conv1d(16, 16, 1), nn.Conv1d(16, 2, 1)
        self.convs = nn.ModuleList(nn.Conv1d(16, 16, 3, padding=2 * d, dilation=d) for d in (2, 4))
        self.depth = nn.Conv1d(16, 16, 5, padding=32, dilation=8, groups=16)
        self.norms = nn.ModuleList(settled(nn.BatchNorm1d(16)) for _ in range(4))

    def forward(self, x: Tensor) -> Tensor:
        x = self.stem(x)[..., :128].relu()
        for conv, norm in zip(self.convs, self.norms):
            x = x + norm(conv(x)[..., :128]).relu()
        spread = self.norms[2](self.depth(x)[..., :128]).relu()
        return self.head(x + self.norms[3](self.point(spread)).relu())

    def for_plain_c(self) -> Tensors:
        found = taps("s", self.stem) | taps("o", self.head)
        for each in zip("abdp", [*self.convs, self.depth, self.point], self.norms):
            found |= taps(*each)
        return found


class Image(Window):
    shape = (1, 3, 16, 12)

    def __init__(self) -> None:
        super().__init__()
        self.a, self.b = nn.Conv2d(3, 16, 3, 2, 1), nn.Conv2d(16, 24, 3, padding=1)
        self.head = nn.Linear(288, 5)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(F.max_pool2d(self.b(self.a(x).relu()).relu(), 2).flatten(1))

    def for_plain_c(self) -> Tensors:
        return taps("a", self.a) | taps("b", self.b) | weights_of(o=self.head)
