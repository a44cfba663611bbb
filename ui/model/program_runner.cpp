#include "ui/model/program_runner.h"

#include <atomic>

#include "engine/plan/compiler.h"
#include "engine/platform/system.h"
#include "engine/propose/open_file.h"
#include "engine/source/headers.h"
#include "engine/source/unit.h"

namespace warpdial::ui {
namespace {

bool definesMain(Program program) {
  try {
    source::loadHeaders(program);
    const source::Unit unit(std::move(program), targetFor(defaultProfile().architecture));
    return std::ranges::any_of(unit.declarations(), [](const source::Declaration& declaration) {
      return declaration.kind == source::Declaration::Kind::Function && declaration.body &&
             declaration.fullName() == "main";
    });
  } catch (const Error&) {
    return false;  // Opening the file reports it.
  }
}

std::vector<std::string> nvccOptionsOf(const Program& program) {
  std::vector<std::string> words = compilerOptionsOf(program, false);
  // They were quoted for a person to read, and no shell will see them.
  for (std::string& word : words) {
    if (word.starts_with('"')) word = word.substr(1, word.size() - 2);
  }
  return words;
}

RunOutcome buildAndRun(ProgramRequest request, Program program, const ProgressListener& listener,
                       const std::stop_token& stop) {
  RunOutcome outcome;
  try {
    if (program.language == Language::Cuda) {
      source::loadHeaders(program);
      request.nvccOptions = nvccOptionsOf(program);
      outcome.headers = std::move(program.headers);
    }
    Compiler compiler;
    outcome.run = std::make_shared<const ProgramRun>(runProgram(request, compiler, listener, stop));
  } catch (const Cancelled&) {
    return {};
  } catch (const CompileError& error) {
    outcome.problem = error.what();
    outcome.errors = error.diagnostics();
  } catch (const std::exception& error) {
    outcome.problem = error.what();
  }
  return outcome;
}

}  // namespace

void ProgramRunner::post(uint64_t generation, std::function<void()> report) {
  const auto unlessAbandoned = [this, generation, report = std::move(report)] {
    if (generation == generation_) report();
  };
  QMetaObject::invokeMethod(this, unlessAbandoned, Qt::QueuedConnection);
}

void ProgramRunner::start(ProgramRequest request, Program source) {
  stop_ = std::stop_source();
  running_.submit([this, generation = generation_, stop = stop_, request = std::move(request),
                   program = std::move(source)](const std::stop_token& replaced) mutable {
    // The threads and processes that the run starts inherit this, so none of them takes a core from the sliders.
    lowerThreadPriority();
    const std::stop_callback link(replaced, [&stop] { stop.request_stop(); });
    // Each report holds all the output so far, so they must not pile up while the window is busy.
    const auto isQueued = std::make_shared<std::atomic<bool>>(false);
    const auto listener = [&](const ProgramProgress& progress) {
      if (isQueued->exchange(true)) return;
      post(generation, [this, isQueued, copy = std::make_shared<const ProgramProgress>(progress)] {
        Q_EMIT progressed(copy);
        *isQueued = false;
      });
    };
    RunOutcome outcome = buildAndRun(std::move(request), std::move(program), listener, stop.get_token());
    post(generation, [this, outcome = std::move(outcome)] { Q_EMIT ended(outcome); });
  });
}

void ProgramRunner::abandon() {
  ++generation_;
  reading_.submit(nullptr);
  running_.submit(nullptr);
}

void ProgramRunner::lookForMain(Program source) {
  reading_.submit([this, generation = generation_, program = std::move(source)](const std::stop_token& /*stop*/) {
    if (definesMain(program)) post(generation, [this] { Q_EMIT mainFound(); });
  });
}

}  // namespace warpdial::ui
