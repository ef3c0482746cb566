"""What a solve leaves in its checkpoint, and takes up again."""

from typing import Any

import numpy as np

from ..checkpoints import Checkpoint, Snapshot
from ..spaces import Block
from .filters import Filter
from .lanczos import LanczosState


class Journal:
    """With no checkpoint it keeps nothing. A finished solve is kept only if `more_follow`."""

    def __init__(self, checkpoint: Checkpoint | None = None, more_follow: bool = False) -> None:
        self._checkpoint, self._more_follow = checkpoint, more_follow
        self._saved = checkpoint.load() if checkpoint else None
        self.facts: dict[str, Any] = self._saved.facts if self._saved else {}
        self.stage: str | None = self.facts.get("stage")  # "lanczos", "lobpcg" or "finished"

    def take_lanczos(self) -> LanczosState | None:
        """The saved state, once."""
        if not (saved := self._take("lanczos")):
            return None
        basis, frontier = saved.panels[: saved.facts["basis"]], saved.panels[saved.facts["basis"] :]
        return LanczosState(**saved.arrays, basis=basis, frontier=frontier, cycle=saved.facts["cycle"])

    def take_vectors(self, stage: str) -> Block:
        """The vectors that were saved at that stage, once."""
        return saved.panels if (saved := self._take(stage)) else []

    def note_lanczos(self, state: LanczosState, filter: Filter) -> None:
        if self._checkpoint and self._checkpoint.due:
            facts = {
                "stage": "lanczos",
                "filter": filter.recipe,
                "basis": len(state.basis),
                "cycle": state.cycle,
            }
            arrays = {"values": state.values, "rotation": state.rotation, "leakage": state.leakage}
            self._checkpoint.save(Snapshot(facts, arrays, state.basis + state.frontier))

    def note_lobpcg(self, vectors: Block, filter: Filter | None) -> None:
        if self._checkpoint and self._checkpoint.due:
            self._checkpoint.save(
                Snapshot({"stage": "lobpcg", "filter": filter and filter.recipe}, {}, vectors)
            )

    def note_finished(self, vectors: Block, values: np.ndarray, method: str) -> None:
        if self._checkpoint and self._more_follow and self._checkpoint.solve_is_long:
            facts = {"stage": "finished", "values": values.tolist(), "method": method}
            self._checkpoint.save(Snapshot(facts, {}, vectors))

    def _take(self, stage: str) -> Snapshot | None:
        if self.stage != stage:
            return None
        saved, self._saved = self._saved, None
        return saved
