#include "engine/platform/child_program.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <utility>

#include "engine/base/error.h"

namespace warpdial {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

std::atomic<bool> interrupted = false;

std::vector<std::string> environmentWith(const std::map<std::string, std::string>& more) {
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!more.contains(text.substr(0, text.find('=')))) all.push_back(text);
  }
  for (const auto& [name, value] : more) all.push_back(fmt::format("{}={}", name, value));
  return all;
}

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// The call for this came with glibc 2.29, and the wheel also runs on 2.28. There `env` changes the folder.
void startIn(const std::string& folder, posix_spawn_file_actions_t& actions, std::vector<std::string>& arguments) {
  using AddChdir = int (*)(posix_spawn_file_actions_t*, const char*);
  if (const auto addChdir = reinterpret_cast<AddChdir>(dlsym(RTLD_DEFAULT, "posix_spawn_file_actions_addchdir_np"))) {
    addChdir(&actions, folder.c_str());
  } else {
    arguments.insert(arguments.begin(), {"env", "--chdir", folder});
  }
}

ChildProgram::Ending endingOf(int status) {
  constexpr int kFirstSignalStatus = 128;
  if (!WIFSIGNALED(status))
    return {.status = WEXITSTATUS(status), .description = fmt::format("ended with status {}", WEXITSTATUS(status))};
  const int signal = WTERMSIG(status);
  return {.status = kFirstSignalStatus + signal,
          .wasKilled = true,
          .description = fmt::format("was killed by signal {} ({})", signal, strsignal(signal))};
}

}  // namespace

/// A program that reads the terminal must stay in the terminal's group. Any other gets a group of its own, so that its
/// children end with it.
ChildProgram::ChildProgram(const Setup& setup) : hasOwnGroup_(setup.inputFile || isatty(STDIN_FILENO) == 0) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (setup.inputFile) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, setup.inputFile->c_str(), O_RDONLY, 0);
  std::vector<int> childsEnds;
  const std::array wanted{setup.pipesOutput, setup.pipesErrorOutput};
  for (int i = 0; i < 2; ++i) {
    std::array<int, 2> ends{};
    if (!wanted[i] || pipe2(ends.data(), O_CLOEXEC) != 0) continue;
    pipes_[i] = ends[0];
    childsEnds.push_back(ends[1]);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO + i);
  }
  std::vector<std::string> arguments = setup.arguments;
  if (!setup.folder.empty()) startIn(setup.folder, actions, arguments);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  short flags = POSIX_SPAWN_SETSIGDEF;
  if (hasOwnGroup_) flags |= POSIX_SPAWN_SETPGROUP;
  posix_spawnattr_setflags(&attributes, flags);
  std::vector<std::string> environment = environmentWith(setup.environment);
  const int error = posix_spawnp(&id_, arguments[0].c_str(), &actions, &attributes, pointersTo(arguments).data(),
                                 pointersTo(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  for (const int end : childsEnds) close(end);
  if (error == 0) return;
  for (const int end : pipes_) close(end);
  fail("cannot start {}: {}", arguments[0], std::strerror(error));
}

ChildProgram::~ChildProgram() {
  kill();
  if (!ending_) waitpid(id_, nullptr, 0);
  for (const int end : pipes_) close(end);
}

void ChildProgram::kill() const {
  if (hasOwnGroup_) {
    ::kill(-id_, SIGKILL);
  } else if (!ending_) {
    ::kill(id_, SIGKILL);
  }
}

/// False if nothing came.
bool ChildProgram::readOutput(milliseconds patience, const OutputListener& listener) {
  std::array<pollfd, 2> wanted{};
  for (size_t i = 0; i < 2; ++i) wanted[i] = {.fd = pipes_[i], .events = POLLIN, .revents = 0};
  if (poll(wanted.data(), wanted.size(), static_cast<int>(patience.count())) <= 0) return false;
  std::array<char, 65536> chunk;
  for (size_t i = 0; i < 2; ++i) {
    if (wanted[i].revents == 0) continue;
    const ssize_t count = read(pipes_[i], chunk.data(), chunk.size());
    if (count > 0) listener({chunk.data(), static_cast<size_t>(count)}, i == 1);
    if (count == 0) close(std::exchange(pipes_[i], -1));
  }
  return true;
}

std::optional<ChildProgram::Ending> ChildProgram::wait(milliseconds patience, const OutputListener& listener) {
  constexpr milliseconds kGlance{2};
  for (const auto deadline = Clock::now() + patience; !ending_ && Clock::now() < deadline;) {
    readOutput(kGlance, listener);
    if (int status = 0; waitpid(id_, &status, WNOHANG) == id_) ending_ = endingOf(status);
  }
  // A child of the program may still be writing, so this too has an end.
  for (const auto deadline = Clock::now() + std::chrono::seconds(1); ending_ && Clock::now() < deadline;) {
    if (!readOutput({}, listener)) break;
  }
  return ending_;
}

void catchInterrupts() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool wasInterrupted() { return interrupted; }

}  // namespace warpdial
