#include "engine/platform/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kLongestLine = size_t{3} << 30;

/// Polls a descriptor, and returns the events that came within `patience`.
int await(int descriptor, short events, Seconds patience) {
  pollfd wanted{.fd = descriptor, .events = events, .revents = 0};
  const auto mostMilliseconds = static_cast<int>(std::max(0.0, 1000 * patience.count() + 0.5));
  if (poll(&wanted, 1, mostMilliseconds) <= 0) return 0;
  return wanted.revents;
}

}  // namespace

LinePipe LinePipe::takeStandardStreams() {
  std::signal(SIGPIPE, SIG_IGN);
  const LinePipe pipe(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(nowhere, STDIN_FILENO);
  dup2(nowhere, STDOUT_FILENO);
  close(nowhere);
  return pipe;
}

std::optional<std::string> LinePipe::readLine(Seconds patience) {
  const auto deadline = Clock::now() + patience;
  for (bool first = true;; first = false) {
    if (const size_t end = pending_.find('\n', searched_); end != std::string::npos || (closed_ && !pending_.empty())) {
      std::string line = pending_.substr(0, end);
      pending_.erase(0, line.size() + 1);
      searched_ = 0;
      return line;
    }
    searched_ = pending_.size();
    if (closed_ || (!first && Clock::now() > deadline) || await(input_, POLLIN, deadline - Clock::now()) == 0)
      return std::nullopt;
    std::array<char, 65536> chunk;
    const ssize_t count = read(input_, chunk.data(), chunk.size());
    if (count > 0) pending_.append(chunk.data(), count);
    closed_ = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN) || pending_.size() > kLongestLine;
  }
}

bool LinePipe::hangsUpWithin(Seconds patience) const { return await(input_, POLLRDHUP, patience) != 0; }

bool LinePipe::write(std::string_view text) const {
  while (!text.empty()) {
    if (await(output_, POLLOUT, Seconds(60)) == 0 && errno != EINTR) return false;
    ssize_t count = send(output_, text.data(), text.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && errno == ENOTSOCK) count = ::write(output_, text.data(), text.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) return false;
    text.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

Process::Process(const std::vector<std::string>& arguments, ProcessGroup group) : group_(group) {
  std::array<int, 2> sockets{};
  std::array<int, 2> pipe{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0 || pipe2(pipe.data(), O_CLOEXEC) != 0)
    fail("cannot start {}: {}", arguments[0], std::strerror(errno));
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](const std::string& argument) { return const_cast<char*>(argument.c_str()); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, sockets[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, pipe[1], STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (group == ProcessGroup::Own) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawnp(&id_, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(sockets[1]);
  close(pipe[1]);
  if (error != 0) {
    close(sockets[0]);
    close(pipe[0]);
    fail("cannot start {}: {}", arguments[0], std::strerror(error));
  }
  socket_ = sockets[0];
  errorPipe_ = pipe[0];
  talk_ = {socket_, socket_};
  errors_ = {errorPipe_, -1};
}

Process::~Process() {
  finish(Seconds(0.5));
  close(socket_);
  close(errorPipe_);
}

Process::Ending Process::finish(Seconds patience) {
  if (ending_) return *ending_;
  shutdown(socket_, SHUT_WR);
  int status = 0;
  const auto endsWithin = [&](Seconds time) {
    const auto deadline = Clock::now() + time;
    while (waitpid(id_, &status, WNOHANG) == 0) {
      if (Clock::now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
  };
  if (!endsWithin(patience)) {
    const int target = group_ == ProcessGroup::Own ? -id_ : id_;
    kill(target, SIGTERM);
    if (!endsWithin(Seconds(0.5))) {
      kill(target, SIGKILL);
      endsWithin(Seconds(10));
    }
    return ending_.emplace(Ending{.succeeded = false, .description = "did not end, and was stopped"});
  }
  if (WIFSIGNALED(status))
    return ending_.emplace(Ending{
        .succeeded = false,
        .description = fmt::format("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))});
  return ending_.emplace(Ending{.succeeded = WEXITSTATUS(status) == 0,
                                .description = fmt::format("ended with status {}", WEXITSTATUS(status))});
}

ToolRun runTool(const std::vector<std::string>& arguments, Seconds limit, const std::stop_token& stop,
                ProcessGroup group) {
  Process process(arguments, group);
  ToolRun run;
  for (const auto deadline = Clock::now() + limit;
       !run.timedOut && !(process.errors().closed() && process.talk().closed());) {
    if (stop.stop_requested()) {
      process.finish({});
      throw Cancelled();
    }
    run.timedOut = Clock::now() > deadline;
    for (LinePipe* pipe : {&process.errors(), &process.talk()}) {
      while (const auto line = pipe->readLine(Seconds(0.002))) run.messages.append(*line).append("\n");
    }
  }
  const Process::Ending ending = process.finish(Seconds(1));
  run.succeeded = ending.succeeded;
  if (run.messages.empty() && !run.succeeded) run.messages = fmt::format("{} {}", arguments[0], ending.description);
  return run;
}

ScratchFolder::ScratchFolder() {
  std::string name = (std::filesystem::temp_directory_path() / "warpdial-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) fail("cannot make a temporary folder: {}", std::strerror(errno));
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ownExecutable() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::optional<std::filesystem::path> findOnPath(std::string_view program) {
  for (const std::filesystem::path& folder : foldersIn("PATH")) {
    auto path = folder / program;
    if (path.is_absolute() && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace warpdial
