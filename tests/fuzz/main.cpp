// libFuzzer's way in. WARPDIAL_FUZZ names the target.
#include <algorithm>
#include <cstdint>

#include "engine/platform/system.h"
#include "tests/fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace warpdial::testing;
  static const auto kIndex =
      std::ranges::find(kFuzzTargets, warpdial::environmentVariable("WARPDIAL_FUZZ").value_or(""), &FuzzTarget::name) -
      kFuzzTargets.begin();
  feed(kFuzzTargets.at(kIndex), {reinterpret_cast<const char*>(data), size});
  return 0;
}
