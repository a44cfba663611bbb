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

class Compiler {
 public:
  Compiler();

  /// Waits for the kernel. Throws its compile error, or Cancelled.
  std::shared_ptr<const CompiledKernel> get(const Program& program, int architecture, const std::stop_token& stop = {},
                                            Urgency urgency = Urgency::Now);

  /// Replaces the list of programs to compile when nothing else is wanted, most likely first.
  void compileAhead(const std::vector<Program>& programs, int architecture);

 private:
  struct Entry {
    Program program;
    int architecture = 0;
    bool started = false;
    bool finished = false;
    uint64_t lastUse = 0;
    std::shared_ptr<const CompiledKernel> kernel;
    std::exception_ptr error;
  };
  using Queue = std::deque<std::shared_ptr<Entry>>;

  std::shared_ptr<Entry> entryFor(const Program& program, int architecture);
  void serve(const std::stop_token& stop, const std::vector<Queue*>& queues);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, std::shared_ptr<Entry>> entries_;
  uint64_t clock_ = 0;
  Queue now_;
  Queue later_;
  Queue ahead_;
  std::vector<std::jthread> threads_;
};

}  // namespace warpdial
