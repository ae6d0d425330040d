"""The Python of this release's docs. It writes to the folder that it is given."""

import sys

import torch
from torch_geometric.data import Data
from torch_geometric.nn import GIN

import kernlet

torch.manual_seed(1)
model, folder = GIN(3, 8, 1, 2).eval(), sys.argv[1]
x, edge_index = torch.arange(12.0).view(4, 3) / 8, torch.tensor([[0, 1, 2, 3, 3], [1, 2, 3, 0, 1]])
example = dict(x=x, edge_index=edge_index)

net = kernlet.compile(
    model, dict(x=x, edge_index=edge_index), name="gin", max_nodes=28, max_edges=72
)
net.write(folder)
net.write(folder, language="rust")
torch.testing.assert_close(net(x=x, edge_index=edge_index), model(**example))
torch.testing.assert_close(net(Data(**example)), model(**example))
print(net, net.arena_bytes, net.weight_bytes)

net = kernlet.compile(model, dict(x=x), constants=dict(edge_index=edge_index))
torch.testing.assert_close(net(x=x), model(**example))

examples = [dict(x=torch.rand(4, 3) * 1.5, edge_index=edge_index) for _ in range(16)]
net = kernlet.compile(model, example, name="gin_i8", max_nodes=28, max_edges=72, int8=examples)
net.write(folder)
net.write(folder, language="rust")
print(net)
