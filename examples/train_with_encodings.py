"""Train a PyG model with and without spectral encodings, on a task that message passing alone cannot do.

Each graph is one ring of 12 to 24 nodes, or two rings with as many nodes in all. Every node has two
neighbours, so the plain model sees the same thing everywhere. Run: python examples/train_with_encodings.py
"""

import networkx as nx
import torch
from torch import Tensor
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GIN, global_mean_pool
from torch_geometric.utils import from_networkx

from gnp.transforms import AddSpectralEncoding


def rings() -> Data:
    size, two = int(torch.randint(12, 25, ())), int(torch.randint(2, ()))
    first = int(torch.randint(3, size - 2, ()))
    lengths = [first, size - first] if two else [size]
    data = from_networkx(nx.disjoint_union_all(map(nx.cycle_graph, lengths)))
    data.x, data.y = torch.ones(size, 1), torch.tensor([two])
    return data


def held_out_accuracy(graphs: list[Data], epochs: int = 20) -> float:
    network, head = GIN(graphs[0].num_features, 32, num_layers=2, norm="batch_norm"), torch.nn.Linear(32, 2)
    optimizer = torch.optim.Adam([*network.parameters(), *head.parameters()], lr=3e-3)

    def scores(batch: Batch) -> Tensor:
        return head(global_mean_pool(network(batch.x, batch.edge_index), batch.batch))

    for _ in range(epochs):
        for batch in DataLoader(graphs[100:], batch_size=32, shuffle=True):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(scores(batch), batch.y).backward()
            optimizer.step()
    network.eval()
    test = Batch.from_data_list(graphs[:100])
    return float((scores(test).argmax(dim=1) == test.y).float().mean())


if __name__ == "__main__":
    torch.manual_seed(0)
    graphs = [rings() for _ in range(400)]
    # Rings have repeated eigenvalues, so take the encoding that no choice of basis changes.
    encode = AddSpectralEncoding(k=8, attr_name=None, encoding="heat", include_zero=True, standardize="rms")
    print(f"plain    {held_out_accuracy(graphs):.2f}")
    print(f"spectral {held_out_accuracy(encode(graphs)):.2f}")
