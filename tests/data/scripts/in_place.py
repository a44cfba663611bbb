"""Kernels with more threads than elements, which write where they read. Two of the launches have a race."""

import numpy as np
import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.jit
def rotate(pairs, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    x, y = tl.load(pairs + i, mask=i < BLOCK - 3), tl.load(pairs + BLOCK + i)
    tl.store(pairs + i, x - y, mask=i < BLOCK - 3)
    tl.store(pairs + BLOCK + i, libdevice.tanh(libdevice.log1p(x + y)))


@triton.jit
def normalise(values, count):
    x = tl.load(values + tl.arange(0, 16))
    tl.store(values + tl.arange(0, 16), x / tl.sum(x))
    tl.store(count, tl.load(count) + 1)


@triton.jit
def subtract_first(values):
    i = tl.arange(0, 64)
    tl.store(values + i, tl.load(values + i) - tl.load(values))


@triton.jit
def take_ticket(count, tickets):
    ticket = tl.load(count)
    tl.store(count, ticket + 1)
    tl.store(tickets + tl.arange(0, 128), ticket)


@triton.jit
def take_largest(values, place, n):
    largest, at = 0.0, 0
    for start in range(0, n, 4):
        i = start + tl.arange(0, 4)
        x = tl.load(values + i)
        at = tl.where(tl.max(x) > largest, tl.min(tl.where(x == tl.max(x), i, n)), at)
        largest = tl.maximum(largest, tl.max(x))
    tl.store(values + tl.arange(0, 4), largest)
    tl.store(place, at)


values, count = np.ones(128, np.float32), np.zeros(1, np.int32)
rotate[(1,)](values, BLOCK=64)
rotate[(1,)](values, BLOCK=8, num_warps=8)
normalise[(1,)](values, count)
subtract_first[(1,)](values)
take_ticket[(1,)](count, np.zeros(128, np.int32))
subtract_first[(1,)](values, num_warps=1)
take_largest[(1,)](values, count, 8)
