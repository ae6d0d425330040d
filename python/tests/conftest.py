import gc

import torch
import torch_geometric  # noqa: F401

torch.set_num_threads(1)
# Tracing makes so many objects that the collector would keep walking those of the two libraries.
gc.freeze()
gc.set_threshold(20_000)
