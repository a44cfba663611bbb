// Whole messages of bytes between two processes of this machine. The libraries that are loaded into a user's program
// compile this too, so it needs nothing else of the engine.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace warpdial {

class Channel {
 public:
  static constexpr uint64_t kLongestMessage = uint64_t{1} << 30;

  /// Null if nothing listens at that path.
  static std::unique_ptr<Channel> connect(const std::string& path);

  explicit Channel(int socket) : socket_(socket) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  /// False if the other side has closed.
  bool send(std::string_view message) const;
  /// Waits for a message. Absent once either side has closed, or if the message is too long.
  std::optional<std::string> receive() const;
  /// Any thread may call it, and it ends a wait in `receive`.
  void close() const;

 private:
  int socket_;
};

class ChannelListener {
 public:
  /// Throws a std::system_error.
  explicit ChannelListener(const std::string& path);
  ChannelListener(const ChannelListener&) = delete;
  ChannelListener& operator=(const ChannelListener&) = delete;
  ~ChannelListener();

  /// Null if nobody connects in that time.
  std::unique_ptr<Channel> accept(std::chrono::milliseconds patience) const;

 private:
  int socket_;
};

}  // namespace warpdial
