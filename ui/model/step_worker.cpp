#include "ui/model/step_worker.h"

#include <fmt/format.h>

#include "engine/base/error.h"
#include "engine/debug/finding_place.h"
#include "engine/debug/writers.h"

namespace warpdial::ui {
namespace {

Finding inRegionsOf(const debug::Stepper& stepper, const NamedFinding& named) {
  Finding finding = named.finding;
  const std::vector<Region>& regions = stepper.regions();
  const auto isSame = [&](const Region& region) { return region.name == named.array && region.space == finding.space; };
  // Two functions may each have an array of one name.
  if (static_cast<size_t>(finding.region) < regions.size() && isSame(regions[finding.region])) return finding;
  const auto same = std::ranges::find_if(regions, isSame);
  finding.region = same == regions.end() ? kNoRegion : static_cast<int>(same - regions.begin());
  return finding;
}

std::string describeWriters(const Result& result, const WrittenByte& byte, const debug::WriteHistory& history) {
  if (byte.region >= std::ssize(result.trace.regions)) return "The tracer cannot follow this kernel.";
  const NamedArray array = ArrayNames(result.plan.job(), result.trace.regions).ofRegion(byte.region);
  const std::string element = array.at(array.bounds.base + byte.offset);
  const uint64_t count = history.writes.size() + history.omitted;
  if (!history.whyIncomplete.empty())
    return fmt::format("{} to {} found, but there may be others. {}", counted(count, "write"), element,
                       history.whyIncomplete);
  if (count == 0) return fmt::format("No thread of this launch writes {}. It keeps what it held before.", element);
  if (count == 1) return {};
  return fmt::format("This is the last of {} to {}, in the tracer's order of blocks.", counted(count, "write"),
                     element);
}

/// Turns the goal into a moment. One that is not found leaves a remark.
class GoalSearch {
 public:
  GoalSearch(debug::Stepper& stepper, StepAnswer& answer) : stepper_(&stepper), answer_(&answer) {}

  debug::Moment operator()(debug::Moment moment) const { return moment; }
  debug::Moment operator()(const debug::Bookmark& bookmark) const { return momentOf(*stepper_->timeline(), bookmark); }

  debug::Moment operator()(const NamedFinding& named) const {
    Finding finding = inRegionsOf(*stepper_, named);
    const auto place = debug::locateFinding(*stepper_, finding);
    if (!place) {
      answer_->remark = fmt::format("No step of this block runs line {}.", finding.line);
      return 0;
    }
    if (!place->isExact)
      answer_->remark = fmt::format(
          "The fault's own moment is not among these steps. This is the first time on line {}.", finding.line);
    if (place->accesses.size() == 2)
      answer_->remark =
          "Step keeps the block's threads together. On a GPU one can run ahead, and the values may then differ.";
    debug::MotionFocus& focus = answer_->focus;
    focus.thread = place->thread;
    if (!debug::hasMoment(finding)) return place->moment;
    if (!place->accesses.empty()) finding.region = place->accesses.front().region;
    focus.accesses = place->accesses;
    focus.finding = std::move(finding);
    return place->moment;
  }

  debug::Moment operator()(const WrittenByte& byte) const {
    const debug::Moment end = stepper_->timeline()->end();
    if (static_cast<size_t>(byte.region) >= stepper_->regions().size()) return 0;
    const auto write = stepper_->findLastWrite(byte.region, byte.offset, std::min(byte.before, end));
    if (write && write->otherBlock) {
      answer_->remark = fmt::format("Thread {} of block {} writes it, on line {}, during this step.", write->thread,
                                    *write->otherBlock, write->line);
      return write->step;
    }
    if (write) {
      answer_->focus.thread = write->thread;
      return write->step;
    }
    const NamedArray array = debug::shapesOf(stepper_->plan().job(), stepper_->regions())[byte.region].array;
    answer_->remark =
        fmt::format("No thread of this block writes {} up to this step.", array.at(array.bounds.base + byte.offset));
    return byte.otherwise;
  }

 private:
  debug::Stepper* stepper_;
  StepAnswer* answer_;
};

}  // namespace

void StepWorker::post(const std::stop_token& stop, std::function<void()> deliver) {
  const auto deliverIfWanted = [stop, deliver = std::move(deliver)] {
    if (!stop.stop_requested()) deliver();
  };
  QMetaObject::invokeMethod(this, deliverIfWanted, Qt::QueuedConnection);
}

void StepWorker::open(std::shared_ptr<const Result> result, uint64_t block) {
  if (block_) block_->stop.request_stop();
  block_ = std::make_shared<Block>(Block{.result = std::move(result), .index = block});
  isCompiled_ = false;
}

void StepWorker::close() {
  if (!block_) return;
  std::exchange(block_, nullptr)->stop.request_stop();
  answered_ = requested_;
  stepping_.submit([this](const std::stop_token& /*stop*/) {
    debugger_.reset();
    built_.reset();
  });
}

void StepWorker::request(StepRequest request) {
  stepping_.submit([this, block = block_, generation = ++requested_,
                    request = std::move(request)](const std::stop_token& overtaken) {
    const std::stop_token stop = block->stop.get_token();
    const auto reply = [&](StepAnswer own) {
      post(stop, [this, generation, own = std::move(own)]() mutable {
        answered_ = generation;
        own.isNewest = isAnswered();
        Q_EMIT answered(own);
      });
    };
    try {
      if (built_ != block) build(block);
      throwIfCancelled(overtaken);
      reply(answer(request));
      post(stop, [this, marks = findFaults(request.faults, overtaken)] { Q_EMIT faultsFound(marks); });
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      reply({.problem = error.what()});
    }
  });
}

void StepWorker::build(const std::shared_ptr<const Block>& block) {
  const std::stop_token stop = block->stop.get_token();
  debugger_.reset();
  built_.reset();
  faultMoments_.clear();
  debug::DebugPlan plan = debug::makeDebugPlan(block->result->plan, *compiler_, stop);
  post(stop, [this] {
    isCompiled_ = true;
    Q_EMIT compiled();
  });
  debugger_ = std::make_unique<debug::Debugger>(std::move(plan), block->index, stop);
  built_ = block;
}

StepAnswer StepWorker::answer(const StepRequest& request) {
  StepAnswer answer{.focus = request.choices.focus};
  const debug::Moment moment = std::visit(GoalSearch(debugger_->stepper(), answer), request.goal);
  debug::FrameChoices choices = request.choices;
  choices.focus = answer.focus;
  // A fault is drawn from its first access to its last, and is there again when the user comes back.
  const auto& accesses = answer.focus.accesses;
  if (!accesses.empty() && (moment < accesses.front().step || moment > accesses.back().step)) {
    choices.focus.finding.reset();
    choices.focus.accesses.clear();
  }
  answer.frame = std::make_shared<const debug::StepFrame>(debugger_->frameAt(moment, std::move(choices)));
  return answer;
}

std::vector<DebugModel::FaultMark> StepWorker::findFaults(const std::vector<NamedFinding>& faults,
                                                          const std::stop_token& stop) {
  std::vector<DebugModel::FaultMark> marks;
  for (const NamedFinding& fault : faults) {
    throwIfCancelled(stop);
    const auto [known, isNew] = faultMoments_.try_emplace(fault.finding.message);
    if (isNew) {
      const auto place = debug::locateFinding(debugger_->stepper(), inRegionsOf(debugger_->stepper(), fault));
      if (place && place->isExact) known->second = place->moment;
    }
    if (const auto moment = known->second) marks.push_back({.moment = *moment, .finding = fault.finding});
  }
  return marks;
}

void StepWorker::findWriter(std::shared_ptr<const Result> result, size_t buffer, uint64_t offset) {
  isFindingWriter_ = true;
  const WrittenByte byte{
      .region = static_cast<int>(buffer), .offset = static_cast<int64_t>(offset), .before = UINT32_MAX};
  searching_.submit([this, result = std::move(result), byte, search = ++searches_](const std::stop_token& stop) {
    std::optional<uint64_t> block;
    std::string remark;
    try {
      const debug::WriteHistory history =
          debug::findWriters(result->plan, {.region = byte.region, .offset = byte.offset}, stop);
      if (!history.writes.empty()) block = history.writes.back().block;
      remark = describeWriters(*result, byte, history);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      remark = fmt::format("Its writer cannot be found: {}.", error.what());
    }
    post({}, [this, search, block, byte, remark] {
      if (search == searches_ && std::exchange(isFindingWriter_, false)) Q_EMIT writerFound(block, byte, remark);
    });
  });
}

void StepWorker::stopFindingWriter() {
  if (std::exchange(isFindingWriter_, false)) searching_.submit(nullptr);
}

}  // namespace warpdial::ui
