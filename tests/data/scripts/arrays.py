"""Correct kernels on NumPy arrays. It checks their results itself."""

import sys

import numpy as np
import triton
import triton.language as tl


@triton.jit
def scale(source, target, factor, n, step, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + i, tl.load(source + i * step, mask=i < n) * factor, mask=i < n)


@triton.jit
def store_then_load(first, second, seen):
    tl.store(first + 1, 7)
    tl.debug_barrier()
    tl.store(seen, tl.load(second))


@triton.jit
def keep_scalars(outputs, values, nothing):
    tl.store(outputs[0], values[0])
    tl.store(outputs[0] + 1, values[1])
    tl.store(outputs[1], values[2])
    tl.store(outputs[2], values[3])
    if tl.program_id(0) == 0:
        tl.device_print("wide", tl.load(outputs[0] + 2))


@triton.autotune(
    [triton.Config({"BLOCK": 32}, num_warps=1), triton.Config({"BLOCK": 1024})], key=["n"], reset_to_zero=["total"]
)
@triton.heuristics({"IS_EVEN": lambda named: named["n"] % named["BLOCK"] == 0})
@triton.jit
def add_up(values, total, n, BLOCK: tl.constexpr, IS_EVEN: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    part = tl.load(values + i) if IS_EVEN else tl.load(values + i, mask=i < n, other=0)
    tl.atomic_add(total, tl.sum(part))


print(__name__, sys.argv[1:], "torch" in sys.modules)

source = np.arange(600, dtype=np.float32)
source.flags.writeable = False
target = np.full(300, -1, np.float32)
scale[(2,)](source[1::3], target[50:], np.float32(0.5), np.int64(200), 3, BLOCK=128)
assert (target[50:250] == source[1::3] / 2).all()
assert (target[:50] == -1).all() and (target[250:] == -1).all()
scale[(2,)](source[::-1], target, 1.0, 200, -1, BLOCK=128)
assert (target[:200] == source[::-1][:200]).all()
scale[(0,)](source[:0], np.empty(0, np.float32), 1.0, 0, -1, BLOCK=128)

shared, seen = np.zeros(4, np.int32), np.zeros(1, np.int32)
store_then_load[(1,)](shared, shared[1:], seen, num_warps=1)
assert seen[0] == 7 and shared[1] == 7

wide, half, flag = np.array([0, 0, 41]), np.zeros(1, np.float16), np.zeros(1, bool)
keep_scalars[(1,)]((wide, half, flag), (-5, 1 << 40, 1.5, True), None, num_warps=1)
assert (wide[0], wide[1], half[0], flag[0]) == (-5, 1 << 40, 1.5, True)

values, total = np.ones(20_000, np.int32), np.array([5], np.int32)
add_up[lambda named: (triton.cdiv(20_000, named["BLOCK"]),)](values, total, 20_000)
assert total[0] == 20_000 and add_up.best_config.kwargs == {"BLOCK": 1024}

small = triton.testing.do_bench(lambda: scale[(2,)](source, target, 2.0, 200, 3, BLOCK=128))
assert target[1] == 6
many = np.ones(1 << 22, np.float32)
output = np.zeros_like(many)
large, *_ = triton.testing.do_bench(
    lambda: scale[(1 << 15,)](many, output, 2.0, many.size, 1, BLOCK=128), quantiles=[0.5, 0.2, 0.8]
)
assert 0 < small < large < 1 and not output.any()
print("passed")
