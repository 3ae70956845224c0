"""Linear algebra on matrices with many rows, a part at a time, so that it can report its progress."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from ppc_core.arrays import Array
from ppc_core.batches import slices

OPERATIONS_AT_ONCE = 4 * 10**8
ENTRIES_AT_ONCE = 2**19
LAPACK_BLOCK = 32
SPARSE_COST = 8  # an entry of a sparse row counts as so many of a dense one


def _parts(matrix: Any) -> Iterator[slice]:
    rows, width = matrix.shape
    if sparse.issparse(matrix):
        width = SPARSE_COST * matrix.nnz // rows
    return slices(rows, OPERATIONS_AT_ONCE // (width + LAPACK_BLOCK) ** 2)


def triangle(matrix: Array, lengths: Array | float = 1.0) -> Array:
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


def side_by_side(matrices: Sequence[Any]) -> Any:
    """Dense or sparse matrices as one sparse one."""
    rows = matrices[0].shape[0]
    entries = sum(each.size for each in matrices)  # of a sparse matrix, those that it stores
    parts = slices(rows, ENTRIES_AT_ONCE * rows // (entries + 1))
    stacks = [sparse.hstack([sparse.csr_array(each[some]) for each in matrices], format="csr") for some in parts]
    return sparse.vstack(stacks, format="csr")
