"""Linear algebra on matrices with many rows, a part at a time, so that it can report its progress."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg import lapack

from ppc_core.arrays import Array
from ppc_core.batches import slices

OPERATIONS_AT_ONCE = 4 * 10**8
LAPACK_BLOCK = 32


def _parts(matrix: Array) -> Iterator[slice]:
    return slices(matrix.shape[0], OPERATIONS_AT_ONCE // (matrix.shape[1] + LAPACK_BLOCK) ** 2)


def triangle(matrix: Array, lengths: Array) -> Array:
    """The square R of a QR decomposition of `matrix / lengths`."""
    width = matrix.shape[1]
    found = np.zeros((width, width), order="F")
    for rows in _parts(matrix) if width else ():
        found = lapack.dtpqrt(0, min(LAPACK_BLOCK, width), found, matrix[rows] / lengths, overwrite_a=True)[0]
    return found


def times(matrix: Array, other: Array) -> Array:
    """matrix @ other"""
    found = np.empty((len(matrix), other.shape[1]))
    for rows in _parts(matrix):
        np.matmul(matrix[rows], other, out=found[rows])
    return found


def gram(matrix: Any) -> Array:
    """matrix.T @ matrix as a dense array, for a sparse matrix too."""
    found = np.zeros((matrix.shape[1], matrix.shape[1]))
    for rows in _parts(matrix):
        part = matrix[rows]
        found += part.T @ part
    return found
