#include "engine/runner/connection.h"

#include <utility>

namespace warpdial::runner {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Seconds kGlance{0.02};
constexpr Seconds kCompileLimit{120};
constexpr size_t kLongestLastWords = 600;
constexpr std::string_view kRunnerName = "warpdial-runner";

}  // namespace

Address Address::own() {
  const std::filesystem::path beside = ownExecutable().replace_filename(kRunnerName);
  std::error_code ignored;
  if (std::filesystem::exists(beside, ignored)) return {.arguments = {beside.string()}};
  const auto path = findOnPath(kRunnerName);
  if (!path) fail("warpdial-runner, which compiles and runs users' code, is not beside this program or on the PATH");
  return {.arguments = {path->string()}};
}

Address Address::ownWorker() { return {.arguments = {own().arguments[0], "--worker"}}; }

Address Address::command(const std::string& command) {
  Address address{.arguments = Process::viaShell(command), .name = fmt::format("the runner '{}'", command)};
  // A command over ssh reads no login profile, so ~/.local/bin is not on its PATH. It does start in the home folder.
  if (const std::string_view line = trim(command); line.ends_with(fmt::format(" {}", kRunnerName))) {
    const std::string_view way = line.substr(0, line.size() - kRunnerName.size());
    address.otherArguments = Process::viaShell(fmt::format("{}.local/bin/{}", way, kRunnerName));
  }
  return address;
}

void Connection::close() {
  process_.reset();
  greeted_ = queued_ = false;
  unanswered_ = 0;
  lastWords_.clear();
}

bool Connection::readNews() {
  constexpr int kMostLines = 1000;
  int lines = 0;
  for (std::optional<std::string> line; lines < kMostLines && (line = process_->errors().readLine({})); ++lines) {
    queued_ = queued_ || line->find("queued") != std::string::npos ||
              line->find("waiting for resources") != std::string::npos;
    if (!greeted_ && address_.onNews) address_.onNews(trim(*line));
    lastWords_.append(trim(*line)).append(" ");
    lastWords_.erase(0, lastWords_.size() - std::min(lastWords_.size(), kLongestLastWords));
  }
  return lines > 0;
}

void Connection::giveUp(std::string_view what) {
  const bool ended = process_->talk().closed();
  const std::string ending = process_->finish(Seconds(ended ? 2 : 0)).description;
  readNews();
  std::string message = fmt::format("{} {}", address_.name, what);
  if (ended) message += ": it " + ending;
  if (!lastWords_.empty()) message += fmt::format(", saying: {}", trim(lastWords_));
  close();
  throw Lost(message);
}

/// Shells and srun differ in their status for a program that they cannot find, but each names it.
bool Connection::didNotFindRunner() {
  if (process_->finish(Seconds(2)).succeeded) return false;
  readNews();
  return lastWords_.find(kRunnerName) != std::string::npos;
}

void Connection::start(const std::function<void()>& whileWaiting) {
  // A runner that ended while it was idle is replaced silently.
  if (process_ && process_->talk().hangsUpWithin({})) close();
  if (!process_) process_ = std::make_unique<Process>(address_.arguments);
  bool hasOtherWay = !address_.otherArguments.empty();
  for (const auto began = Clock::now(); !greeted_;) {
    whileWaiting();
    readNews();
    const auto line = process_->talk().readLine(kGlance);
    if (line && line->find(kHello) != std::string::npos) {
      const size_t at = line->find(kHello);
      const std::string theirs(trim(std::string_view(*line).substr(at + kHello.size())));
      greeted_ = parseInteger(theirs) == kProtocol;
      if (greeted_) break;
      close();
      fail(
          "{} is of another version of Warpdial: it speaks protocol {}, and this one {}. Install the same version on "
          "both machines",
          address_.name, theirs.substr(0, 20), kProtocol);
    }
    if (!line && process_->talk().closed()) {
      if (!std::exchange(hasOtherWay, false) || !didNotFindRunner()) giveUp("did not start");
      std::swap(address_.arguments, address_.otherArguments);
      process_ = std::make_unique<Process>(address_.arguments);
    }
    if (!queued_ && Clock::now() - began > address_.patience)
      giveUp(fmt::format("did not answer within {:g} s", address_.patience.count()));
  }
}

std::string Connection::exchange(std::string_view request, Seconds silence, const std::function<void()>& whileWaiting) {
  start(whileWaiting);
  lastWords_.clear();
  // A failed write is ignored here: it shows up as the end of the runner's output, which gives a better message.
  process_->talk().write(fmt::format("{}{}\n", kRequest, request));
  ++unanswered_;
  for (auto heard = Clock::now();;) {
    const auto line = process_->talk().readLine(kGlance);
    if (line) heard = Clock::now();
    if (line && line->starts_with(kReply) && --unanswered_ == 0) return line->substr(kReply.size());
    if (!line && process_->talk().closed()) giveUp("was lost");
    if (Clock::now() - heard > silence)
      giveUp(fmt::format("said nothing for {:g} s, and was stopped", silence.count()));
    readNews();
    whileWaiting();
  }
}

Reply Connection::ask(const Request& request, Seconds silence, const std::stop_token& stop) {
  const std::scoped_lock lock(asking_);
  const auto attempt = [&] {
    return decodeReply(exchange(encode(request, sent_), silence, [&] { throwIfCancelled(stop); }));
  };
  Reply reply = attempt();
  for (const Failure::Kind curable : {Failure::Kind::NeedsData, Failure::Kind::NeedsNewWorker}) {
    const auto* failure = std::get_if<Failure>(&reply);
    if (failure == nullptr || failure->kind != curable) continue;
    sent_.clear();
    reply = attempt();
  }
  const auto* failure = std::get_if<Failure>(&reply);
  if (failure == nullptr) return reply;
  if (failure->kind == Failure::Kind::Crashed) throw Lost(failure->message);
  if (failure->kind == Failure::Kind::CompileError) throw CompileError(failure->message, failure->diagnostics);
  if (failure->kind != Failure::Kind::KernelFault) throw Error(failure->message);

  throw KernelFault(failure->message);
}

NvrtcOutput buildApart(const Program& program, int architecture, const std::stop_token& stop) {
  thread_local Connection lasting(Address::ownWorker());
  // A debug build leaves the compiler's optimiser switched off; see kSkipAllPasses.
  std::optional<Connection> once;
  Connection& connection = program.hasDebugInfo ? once.emplace(Address::ownWorker()) : lasting;
  const auto began = Clock::now();
  for (bool careful = false;; careful = true) {
    try {
      return connection.call<NvrtcOutput>(
          CompileRequest{.program = program, .architecture = architecture, .careful = careful}, kCompileLimit, stop);
    } catch (const Lost& lost) {
      if (careful || Clock::now() - began > kCompileLimit)
        fail("the compiler crashed or hung on {} ({}). Look for an error in the last change", program.fileName,
             lost.what());
    } catch (const Cancelled&) {
      connection.close();
      throw;
    }
  }
}

}  // namespace warpdial::runner
