#include <array>

#include "engine/experiment/reference.h"

namespace warpdial::kernels::structs {
namespace {

constexpr std::array kArrays{"particles.x", "particles.y",
                             "particles.z", "particles.mass"};
constexpr uint64_t kStructOfArrays = 0;  // Among the layout's choices.

void expect(const Expectation& stretch) {
  const auto out = stretch.output<float>();
  const uint64_t used = stretch.knob("fields");
  std::ranges::fill(out, 0.0F);
  if (stretch.knob("layout") == kStructOfArrays) {
    for (uint64_t field = 0; field < used; ++field) {
      const auto values = stretch.input<float>(kArrays.at(field))
                              .read(stretch.first(), out.size());
      for (size_t k = 0; k < out.size(); ++k) out[k] += values[k];
    }
    return;
  }
  const size_t fields = kArrays.size();
  const auto values =
      stretch.input<float>("particle")
          .read(fields * stretch.first(), fields * out.size());
  for (size_t k = 0; k < out.size(); ++k) {
    for (uint64_t field = 0; field < used; ++field)
      out[k] += values[fields * k + field];
  }
}

}  // namespace

extern const Reference kReference{.buffer = "out", .expect = expect};

}  // namespace warpdial::kernels::structs
