"""Products with the centred data matrix, which is never built.

Photos stay 8-bit and are widened one block at a time: an eighth of the memory, and each block is
still in the processor's cache when it is multiplied.
"""

from functools import cached_property
from typing import Any

import numpy as np

from eigenweb.core.arrays import Array, Floats
from eigenweb.progress import blocks
from eigenweb.threads import in_blocks

# A sum of 1,024 products of numbers from −128 to 127 is at most 2²⁴, and float32 holds every
# whole number up to there. Such blocks give an exact Gram matrix at twice the speed of float64.
EXACT_TERMS = 1024
BLOCK_VALUES = 2**18
# float32 keeps 7 digits. A blend of photos this much fainter than the strongest would keep 5.
FAINTEST_IN_FLOAT32 = 0.03


class Centred:
    """A = rows − their mean, for rows (n, d) of any real type."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self.is_bytes = bool(rows.dtype == np.uint8)
        total = rows.sum(axis=0, dtype=np.uint32 if self.is_bytes else np.float64)
        self.mean: Floats = total / len(rows)  # (d,)

    @cached_property
    def sum_of_squares(self) -> float:
        n, d = self.rows.shape
        mean = self.mean.astype(np.float32 if self.is_bytes else np.float64)
        # Not `blocks`: a job may wait there, and Python 3.11 has one lock for all instances.
        step = max(1, BLOCK_VALUES // d)
        parts = (self.rows[start : start + step] - mean for start in range(0, n, step))
        return float(sum(np.vecdot(part, part).sum(dtype=np.float64) for part in parts))

    def gram(self) -> Floats:
        """AAᵀ, (n, n)."""
        n, d = self.rows.shape
        gram = np.zeros((n, n))
        for columns in blocks(d, EXACT_TERMS):
            block = self._shifted(slice(None), columns)
            gram += block @ block.T
        means = gram.mean(axis=0)
        gram -= means
        gram -= (means - means.mean())[:, None]
        self.sum_of_squares = float(np.trace(gram))
        return gram

    def scatter(self) -> Floats:
        """AᵀA, (d, d)."""
        n, d = self.rows.shape
        scatter, sums = np.zeros((d, d)), np.zeros(d)
        for rows in blocks(n, EXACT_TERMS):
            block = self._shifted(rows, slice(None))
            scatter += block.T @ block
            sums += block.sum(axis=0)
        scatter -= np.outer(sums, sums) / n
        self.sum_of_squares = float(np.trace(scatter))
        return scatter

    def times(self, vectors: Floats) -> Floats:
        """A·u for each row u of `vectors` (k, d), as columns (n, k)."""
        parts = blocks(len(self.rows), 256)
        return np.concatenate([(self.rows[part] - self.mean) @ vectors.T for part in parts])

    def gram_times(self, vectors: Floats) -> Floats:
        """AAᵀ·vectors, (n, k), without forming AAᵀ."""
        dtype: type[np.floating[Any]] = np.float32 if self.is_bytes else np.float64
        factors, mean = vectors.T.astype(dtype, order="C"), self.mean.astype(dtype)
        products = np.zeros(vectors.shape, dtype)

        def share_of(columns: slice) -> Floats:
            block: Floats = self.rows[:, columns].astype(dtype)
            block -= mean[columns]
            return block @ (factors @ block).T

        for share in in_blocks(share_of, len(mean), 384):
            products += share
        return products.astype(np.float64)

    def coarse(self, group: int) -> Floats:
        """A with each `group` of neighbouring columns added up, in float32."""
        n, d = self.rows.shape
        coarse, ones = np.empty((n, d // group), np.float32), np.ones(group, np.float32)
        mean, squares = self.mean.astype(np.float32), 0.0
        for part in blocks(n, BLOCK_VALUES // d // 2):
            block = self.rows[part].astype(np.float32)
            block -= mean
            squares += float(np.vecdot(block, block).sum(dtype=np.float64))
            coarse[part] = block[:, : d - d % group].reshape(len(block), -1, group) @ ones
        if self.is_bytes:
            self.sum_of_squares = squares
        return coarse

    def blend(self, amounts: Floats) -> Floats:
        """Aᵀv for each column v of `amounts` (n, k), as rows (k, d)."""
        n, d = self.rows.shape
        sizes = np.linalg.norm(amounts, axis=0)
        is_mild = sizes.min(initial=np.inf) > FAINTEST_IN_FLOAT32 * sizes.max(initial=0)
        dtype: type[np.floating[Any]] = np.float32 if self.is_bytes and is_mild else np.float64
        factors, mean = amounts.T.astype(dtype), self.mean.astype(dtype)
        blends = np.empty((len(factors), d), dtype)

        def blend(columns: slice) -> None:
            block: Floats = self.rows[:, columns].astype(dtype)
            block -= mean[columns]
            np.matmul(factors, block, out=blends[:, columns])

        list(in_blocks(blend, d, max(BLOCK_VALUES // n, 256)))
        return blends

    def _shifted(self, rows: slice, columns: slice) -> Floats:
        """A block moved to lie around zero: bytes by 128, which keeps them whole numbers."""
        block = self.rows[rows, columns]
        if self.is_bytes:
            return (block ^ 128).view(np.int8).astype(np.float32)
        return block - self.mean[columns]
