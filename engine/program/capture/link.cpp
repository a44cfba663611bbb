#include "engine/program/capture/link.h"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

namespace warpdial::injection {
namespace {

// It is never destroyed at exit, as the program may call CUDA from its own destructors.
Channel* warpdialChannel = nullptr;
std::atomic<bool> connected = false;
std::recursive_mutex turnMutex;

/// CUDA does not work in a child that was forked after its start, and the child must not keep the channel open.
void leaveToParent() {
  connected = false;
  delete std::exchange(warpdialChannel, nullptr);
}

}  // namespace

bool connectToWarpdial() {
  const char* path = std::getenv(protocol::kSocketVariable);
  if (path == nullptr) return false;
  warpdialChannel = Channel::connect(path).release();
  pthread_atfork(nullptr, nullptr, leaveToParent);
  connected = warpdialChannel != nullptr;
  return connected;
}

bool isConnected() { return connected; }

void disconnect() {
  if (connected.exchange(false)) warpdialChannel->close();
}

Turn takeTurn() { return Turn(turnMutex); }

void sendBytes(const Turn& /*turn*/, std::string_view bytes) {
  if (connected && !warpdialChannel->send(bytes)) disconnect();
}

std::string receiveBytes(const Turn& /*turn*/) {
  std::optional<std::string> bytes = warpdialChannel->receive();
  if (!bytes) throw std::runtime_error("Warpdial has gone");
  return std::move(*bytes);
}

}  // namespace warpdial::injection
