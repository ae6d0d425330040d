"""Trains a GCN on Zachary's karate club, which comes with PyG, and compiles it to C."""

import sys

import torch
from torch_geometric.datasets import KarateClub
from torch_geometric.nn import GCN

import kernlet

torch.manual_seed(0)
club, model = KarateClub()[0], GCN(34, 8, num_layers=2, out_channels=4)
optimiser = torch.optim.Adam(model.parameters(), lr=0.02)
for _ in range(200):
    optimiser.zero_grad()
    torch.nn.functional.cross_entropy(model(club.x, club.edge_index), club.y).backward()
    optimiser.step()

example = {"x": club.x, "edge_index": club.edge_index}
net = kernlet.compile(model, example, name="club", max_nodes=34, max_edges=156)
print(net)
print("wrote", *net.write(sys.argv[1] if len(sys.argv) > 1 else "target/club"))
agreed = net(**example).argmax(1) == model(**example).argmax(1)
print(f"the generated C gives PyG's class for {agreed.sum()} of {len(agreed)} members")
