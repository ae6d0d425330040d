"""The arena stays as small as docs/graph-networks.md says."""

import pytest
from torch_geometric import nn as gnn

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
    ],
)
def test_each_edge_takes_at_most_20_bytes_and_4_for_each_head(build, heads):
    small, large = (compiled(build(), max_edges=edges).arena_bytes for edges in (100_000, 200_000))
    assert (large - small) / 100_000 <= 20 + 4 * heads
