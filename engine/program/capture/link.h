// The connection to Warpdial. One thread at a time may talk.
#pragma once

#include <mutex>

#include "engine/platform/channel.h"
#include "engine/program/gpu_protocol.h"
#include "engine/program/messages.h"

namespace warpdial::injection {

/// Whether anything listens.
bool connectToWarpdial();
/// False once Warpdial has gone, and in a child of `fork`.
bool isConnected();
void disconnect();

/// The right to talk. It also guards the numbers of sites and kernels, which follow from the order of the events.
using Turn = std::unique_lock<std::recursive_mutex>;
Turn takeTurn();

void sendBytes(const Turn& turn, std::string_view bytes);
/// Throws a std::runtime_error once Warpdial has gone.
std::string receiveBytes(const Turn& turn);

inline void tell(const Turn& turn, const Event& event) { sendBytes(turn, protocol::encode(event)); }

}  // namespace warpdial::injection
