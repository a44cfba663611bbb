// The views of a tensor that a kernel can be given. Their layouts are PyTorch's, and engine/source/torch_types.cpp
// restates them.
#pragma once

#include <warpdial/torch/numbers.cuh>

namespace at {

// It is of no use on the device, but a struct that a kernel takes may hold one.
struct Tensor {
  void* impl_;
};

template <class T>
struct DefaultPtrTraits {
  typedef T* PtrType;
};
template <class T>
struct RestrictPtrTraits {
  typedef T* __restrict__ PtrType;
};

template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits, class index_t = int64_t>
class TensorAccessor;

// What one subscript leaves of N dimensions: an accessor of the others, or an element.
template <class T, size_t N, template <class> class PtrTraits, class index_t>
struct WarpdialSlice {
  using Type = TensorAccessor<T, N - 1, PtrTraits, index_t>;
  static WARPDIAL_INLINE Type of(T* start, const index_t* sizes, const index_t* strides) {
    return Type(start, sizes + 1, strides + 1);
  }
};
template <class T, template <class> class PtrTraits, class index_t>
struct WarpdialSlice<T, 1, PtrTraits, index_t> {
  using Type = T&;
  static WARPDIAL_INLINE Type of(T* start, const index_t*, const index_t*) { return *start; }
};

#define WARPDIAL_ACCESSOR_METHODS                                               \
  typedef typename PtrTraits<T>::PtrType PtrType;                               \
  using Slice = WarpdialSlice<T, N, PtrTraits, index_t>;                        \
  WARPDIAL_INLINE index_t size(index_t axis) const { return sizes_[axis]; }     \
  WARPDIAL_INLINE index_t stride(index_t axis) const { return strides_[axis]; } \
  WARPDIAL_INLINE T* data() const { return data_; }                             \
  WARPDIAL_INLINE typename Slice::Type operator[](index_t index) const {        \
    return Slice::of(data_ + strides_[0] * index, sizes_, strides_);            \
  }

template <class T, size_t N, template <class> class PtrTraits, class index_t>
class TensorAccessor {
 public:
  WARPDIAL_ACCESSOR_METHODS
  WARPDIAL_INLINE TensorAccessor(PtrType start, const index_t* sizes, const index_t* strides)
      : data_(start), sizes_(sizes), strides_(strides) {}

 protected:
  PtrType data_;
  const index_t* sizes_;
  const index_t* strides_;
};

template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits, class index_t = int64_t>
class GenericPackedTensorAccessor {
 public:
  WARPDIAL_ACCESSOR_METHODS

 protected:
  PtrType data_;
  index_t sizes_[N];
  index_t strides_[N];
};

template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits, class index_t = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, PtrTraits, index_t>;
template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, PtrTraits, int32_t>;
template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, PtrTraits, int64_t>;

namespace cuda {
namespace detail {

#define MAX_TENSORINFO_DIMS 25

template <class T, class IndexType>
struct TensorInfo {
  WARPDIAL_INLINE bool isContiguous() const { return dims == 1 && strides[0] == 1; }

  T* data;
  IndexType sizes[MAX_TENSORINFO_DIMS];
  IndexType strides[MAX_TENSORINFO_DIMS];
  int dims;
};

// Where the element with this number is. With -1 for Dims, the tensor says how many it has.
template <class T, class IndexType, int Dims>
struct IndexToOffset {
  static WARPDIAL_INLINE IndexType get(IndexType number, const TensorInfo<T, IndexType>& info) {
    IndexType offset = 0;
    for (int axis = (Dims < 0 ? info.dims : Dims) - 1; axis > 0; --axis) {
      offset += number % info.sizes[axis] * info.strides[axis];
      number /= info.sizes[axis];
    }
    return offset + number * info.strides[0];
  }
};

}  // namespace detail
}  // namespace cuda
}  // namespace at
