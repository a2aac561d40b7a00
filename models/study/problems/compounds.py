"""Molecular descriptors from SMILES. Needs the `chem` extra."""

from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np

from models.arrays import Floats
from models.errors import BloomwheelError
from models.progress import Progress, with_progress

# Some descriptors take time that grows steeply with size.
MAX_ATOMS = 150
_LONGEST_SMILES = 1_000
_LARGEST = 1e30  # trees compare in float32
NOT_INSTALLED = (
    "Compounds need the chemistry extra, which is not installed. Whoever installed Bloomwheel "
    "can add it by running this in its folder: pip install '.[chem]'"
)


def names_smiles(heading: str) -> bool:
    return "smiles" in heading.casefold()


def installed() -> bool:
    return bool(find_spec("rdkit") and find_spec("mordred"))


def canonical(smiles: Sequence[str]) -> list[str]:
    """Return one spelling for each compound, and "" for what is unreadable or too large.

    Mirror images count as one compound, since flat descriptors cannot tell them apart.
    """
    if not installed():
        raise BloomwheelError(NOT_INSTALLED)
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        molecules = [
            Chem.MolFromSmiles(text) if len(text) <= _LONGEST_SMILES else None for text in smiles
        ]
    return [
        Chem.MolToSmiles(each, isomericSmiles=False)
        if each and 0 < each.GetNumHeavyAtoms() <= MAX_ATOMS
        else ""
        for each in molecules
    ]


def describe(smiles: Sequence[str], progress: Progress) -> tuple[list[str], Floats]:
    """Return Mordred's names, and [compounds, descriptors] with NaN where one is undefined."""
    from mordred import Calculator, descriptors
    from rdkit import Chem, rdBase

    calculator = Calculator(descriptors, ignore_3D=True)
    with rdBase.BlockLogs(), np.errstate(all="ignore"):
        rows = [
            list(calculator(Chem.MolFromSmiles(text)).fill_missing())
            for text in with_progress(smiles, progress)
        ]
    values = np.array(rows, np.float64)
    values[~(np.abs(values) < _LARGEST)] = np.nan
    return [str(each) for each in calculator.descriptors], values
