// Copies a held launch out of its program: its arguments, the memory that they reach, and its module's variables.
#pragma once

#include "engine/base/error.h"
#include "engine/platform/channel.h"
#include "engine/program/gpu_code.h"
#include "engine/program/messages.h"

namespace warpdial {

/// Throws Cancelled where the program has ended.
template <typename Asked>
Asked::Reply askProgram(const Channel& channel, Asked query) {
  channel.send(protocol::encode(injection::Query(std::move(query))));
  std::optional<std::string> reply = channel.receive();
  if (!reply) throw Cancelled();
  return protocol::decode<typename Asked::Reply>(std::move(*reply));
}

struct CapturedLaunch {
  Experiment experiment{};  ///< Its buffers are not yet named or typed by the parameters.
  /// The buffers that are blocks of a pool, so that the ends of the arrays in them are not known.
  std::set<size_t> pooled{};
  std::map<uint64_t, size_t> surfaces{};  ///< The buffer of each surface's array, by handle.
  /// What the GPU left in each buffer that it changed. Absent unless the launch was seen to end well.
  std::optional<std::map<size_t, std::string>> outputs{};
};

/// The launch's stream must be idle. Fails, and says why, for a launch that cannot be captured.
CapturedLaunch captureLaunch(const Channel& channel, const WatchedCode& code, const Launch& launch,
                             const std::string& arguments, bool poolsMemory);

/// The launch must have ended.
void captureOutputs(const Channel& channel, CapturedLaunch& captured);

}  // namespace warpdial
