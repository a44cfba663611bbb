// How the way from a file's text to its counts grows with the text, beside the time that NVIDIA's compiler takes of it.
#include <fmt/core.h>

#include <chrono>

#include "benchmarks/benchmarks.h"
#include "engine/plan/compiler.h"
#include "engine/propose/open_file.h"

namespace warpdial {
namespace {

/// Each of the texts is repeated, with {0} counting up.
struct Shape {
  const char* name;
  const char* before;
  const char* inKernel;
  const char* inMain;
};

constexpr const char* kLoad = "  v = v * in[threadIdx.x + {0}] + {0};\n";
constexpr const char* kHostFunction = "int host{0}(int x) {{ return x + {0}; }}\n";

constexpr std::array<Shape, 4> kShapes{{
    {.name = "kernels and their launches",
     .before = "__global__ void k{0}(float* out) {{ out[threadIdx.x] = {0}; }}\n",
     .inKernel = "",
     .inMain = "  k{0}<<<1, 64>>>(data);\n"},
    {.name = "macros, each used once",
     .before = "#define M{0} {0}\n",
     .inKernel = "  v = v * v + M{0};\n",
     .inMain = ""},
    {.name = "device functions, each called once",
     .before = "__device__ float f{0}(float x) {{ return x * x + {0}; }}\n",
     .inKernel = "  v = f{0}(v);\n",
     .inMain = ""},
    {.name = "loads, with no branch between", .before = kHostFunction, .inKernel = kLoad, .inMain = ""},
}};

std::string textOf(const Shape& shape, int count) {
  const auto repeated = [&](const char* line) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(line), i);
    return text;
  };
  return fmt::format(
      "{}__global__ void k(const float* in, float* out) {{\n  float v = in[0];\n{}  out[threadIdx.x] = v;\n}}\n"
      "int main() {{\n  float* data;\n{}  k<<<1, 64>>>(data, data);\n}}\n",
      repeated(shape.before), repeated(shape.inKernel), repeated(shape.inMain));
}

struct Times {
  double whole = 0;
  double own = 0;  ///< With the compiler's output on disk.
};

Times timesOf(const Shape& shape, int count) {
  auto stamp = std::chrono::system_clock::now().time_since_epoch().count();
  const std::string text = textOf(shape, count);
  const auto open = [&](bool fresh) {
    Compiler compiler;
    if (fresh) ++stamp;
    const FileRequest request{
        .program = {.fileName = "bench.cu", .source = fmt::format("// {}\n{}", stamp, text), .kernel = "k"}};
    const auto manifest = openFile(request, defaultProfile(), compiler);
    const Plan plan = makePlan(manifest, initialSettings(*manifest), defaultProfile(), compiler);
    traceAndAnalyse(plan.job(), {});
  };
  return {.whole = medianMilliseconds([&] { open(true); }), .own = medianMilliseconds([&] { open(false); })};
}

}  // namespace

void benchmarkSource() {
  for (const Shape& shape : kShapes) {
    for (const int count : {50, 200}) {
      const Times few = timesOf(shape, count);
      const Times many = timesOf(shape, 10 * count);
      fmt::print(
          "{:<34} {:3} to {:4}: {:6.0f} to {:6.0f} ms  {:5.1f}×  target: 12×   the compiler's {:5.1f}×, the rest "
          "{:5.1f}×\n",
          shape.name, count, 10 * count, few.whole, many.whole, many.whole / few.whole,
          (many.whole - many.own) / (few.whole - few.own), many.own / few.own);
      std::fflush(stdout);
    }
  }
}

}  // namespace warpdial
