#include "engine/platform/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace warpdial {
namespace {

sockaddr_un socketAddress(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

bool sendAll(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

bool receiveAll(int socket, char* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = recv(socket, bytes + done, size - done, MSG_WAITALL);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += count;
  }
  return true;
}

}  // namespace

std::unique_ptr<Channel> Channel::connect(const std::string& path) {
  auto channel = std::make_unique<Channel>(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_un address = socketAddress(path);
  if (::connect(channel->socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return nullptr;
  return channel;
}

Channel::~Channel() { ::close(socket_); }

bool Channel::send(std::string_view message) const {
  constexpr size_t kShortMessage = 4096;
  const uint64_t size = message.size();
  std::string start(reinterpret_cast<const char*>(&size), sizeof size);
  // One write for a short message wakes the other side only once.
  if (size <= kShortMessage) return sendAll(socket_, start.append(message));
  return sendAll(socket_, start) && sendAll(socket_, message);
}

std::optional<std::string> Channel::receive() const {
  uint64_t size = 0;
  if (!receiveAll(socket_, reinterpret_cast<char*>(&size), sizeof size) || size > kLongestMessage) return std::nullopt;
  std::string message(size, '\0');
  if (!receiveAll(socket_, message.data(), size)) return std::nullopt;
  return message;
}

void Channel::close() const { shutdown(socket_, SHUT_RDWR); }

ChannelListener::ChannelListener(const std::string& path) : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_un address = socketAddress(path);
  if (bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      listen(socket_, SOMAXCONN) == 0)
    return;
  const int error = errno;
  close(socket_);
  throw std::system_error(error, std::generic_category(), "cannot listen at " + path);
}

ChannelListener::~ChannelListener() { close(socket_); }

std::unique_ptr<Channel> ChannelListener::accept(std::chrono::milliseconds patience) const {
  pollfd wanted{.fd = socket_, .events = POLLIN, .revents = 0};
  if (poll(&wanted, 1, static_cast<int>(patience.count())) <= 0) return nullptr;
  const int socket = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC);
  if (socket < 0) return nullptr;
  return std::make_unique<Channel>(socket);
}

}  // namespace warpdial
