// A child process with a line-by-line conversation, and the same from the child's side.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace warpdial {

using Seconds = std::chrono::duration<double>;

/// Reads lines from one file descriptor, and writes text to another.
class LinePipe {
 public:
  LinePipe() = default;
  LinePipe(int input, int output) : input_(input), output_(output) {}

  /// Standard input and output. From then on, whatever else is printed goes nowhere.
  static LinePipe takeStandardStreams();

  /// Absent if no whole line came in time, or the other side has closed.
  std::optional<std::string> readLine(Seconds patience);
  bool closed() const { return closed_; }
  /// Waits that long for the other side to close, and reads nothing.
  bool hangsUpWithin(Seconds patience) const;
  /// False if the other side has closed, or takes nothing for a long time.
  bool write(std::string_view text) const;

 private:
  int input_ = -1;
  int output_ = -1;
  std::string pending_;
  size_t searched_ = 0;
  bool closed_ = false;
};

/// A child in a group of its own is stopped together with its own children, and does not hear the terminal's Ctrl+C.
enum class ProcessGroup : uint8_t { Parents, Own };

class Process {
 public:
  /// Fails if the program cannot be started.
  explicit Process(const std::vector<std::string>& arguments, ProcessGroup group = ProcessGroup::Parents);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  static std::vector<std::string> viaShell(const std::string& command) { return {"/bin/sh", "-c", command}; }

  int id() const { return id_; }
  LinePipe& talk() { return talk_; }
  LinePipe& errors() { return errors_; }

  struct Ending {
    bool succeeded = false;
    std::string description;  ///< "was killed by signal 11 (Segmentation fault)"
  };
  /// Closes its input, and kills it if it has not ended in that time.
  Ending finish(Seconds patience);

 private:
  int id_ = 0;
  ProcessGroup group_;
  int socket_ = -1;
  int errorPipe_ = -1;
  LinePipe talk_;
  LinePipe errors_;
  std::optional<Ending> ending_;
};

struct ToolRun {
  bool succeeded = false;
  bool timedOut = false;
  std::string messages;
};
ToolRun runTool(const std::vector<std::string>& arguments, Seconds limit, const std::stop_token& stop = {},
                ProcessGroup group = ProcessGroup::Parents);

/// A new temporary folder. The destructor removes it, with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string operator/(std::string_view name) const { return (path_ / name).string(); }

 private:
  std::filesystem::path path_;
};

std::filesystem::path ownExecutable();
std::optional<std::filesystem::path> findOnPath(std::string_view program);

}  // namespace warpdial
