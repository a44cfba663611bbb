"""One launch, whose grid and heuristic follow its knob."""

import numpy as np
import triton
import triton.language as tl


@triton.heuristics({"IS_EVEN": lambda named: named["n"] % named["BLOCK"] == 0})
@triton.jit
def double(values, n, BLOCK: tl.constexpr, IS_EVEN: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    mask = None if IS_EVEN else i < n
    tl.store(values + i, 2 * tl.load(values + i, mask=mask), mask=mask)


values = np.ones(640, np.float32)
double[lambda named: (triton.cdiv(640, named["BLOCK"]),)](values, 640, BLOCK=128)
print(values.sum())
