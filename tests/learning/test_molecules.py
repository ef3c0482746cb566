"""Molecules' graphs, against what a chemist would write down."""

import pandas as pd
import pytest
import torch
from torch_geometric.data import Batch

import spectral_engine as se
from gnp.molecules import (
    ATOM_FEATURES,
    BOND_FEATURES,
    SmilesError,
    from_smiles,
    parse_molecules,
    read_molecules,
)
from gnp.transforms import AddSpectralEncoding


def described(row, names):
    return {name: round(value, 3) for name, value in zip(names, row.tolist(), strict=True) if value}


def test_the_features_of_alanine():
    data = from_smiles("C[C@H]([NH3+])C(=O)[O-]")
    assert (data.x.shape, data.edge_attr.shape) == ((6, 79), (10, 8))
    assert data.edge_index.T.tolist()[:4] == [[0, 1], [1, 0], [1, 2], [2, 1]]
    assert described(data.x[1], ATOM_FEATURES) == {
        **dict.fromkeys(
            ["element=C", "degree=3", "implicit_valence=0", "hybridisation=SP3", "hydrogens=1"], 1
        ),
        **{"chirality=CHI_TETRAHEDRAL_CCW": 1, "possible_stereocentre": 1},
        **{"mass/100": 0.12, "van_der_waals_radius/5": 0.34},
    }
    assert data.x[:, ATOM_FEATURES.index("formal_charge")].tolist() == [0, 0, 1, 0, 0, -1]
    assert described(data.edge_attr[7], BOND_FEATURES) == {"type=DOUBLE": 1, "conjugated": 1, "order": 2}


def test_rings_stereo_radicals_and_rare_elements():
    benzene = from_smiles("c1ccccc1")
    assert described(benzene.edge_attr[0], BOND_FEATURES) == {
        "type=AROMATIC": 1,
        "conjugated": 1,
        "in_ring": 1,
        "order": 1.5,
    }
    assert {"aromatic", "in_ring", "implicit_valence=1"} <= described(benzene.x[0], ATOM_FEATURES).keys()
    assert "stereo" in described(from_smiles("F/C=C/F").edge_attr[2], BOND_FEATURES)
    assert "radical_electrons" in described(from_smiles("[CH3]").x[0], ATOM_FEATURES)
    assert "element=other" in described(from_smiles("[U]").x[0], ATOM_FEATURES)


def test_single_atoms_and_salts_are_graphs_that_batch():
    graphs = read_molecules(["C", "[Na+].[Cl-]", " CCO\n", "[2H]C", "CC(=O)[O-].[Na+]", "CC |c:0|"])
    assert [(data.num_nodes, data.num_edges) for data in graphs] == [
        (1, 0),
        (2, 0),
        (3, 4),
        (2, 2),
        (5, 6),
        (2, 2),
    ]
    batch = AddSpectralEncoding(k=4)(Batch.from_data_list(graphs))
    assert batch.spectral_pe_mask.sum(dim=1).tolist() == [0, 0, 2, 1, 3, 1]
    assert torch.equal(from_smiles("OCC").x, graphs[2].x.flip(0))


@pytest.mark.parametrize(
    ("smiles", "cause"),
    [
        ("C1CC", "bad syntax"),
        ("C(C)(C)(C)(C)C", "valence"),
        ("c1cccc1", "kekulize"),
        ("CC O", "holds a space"),
        ("CCé", "character"),
        ("CC\0O", "character"),
        ("", "not a SMILES"),
        (float("nan"), "not a SMILES"),
        (None, "not a SMILES"),
    ],
)
def test_a_bad_smiles_is_named_with_its_row(capfd, smiles, cause):
    with pytest.raises(SmilesError, match=f"row 3: .*{cause}") as caught:
        read_molecules(["C", smiles, "N"], first_row=2)
    assert repr(smiles) in str(caught.value)
    graphs, problems = parse_molecules(["C", smiles, "N"])
    assert [data is None for data in graphs] == [False, True, False]
    assert problems == caught.value.problems
    assert not capfd.readouterr().err


def test_one_string_is_not_a_data_set():
    with pytest.raises(se.InputError, match="one string"):
        read_molecules("CCO")


def test_every_drug_is_read_and_solved(shared_data):
    drugs = read_molecules(pd.read_csv(shared_data / "ddi/drugbank/drugs.csv.xz").smiles)
    batch = Batch.from_data_list(drugs)
    assert not batch.x[:, ATOM_FEATURES.index("element=other")].any()
    pairs = se.eigenpairs_batch(batch, k=16)
    assert pairs.mask.sum(axis=1).tolist() == (batch.ptr.diff().numpy() - pairs.n_zero).clip(max=16).tolist()
    assert pairs.residuals.max() < 1e-4
