"""SMILES to PyG graphs, with the atom and bond features that every task shares."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from spectral_engine import InputError

from .extras import needing_learn_extra

with needing_learn_extra():
    import torch
    from rdkit import Chem, rdBase
    from torch_geometric.data import Data

# The 38 elements in the DrugBank interaction benchmark. Any other has the column "other".
_SYMBOLS = (
    "H Li B C N O F Na Mg Al Si P S Cl K Ca Ti Cr Fe Co Cu Zn Ga As Se Br Sr Tc Ag Sb I La Gd Pt Au Hg Bi Ra"
)

_HYBRIDISATIONS = ("S", "SP", "SP2", "SP3", "SP3D", "SP3D2")
_CHIRAL_TAGS = ("CHI_UNSPECIFIED", "CHI_TETRAHEDRAL_CW", "CHI_TETRAHEDRAL_CCW", "CHI_OTHER")
_BOND_TYPES = ("SINGLE", "DOUBLE", "TRIPLE", "AROMATIC")
_PERIODIC_TABLE = Chem.GetPeriodicTable()


class _OneHot:
    """A value that is not listed takes the column of `otherwise`, or none."""

    def __init__(
        self, name: str, read: Callable[[Any], Any], values: Sequence[Any], otherwise: Any = None
    ) -> None:
        self.names, self._read = [f"{name}={value}" for value in values], read
        self._rows = {value: [float(value == other) for other in values] for value in values}
        self._otherwise = self._rows.get(otherwise, [0.0] * len(values))

    def __call__(self, item: Any) -> list[float]:
        return self._rows.get(self._read(item), self._otherwise)


class _Features:
    def __init__(self, one_hots: list[_OneHot], scalars: dict[str, Callable[[Any], float]]) -> None:
        self.names = (*(name for one_hot in one_hots for name in one_hot.names), *scalars)
        self._one_hots, self._scalars = one_hots, list(scalars.values())

    def __call__(self, items: list[Any]) -> np.ndarray:
        entries: list[float] = []
        for item in items:
            for one_hot in self._one_hots:
                entries += one_hot(item)
            entries += [scalar(item) for scalar in self._scalars]
        return np.array(entries, np.float32).reshape(len(items), len(self.names))


_ATOMS = _Features(
    [
        _OneHot("element", Chem.Atom.GetSymbol, (*_SYMBOLS.split(), "other"), "other"),
        _OneHot("degree", Chem.Atom.GetDegree, range(11), 10),
        _OneHot("implicit_valence", Chem.Atom.GetNumImplicitHs, range(7), 6),
        _OneHot("hybridisation", lambda atom: atom.GetHybridization().name, _HYBRIDISATIONS),
        _OneHot("hydrogens", Chem.Atom.GetTotalNumHs, range(5), 4),
        _OneHot("chirality", lambda atom: atom.GetChiralTag().name, _CHIRAL_TAGS, "CHI_OTHER"),
    ],
    {
        "formal_charge": Chem.Atom.GetFormalCharge,
        "radical_electrons": Chem.Atom.GetNumRadicalElectrons,
        "aromatic": Chem.Atom.GetIsAromatic,
        "possible_stereocentre": lambda atom: atom.HasProp("_ChiralityPossible"),
        "in_ring": Chem.Atom.IsInRing,
        "mass/100": lambda atom: atom.GetMass() / 100,
        "van_der_waals_radius/5": lambda atom: _PERIODIC_TABLE.GetRvdw(atom.GetAtomicNum()) / 5,
    },
)
_BONDS = _Features(
    [_OneHot("type", lambda bond: bond.GetBondType().name, _BOND_TYPES)],
    {
        "conjugated": Chem.Bond.GetIsConjugated,
        "in_ring": Chem.Bond.IsInRing,
        "stereo": lambda bond: bond.GetStereo() != Chem.BondStereo.STEREONONE,
        "order": Chem.Bond.GetBondTypeAsDouble,
    },
)
ATOM_FEATURES, BOND_FEATURES = _ATOMS.names, _BONDS.names  # the columns of `x` and of `edge_attr`


class SmilesError(InputError):
    """Strings that are not molecules. `problems` has the cause for each one's position, from 0."""

    def __init__(self, message: str, problems: dict[int, str] | None = None) -> None:
        super().__init__(message)
        self.problems = problems or {}


def from_smiles(smiles: str) -> Data:
    """The molecule's graph: `x` (atoms, 79), and `edge_index` with `edge_attr` (2 × bonds, 8).

    Atoms follow the string, without ordinary hydrogens. Edges 2i and 2i + 1 are bond i's two directions.
    """
    molecule = _parse(smiles)
    atoms = [molecule.GetAtomWithIdx(i) for i in range(molecule.GetNumAtoms())]
    bonds = [molecule.GetBondWithIdx(i) for i in range(molecule.GetNumBonds())]
    ends = np.array([(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds], np.int64).reshape(
        -1, 2
    )
    return Data(
        x=torch.from_numpy(_ATOMS(atoms)),
        edge_index=torch.from_numpy(np.stack([ends.ravel(), ends[:, ::-1].ravel()])),
        edge_attr=torch.from_numpy(_BONDS(bonds).repeat(2, axis=0)),
        smiles=smiles.strip(),
    )


def parse_molecules(smiles: Iterable[str]) -> tuple[list[Data | None], dict[int, str]]:
    """A graph or None for every string, in order, and the cause for the position of each None."""
    if isinstance(smiles, str):
        raise InputError(f"{smiles!r:.80} is one string; put it in a list, or call from_smiles")
    graphs: list[Data | None] = []
    problems = {}
    for position, text in enumerate(smiles):
        try:
            graphs.append(from_smiles(text))
        except SmilesError as error:
            graphs.append(None)
            problems[position] = str(error)
    return graphs, problems


def read_molecules(smiles: Iterable[str], first_row: int = 1) -> list[Data]:
    """A graph for every string, or a SmilesError that names the bad ones by row, counted from `first_row`."""
    graphs, problems = parse_molecules(smiles)
    if problems:
        listed = [f"row {first_row + position}: {problems[position]}" for position in list(problems)[:10]]
        more = [f"and {len(problems) - 10:,} more"] if len(problems) > 10 else []
        heading = f"{len(problems):,} of {len(graphs):,} SMILES cannot be used; correct or remove them:"
        raise SmilesError("\n  ".join([heading, *listed, *more]), problems)
    return graphs


def _parse(smiles: Any) -> Chem.Mol:
    if not isinstance(smiles, str) or not smiles.strip():
        raise SmilesError(f"{smiles!r:.80} is not a SMILES string")
    text, named = smiles.strip(), f"the SMILES {smiles!r:.200}"
    structure, *rest = text.split(maxsplit=1)
    if rest and not (rest[0].startswith("|") and rest[0].endswith("|")):  # CXSMILES annotations are structure
        raise SmilesError(f"{named} holds a space, and RDKit would ignore what follows it")
    if not (structure.isascii() and structure.isprintable()):  # RDKit stops at such a character
        raise SmilesError(f"{named} holds a character that SMILES does not use")
    with rdBase.BlockLogs():
        if (molecule := Chem.MolFromSmiles(text)) is not None and molecule.GetNumAtoms():
            return molecule
        unchecked = Chem.MolFromSmiles(text, sanitize=False)
        faults = [] if unchecked is None else Chem.DetectChemistryProblems(unchecked)
    raise SmilesError(f"{named} is invalid: {faults[0].Message().strip() if faults else 'bad syntax'}")
