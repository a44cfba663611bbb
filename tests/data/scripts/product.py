"""A product on the tensor cores, of tiles that come through descriptors."""

import numpy as np
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def multiply(a, b, c, K: tl.constexpr):
    left = tl.make_tensor_descriptor(a, [64, K], [K, 1], [64, 32])
    rows, columns = tl.arange(0, 32), tl.arange(0, 64)
    total = tl.zeros((64, 64), tl.float32)
    for k in range(0, K, 32):
        total += tl.dot(left.load([0, k]), tl.load(b + (k + rows[:, None]) * 64 + columns))
    tl.store(c + columns[:, None] * 64 + columns, total)


@triton.jit
def square(matrix, product):
    """It is too small for wgmma, and for its warps: two of them store each tile to shared memory."""
    at = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)
    tl.store(product + at, tl.dot(tl.load(matrix + at), tl.load(matrix + at)))


@triton.jit
def increase(source, target):
    """The last tile hangs over the edge."""
    row = tl.program_id(0) * 32
    target.store([row, 0], source.load([row, 0]) + 1)


class Tensor:
    """What a descriptor asks of its base."""

    def __init__(self, array):
        self.array, self.dtype = array, array.dtype

    def data_ptr(self):
        return self.array.ctypes.data


square[(1,)](np.arange(256, dtype=np.float32), np.zeros(256, np.float32))

random = np.random.default_rng(1)
a, b = (random.integers(-4, 4, shape).astype(np.float16) for shape in [(64, 128), (128, 64)])
c = np.empty((64, 64), np.float32)
multiply[(1,)](a, b, c, 128)
print((c == a.astype(np.float32) @ b).all())

before, after = c[:40].copy(), np.zeros((40, 64), np.float32)
increase[(2,)](*(TensorDescriptor(Tensor(each), [40, 64], [64, 1], [32, 64]) for each in (before, after)), num_ctas=2)
print((after == before + 1).all())
