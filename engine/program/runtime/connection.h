// The program's one connection to the simulated GPU. It opens at the first request, and any thread may use it.
#pragma once

#include "engine/program/messages.h"
#include "engine/program/protocol.h"

namespace warpdial::runtime {

/// The one value of that type. It is never destroyed, as a program's static destructors may still call CUDA.
template <typename Value>
Value& lasting() {
  static auto* const value = new Value();
  return *value;
}

/// Ends the program if Warpdial has gone.
std::string exchange(const protocol::Request& request);

template <typename Request>
Request::Reply ask(Request request) {
  return protocol::decode<typename Request::Reply>(exchange(std::move(request)));
}

const protocol::Welcome& welcome();

/// Whether a request of this thread would be answered: not in the middle of another, and not in a forked child.
bool canAsk();

/// The file that holds the address, and the address's place in it.
StackFrame locate(const void* address);

/// The number of the place from which the program has called `function`. The name must outlive the program.
/// For a crash, `instruction` is the one that faulted.
uint32_t siteOf(const char* function, const void* instruction = nullptr);

/// This thread's later calls are made from that line of a script, whatever its stack says.
void setScriptLine(std::string file, int line);

/// Puts the sentence in the report, once.
void note(const std::string& text);

}  // namespace warpdial::runtime
