// The capture library of a build that had no CUPTI headers. It only says so.
#include <cstdlib>

#include "engine/platform/channel.h"
#include "engine/program/gpu_protocol.h"
#include "engine/program/messages.h"

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  using namespace warpdial;
  const char* path = std::getenv(protocol::kSocketVariable);
  if (path == nullptr) return 1;
  const injection::CannotWatch event{.why = "Warpdial was built without CUPTI's headers, and must be built again"};
  if (const auto channel = Channel::connect(path)) channel->send(protocol::encode(injection::Event(event)));
  return 1;
}
