"""Anderson acceleration of a fixed-point iteration (Anderson 1965; Walker and Ni 2011)."""

import numpy as np
from scipy.linalg.lapack import dposv

from softclust.arrays import Floats

_DEPTH = 6
_RIDGE = 1e-10


class Anderson:
    """Proposes the mixture of recent updates whose mixed step is shortest."""

    def __init__(self, size: int) -> None:
        self._update_changes = np.empty((_DEPTH, size))
        self._step_changes = np.empty((_DEPTH, size))
        self.forget()

    def forget(self) -> None:
        """Drop the history, which has led to a bad proposal."""
        self._last: tuple[Floats, Floats] | None = None
        self._count = 0

    def propose(self, parameters: Floats, update: Floats) -> Floats:
        """Where to go instead of the plain `update`; that very array if nothing better is known."""
        flat = update.reshape(-1)
        step = flat - parameters.reshape(-1)
        last, self._last = self._last, (flat, step)
        if last is None:
            return update
        np.subtract(flat, last[0], out=self._update_changes[self._count % _DEPTH])
        np.subtract(step, last[1], out=self._step_changes[self._count % _DEPTH])
        self._count += 1

        # einsum, because BLAS would start threads that compete with the pool and vary the bits.
        changes = self._step_changes[: self._count]
        gram = np.einsum("ik,jk", changes, changes)
        gram.reshape(-1)[:: len(gram) + 1] *= 1 + _RIDGE
        _, shares, failed = dposv(gram, np.einsum("ik,k", changes, step))
        if failed:
            return update
        correction = np.einsum("i,ik", shares, self._update_changes[: self._count])
        return update - correction.reshape(update.shape)  # type: ignore[no-any-return]
