"""The arena stays as small as docs/graph-networks.md says, and its plan is proved."""

import pytest
from torch_geometric import nn as gnn

from firmware.tools import IS_ALL
from kernlet import CompileError
from kernlet.loops import ir
from kernlet.loops.proof import prove
from models import EDGE, IN, Interaction, featured, make, mlp, plain
from support import compiled

WIDE = 32


@pytest.mark.parametrize(
    ("build", "heads"),
    [
        (lambda: make("gcn_weighted"), 0),
        (lambda: make("cheb"), 0),
        (lambda: make("point_net"), 0),
        (lambda: make("gine"), 0),
        (featured(Interaction, "mean"), 0),
        (plain(lambda: gnn.EdgeConv(mlp(2 * IN, WIDE, WIDE))), 0),
        (featured(gnn.GATConv, IN, WIDE, heads=8, edge_dim=EDGE), 8),
        (featured(gnn.GATv2Conv, IN, WIDE, heads=8, edge_dim=EDGE), 8),
        (featured(gnn.TransformerConv, IN, WIDE, heads=8, edge_dim=EDGE), 8),
        (plain(gnn.GAT, IN, WIDE, 3, heads=4), 4),
    ][:: 1 if IS_ALL else 6],
)
def test_each_edge_takes_at_most_20_bytes_and_4_for_each_head(build, heads):
    small, large = (compiled(build(), max_edges=edges).arena_bytes for edges in (100_000, 200_000))
    assert (large - small) / 100_000 <= 20 + 4 * heads


def test_planted_faults_fail_the_proof():
    code = compiled(make("gat"))._code
    nodes = list(ir.walk(code.body))
    buffers = [x.buffer for x in nodes if isinstance(x, ir.Declare)]
    stored = [x.buffer for x in code.body if isinstance(x, ir.Declare)]
    loop = next(x for x in code.body if isinstance(x, ir.For))
    check = next(x for x in nodes if isinstance(x, ir.Require))
    faults = [
        (code, "arena_bytes", code.arena_bytes - 8),
        (stored[1], "offset", stored[0].offset),
        (stored[-1], "offset", stored[-1].offset + 1),
        (loop, "stop", loop.stop + 1),
        (check, "stop", None),
        *((buffer, "length", buffer.length - 1) for buffer in buffers),
    ]
    for part, name, wrong in faults:
        with pytest.MonkeyPatch.context() as patch, pytest.raises(CompileError, match="fault"):
            patch.setattr(part, name, wrong)
            prove(code)
    prove(code)
