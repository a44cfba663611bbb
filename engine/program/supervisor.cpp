#include "engine/program/supervisor.h"

#include <iostream>
#include <list>
#include <thread>

#include "engine/base/error.h"
#include "engine/platform/child_program.h"
#include "engine/platform/files.h"
#include "engine/platform/process.h"
#include "engine/program/protocol.h"

namespace warpdial {
namespace {

using Clock = std::chrono::steady_clock;
using Ending = ProgramRun::Ending;
using std::chrono::milliseconds;

/// The processes of the program that have connected, each with the thread that serves it.
class Connections {
 public:
  Connections(const Service& service, RunLog& log) : service_(service), log_(log) {}
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;
  ~Connections() {
    for (const Connection& connection : all_) connection.channel->close();
  }

  void add(std::unique_ptr<Channel> channel) {
    Connection& connection = all_.emplace_back();
    connection.channel = std::move(channel);
    connection.thread = std::jthread([this, &connection] {
      serve(*connection.channel);
      connection.ended = true;
    });
  }

  bool anyIsOpen() {
    all_.remove_if([](const Connection& connection) { return connection.ended.load(); });
    return !all_.empty();
  }

 private:
  struct Connection {
    std::unique_ptr<Channel> channel;
    std::atomic<bool> ended = false;
    std::jthread thread;
  };

  void serve(const Channel& channel) {
    try {
      service_(channel);
    } catch (const Cancelled&) {
      log_.requestEnd(Ending::Stopped, "was stopped");
    } catch (const std::exception& error) {
      log_.requestEnd(Ending::Lacking, fmt::format("was stopped: {}", error.what()));
    }
    // The program must not go on to act on a call that had no answer.
    while (log_.stopToken().stop_requested() && channel.receive()) continue;
  }

  const Service& service_;
  RunLog& log_;
  std::list<Connection> all_;
};

void checkLimits(const ProgramRequest& request, Seconds running, RunLog& log) {
  if (request.limitSeconds) {
    if (running.count() > *request.limitSeconds)
      log.requestEnd(Ending::Stopped, fmt::format("was stopped at the time limit of {:g} s", *request.limitSeconds));
  } else if (request.mostIdleSeconds && log.idleSeconds() > *request.mostIdleSeconds) {
    log.requestEnd(Ending::Stopped,
                   fmt::format("was stopped, as it made no CUDA call for {:g} s. Its host code may hang, or wait for "
                               "input. If it only needs longer, give --time-limit",
                               *request.mostIdleSeconds));
  }
}

}  // namespace

ProgramRun supervise(const ProgramCommand& command, const ProgramRequest& request, const Service& service, RunLog& log,
                     const ProgressListener& listener, const std::stop_token& stop) {
  constexpr milliseconds kTurn{5};
  constexpr milliseconds kBetweenReports{200};
  const ScratchFolder folder;
  const ChannelListener door(folder / "socket");
  ChildProgram::Setup setup{.arguments = command.arguments,
                            .environment = command.environment,
                            .folder = request.folder,
                            .pipesOutput = request.collectsOutput,
                            .pipesErrorOutput = request.collectsErrorOutput};
  setup.environment[protocol::kSocketVariable] = folder / "socket";
  if (request.input) writeFile(setup.inputFile.emplace(folder / "input"), *request.input, Flush::No);

  std::optional<ChildProgram::Ending> ending;
  {
    Connections connections(service, log);
    ChildProgram child(setup);
    const auto start = Clock::now();
    auto lastReport = start;
    const auto takeOutput = [&](std::string_view text, bool isErrorOutput) {
      log.addOutput(text, isErrorOutput);
      if (request.echoesOutput && !isErrorOutput) std::cout << text << std::flush;
    };
    // What the program sent before its end is still served.
    while (!ending || connections.anyIsOpen()) {
      if (ending) std::this_thread::sleep_for(milliseconds(1));
      ending = child.wait(kTurn, takeOutput);
      while (auto channel = door.accept({})) connections.add(std::move(channel));
      if (listener && Clock::now() - lastReport > kBetweenReports) {
        lastReport = Clock::now();
        listener(log.progress());
      }
      if (stop.stop_requested() || wasInterrupted()) log.requestEnd(Ending::Stopped, "was stopped");
      checkLimits(request, Clock::now() - start, log);
      if (log.stopToken().stop_requested()) child.kill();
      if (log.stopToken().stop_requested() && ending) break;
    }
  }
  return log.finish(ending.value().status, ending.value().wasKilled, ending.value().description);
}

}  // namespace warpdial
