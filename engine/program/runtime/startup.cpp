// What happens as the library is loaded: a program that was started by hand is handed to Warpdial, and a crash is
// made to name its line.
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "engine/program/runtime/call.h"

namespace warpdial::runtime {
namespace {

[[noreturn]] void restartUnderWarpdial(std::span<char*> arguments) {
  const std::filesystem::path folder =
      std::filesystem::path(locate(reinterpret_cast<void*>(restartUnderWarpdial)).object).parent_path();
  std::string self = std::filesystem::read_symlink("/proc/self/exe");
  // The first is its place in a build tree, and the second once installed.
  for (std::string program : {folder / "warpdial", folder / "../../bin/warpdial"}) {
    std::vector<char*> command{program.data(), const_cast<char*>("exec"), self.data(), const_cast<char*>("--")};
    command.insert(command.end(), arguments.begin() + 1, arguments.end());
    command.push_back(nullptr);
    execv(program.c_str(), command.data());
  }
  fmt::print(stderr, "This program was built for Warpdial's simulated GPU. Start it with `warpdial exec {}`.\n", self);
  _exit(2);
}

const void* instructionOf(const void* context) {
  const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __aarch64__
  return pointerTo(machine.pc);
#else
  return pointerTo(machine.gregs[REG_RIP]);
#endif
}

/// Little of this is safe in a signal handler, but the program is dying anyway. An alarm ends it if it gets stuck.
void reportCrash(int number, siginfo_t* info, void* context) {
  constexpr unsigned kPatienceSeconds = 10;
  std::signal(SIGALRM, [](int) { raise(SIGSEGV); });
  alarm(kPatienceSeconds);
  std::fflush(stdout);
  // A code of 0 or less means that the signal was sent, and not caused.
  if (canAsk() && info->si_code > 0) {
    const char* const name = currentCall() == nullptr ? "" : currentCall();
    ask(protocol::ReportCrash{.site = siteOf(name, instructionOf(context)), .address = addressOf(info->si_addr)});
  }
  raise(number);
}

void watchForCrashes() {
  // The handler has a stack of its own, since a local array that is too large is a common way to crash.
  static std::array<char, 256 << 10> ownStack;
  const stack_t stack{.ss_sp = ownStack.data(), .ss_flags = 0, .ss_size = ownStack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = reportCrash;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER);
  for (const int number : {SIGSEGV, SIGBUS}) {
    // A sanitiser or an interpreter may have its own handler.
    struct sigaction earlier {};
    sigaction(number, nullptr, &earlier);
    if (earlier.sa_handler == SIG_DFL) sigaction(number, &action, nullptr);
  }
}

/// The loader gives such a function the arguments of main.
[[gnu::constructor]] void startUp(int count, char** arguments) {
  if (std::getenv(protocol::kSocketVariable) == nullptr) restartUnderWarpdial({arguments, static_cast<size_t>(count)});
  watchForCrashes();
}

}  // namespace
}  // namespace warpdial::runtime
