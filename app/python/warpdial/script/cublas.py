"""Stands in for Triton's binding of cuBLAS, against which its tutorials and tests check their products."""

from __future__ import annotations

from typing import Any

from triton._C.libtriton import nvidia


class _CublasLt:
    """Multiplies tensors on the CPU, as PyTorch's own operations do. The second matrix is given transposed."""

    def __init__(self, _workspace: Any) -> None:
        pass

    def matmul(self, a: Any, b: Any, product: Any) -> None:
        product.copy_(a.float() @ b.float().T)

    def gemm(self, a: Any, b: Any, c: Any, result: Any, alpha: float, beta: float) -> None:
        result.copy_(alpha * (a.float() @ b.float().T) + beta * c.float())


def install() -> None:
    nvidia.cublas.CublasLt = _CublasLt
