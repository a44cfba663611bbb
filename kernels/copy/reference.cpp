#include "engine/experiment/reference.h"

namespace warpdial::kernels::copy {
namespace {

void expect(const Expectation& stretch) {
  const uint64_t width = stretch.knob("width");
  const uint64_t start = stretch.integer("offset") * width;
  const uint64_t step = stretch.integer("stride") * width;
  const uint64_t end = start + stretch.integer("count") * step;
  const auto out = stretch.output<uint8_t>();
  const auto in =
      stretch.input<uint8_t>("in").read(stretch.first(), out.size());
  for (size_t k = 0; k < out.size(); ++k) {
    const uint64_t byte = stretch.first() + k;
    if (byte >= start && byte < end && (byte - start) % step < width) {
      out[k] = in[k];
    }
  }
}

void onCpu(const CpuJob& job) {
  const uint64_t width = job.knob("width");
  const uint64_t start = job.integer("offset") * width;
  const uint64_t step = job.integer("stride") * width;
  const uint64_t count = job.integer("count");
  const auto* in = job.buffer<std::byte>("in") + start;
  auto* out = job.buffer<std::byte>("out") + start;
  const uint64_t together = step == width ? 16384 : 1;
#pragma omp parallel for
  for (uint64_t i = 0; i < count; i += together) {
    std::copy_n(in + i * step, std::min(together, count - i) * width,
                out + i * step);
  }
}

}  // namespace

extern const Reference kReference{
    .buffer = "out", .expect = expect, .onCpu = onCpu};

}  // namespace warpdial::kernels::copy
