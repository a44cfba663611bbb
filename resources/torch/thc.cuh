// The helpers of THC, the library that older extensions were written for.
#pragma once

#include <warpdial/torch/warps.cuh>

template <class T>
WARPDIAL_INLINE T THCCeilDiv(T a, T b) {
  return (a + b - 1) / b;
}
template <class T>
WARPDIAL_INLINE T THCRoundUp(T a, T b) {
  return (a + b - 1) / b * b;
}
