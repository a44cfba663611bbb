// The conversation with one runner. It starts on first use, and again after it has been lost.
#pragma once

#include <functional>
#include <mutex>
#include <stop_token>

#include "engine/base/error.h"
#include "engine/platform/process.h"
#include "engine/runner/protocol.h"

namespace warpdial::runner {

/// The runner ended, or fell silent, before it had answered.
class Lost : public Error {
 public:
  using Error::Error;
};

constexpr Seconds kDefaultPatience{45};

struct Address {
  std::vector<std::string> arguments;
  std::string name = "the runner";                 ///< For messages.
  Seconds patience = kDefaultPatience;             ///< For its first word, unless it is known to wait in a queue.
  std::function<void(std::string_view)> onNews{};  ///< What the command says on standard error while it starts.
  std::vector<std::string> otherArguments{};       ///< Tried where `arguments` do not find the runner.

  /// The runner beside this program.
  static Address own();
  /// The same runner with no supervisor to restart it when it dies. It starts a little sooner.
  static Address ownWorker();
  /// A shell command that leads to a runner.
  static Address command(const std::string& command);
};

class Connection {
 public:
  explicit Connection(Address address) : address_(std::move(address)) {}

  /// Throws Lost, or what the runner threw. `silence` is how long it may say nothing.
  template <typename Wanted>
  Wanted call(const Request& request, Seconds silence, const std::stop_token& stop = {}) {
    Reply reply = ask(request, silence, stop);
    if (!std::holds_alternative<Wanted>(reply)) fail("{} gave an answer of the wrong kind", address_.name);
    return std::get<Wanted>(std::move(reply));
  }

  /// Sends an encoded request, and returns the encoded reply. `whileWaiting` runs several times a second, and may
  /// throw.
  std::string exchange(std::string_view request, Seconds silence, const std::function<void()>& whileWaiting);

  /// The runner's process id, or 0 while there is no process.
  int processId() const { return process_ ? process_->id() : 0; }
  void close();

 private:
  Reply ask(const Request& request, Seconds silence, const std::stop_token& stop);
  void start(const std::function<void()>& whileWaiting);
  /// False if the command had nothing to say.
  bool readNews();
  bool didNotFindRunner();
  [[noreturn]] void giveUp(std::string_view what);

  std::mutex asking_;
  Address address_;
  std::unique_ptr<Process> process_;
  bool greeted_ = false;
  bool queued_ = false;
  size_t unanswered_ = 0;  ///< Requests whose callers stopped waiting.
  std::string lastWords_;
  std::set<std::string> sent_;
};

/// Compiles in a runner of this thread's own. A crash of the compiler is an Error.
NvrtcOutput buildApart(const Program& program, int architecture, const std::stop_token& stop);

}  // namespace warpdial::runner
