#include "engine/analysis/triton_wording.h"

namespace warpdial {
namespace {

using Phrases = std::pair<std::string_view, std::string_view>;

/// A phrase comes before any that is a part of it.
constexpr auto kPhrases = std::to_array<Phrases>({
    {"__syncthreads()", "tl.debug_barrier()"},
    {"__syncwarp() between the two, or use shuffles", "tl.debug_barrier() between the two"},
    {", and volatile does not make them", ""},
    {" Where both are in one statement, read into a variable first.", ""},
    {"atomicAdd", "tl.atomic_add"},
    {"atomic, with __threadfence() on both sides", "atomic"},
    {"__threadfence()", "an atomic with sem=\"acq_rel\""},
    {"no copy, cudaMemset or kernel has", "nothing has"},
    {"cudaMalloc does not clear memory.", "torch.empty does not clear memory, as torch.zeros does."},
    {"memory from cudaMalloc or cudaMallocManaged", "the tensor or the array itself"},
    {"Compute it as size_t or long long.", "Convert it with .to(tl.int64) before it is multiplied."},
    {"padding or swizzling the rows can spread them",
     "Triton lays shared memory out itself, so try other block sizes or another num_warps"},
    {"Keep both sides in aligned runs of 32 bytes: swizzle the rows, or pad them by 32.",
     "Make the tile's rows longer, and keep them aligned."},
    {"Keep fewer values at once, or raise any limit that -maxrregcount sets.", "Use smaller blocks, or more warps."},
    {"Keep fewer values at once, or ask for fewer threads or blocks in __launch_bounds__.",
     "Use smaller blocks, or another num_warps."},
});

}  // namespace

void wordForTriton(Finding& finding) {
  for (const auto& [cuda, triton] : kPhrases) finding.message = replaceAll(std::move(finding.message), cuda, triton);
  // The fix would insert a line of C++.
  finding.missingBarrier.reset();
}

}  // namespace warpdial
