#include "engine/experiment/reference.h"

namespace warpdial::kernels::transfer {
namespace {

void expect(const Expectation& stretch) {
  stretch.input<uint64_t>("from").read(stretch.first(),
                                       stretch.output<uint64_t>());
}

}  // namespace

extern const Reference kReference{.buffer = "to", .expect = expect};

}  // namespace warpdial::kernels::transfer
