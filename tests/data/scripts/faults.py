"""A race, a failed assertion, and then the exception that it causes."""

import numpy as np
import triton
import triton.language as tl


@triton.jit
def add_up(values, total):
    part = tl.sum(tl.load(values + tl.program_id(0) * 64 + tl.arange(0, 64)))
    tl.store(total, tl.load(total) + part)


@triton.jit
def fill(output, BLOCK: tl.constexpr):
    tl.store(output + tl.arange(0, BLOCK), 1.0)


@triton.jit(debug=True)
def insist(values):
    tl.device_assert(tl.load(values) < 0, "the first value is negative")


values = np.ones(256, np.float32)
add_up[(4,)](values, np.zeros(1, np.float32))
# The first goes past its view, as a GPU allows. The second goes past the array too.
fill[(1,)](values[:100], BLOCK=128)
fill[(1,)](np.zeros(132, np.float32)[8:], BLOCK=128)
insist[(1,)](values)
print("unreached")
