#include <cmath>

#include "engine/experiment/reference.h"

namespace warpdial::kernels::rotate {
namespace {

void expect(const Expectation& stretch) {
  const auto n = static_cast<int64_t>(stretch.scalar("n"));
  const double cosine = stretch.scalar("cosine");
  const double sine = stretch.scalar("sine");
  const bool linear = stretch.knob("filter") != 0;
  const auto in = stretch.input<float>("in");
  const auto pixel = [&](double x, double y) -> double {
    const auto inside = [&](double at) {
      return std::clamp(static_cast<int64_t>(std::floor(at)),
                        int64_t{0}, n - 1);
    };
    return in[inside(y) * n + inside(x)];
  };
  const double centre = std::floor(static_cast<double>(n) / 2);
  stretch.forEach<float>([&](uint64_t index) {
    const Dim3 at =
        Dim3{static_cast<uint32_t>(n), static_cast<uint32_t>(n)}
            .position(index);
    const double u =
        centre +
        std::floor((cosine * (at.x - centre) - sine * (at.y - centre)) /
                   128) /
            256;
    const double v =
        centre +
        std::floor((sine * (at.x - centre) + cosine * (at.y - centre)) /
                   128) /
            256;
    if (!linear) return pixel(u + 0.5, v + 0.5);
    const auto along = [&](double y) {
      return std::lerp(pixel(u, y), pixel(u + 1, y), u - std::floor(u));
    };
    return std::lerp(along(v), along(v + 1), v - std::floor(v));
  });
}

}  // namespace

// The texture unit rounds each of its four weights to 8 bits.
extern const Reference kReference{.buffer = "out",
                                  .expect = expect,
                                  .absoluteTolerance = 1.0 / 128,
                                  .sampleElements = 256};

}  // namespace warpdial::kernels::rotate
