// Compiles on threads of its own and remembers the results, so that callers can stop waiting and can ask ahead.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/compile/kernel.h"

namespace warpdial {

enum class Urgency : uint8_t { Now, Later };

/// The priority of what is compiled ahead or for later. In a window it must not take a core from the sliders.
enum class BackgroundPriority : uint8_t { Normal, Low };

class Compiler {
 public:
  Compiler() : Compiler(BackgroundPriority::Normal) {}
  explicit Compiler(BackgroundPriority priority);

  /// Waits for the kernel. Throws its compile error, or Cancelled.
  std::shared_ptr<const CompiledKernel> get(const Program& program, int architecture, const std::stop_token& stop = {},
                                            Urgency urgency = Urgency::Now);

  /// Whether `get` would return at once.
  bool has(const Program& program, int architecture);

  /// Replaces, for the compiler that these name, the list of programs to compile when nothing else is wanted, most
  /// likely first.
  void compileAhead(const std::vector<Program>& programs, int architecture);

  /// Stops nvcc's work on every program but this, as soon as nobody waits for it.
  void stopNvccButFor(const Program& program, int architecture);

  struct Build {
    Program program;
    int architecture = 0;
    std::shared_ptr<const CompiledKernel> kernel;
  };
  /// All that is remembered, with the latest to be used first.
  std::vector<Build> builds();

 private:
  struct Entry {
    Program program;
    int architecture = 0;
    bool started = false;
    bool finished = false;
    int waiting = 0;          ///< Callers of `get`.
    bool superseded = false;  ///< It is to be stopped once nobody waits for it.
    std::stop_source running;
    uint64_t lastUse = 0;
    std::shared_ptr<const CompiledKernel> kernel;
    std::exception_ptr error;
  };
  using Queue = std::deque<std::shared_ptr<Entry>>;

  /// The work of one compiler. Each has two threads, so that nvcc never holds up NVRTC's first picture.
  struct Lane {
    Queue now;
    Queue later;
    Queue ahead;
  };

  Lane& laneOf(const Program& program);
  std::shared_ptr<Entry> entryFor(const Program& program, int architecture);
  void serve(const std::stop_token& stop, const std::vector<Queue*>& queues);
  void finish(const std::shared_ptr<Entry>& entry, std::exception_ptr error);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, std::shared_ptr<Entry>> entries_;
  uint64_t clock_ = 0;
  Lane nvrtc_;
  Lane nvcc_;
  std::vector<std::jthread> threads_;
};

}  // namespace warpdial
