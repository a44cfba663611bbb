// The parts of clusters that other instructions' decoders need.
#pragma once

#include "engine/trace/builder.h"

namespace warpdial::trace {

/// Absent unless it is one of the special registers that came with clusters, such as %cluster_ctarank.
std::optional<Slot> clusterRegister(Builder& b, std::string_view name);

/// The address that the running block has for that byte of its own shared memory.
Slot ownSharedAddress(Builder& b, uint64_t address);

/// Follows the store of an `st.async` or the update of a `red.async`: each lane's bytes land on its mbarrier.
void emitCompletion(Builder& b, unsigned bytes);

}  // namespace warpdial::trace
