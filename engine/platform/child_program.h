// A user's program as a child process, with this process's streams or with pipes.
#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warpdial {

class ChildProgram {
 public:
  struct Setup {
    std::vector<std::string> arguments{};
    std::map<std::string, std::string> environment{};  ///< Beside this process's own.
    std::string folder{};
    std::optional<std::string> inputFile{};
    bool pipesOutput = false;
    bool pipesErrorOutput = false;
  };
  struct Ending {
    int status = 0;  ///< As a shell gives it: 128 and the number of a signal.
    bool wasKilled = false;
    std::string description{};
  };
  using OutputListener = std::function<void(std::string_view text, bool isErrorOutput)>;

  /// Fails if it cannot be started.
  explicit ChildProgram(const Setup& setup);
  ChildProgram(const ChildProgram&) = delete;
  ChildProgram& operator=(const ChildProgram&) = delete;
  ~ChildProgram();

  /// Passes on its output for about that long, or until it has ended.
  std::optional<Ending> wait(std::chrono::milliseconds patience, const OutputListener& listener);
  void kill() const;

 private:
  bool readOutput(std::chrono::milliseconds patience, const OutputListener& listener);

  int id_ = 0;
  bool hasOwnGroup_ = false;
  std::array<int, 2> pipes_{-1, -1};  ///< Of its output and its error output.
  std::optional<Ending> ending_;
};

/// From now on Ctrl+C and SIGTERM do not end this process, unless they come twice. They only make wasInterrupted true.
void catchInterrupts();
bool wasInterrupted();

}  // namespace warpdial
