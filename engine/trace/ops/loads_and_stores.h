// The handlers that run loads and stores.
#pragma once

#include "engine/trace/op.h"

namespace warpdial::trace {

// Variants. A call's parameters live in local memory here, but in registers on a GPU.
constexpr uint8_t kReadOnly = 1;
constexpr uint8_t kCallParameter = 2;
constexpr uint8_t kAsynchronous = 3;  ///< `st.async`, which goes by the cluster's network even to its own block.

// The op must be complete but for its handler.
Handler loader(const Op& op);
Handler storer(const Op& op);

}  // namespace warpdial::trace
