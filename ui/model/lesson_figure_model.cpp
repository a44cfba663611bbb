#include "ui/model/lesson_figure_model.h"

#include "engine/platform/system.h"
#include "engine/schedule/rest.h"

namespace warpdial::ui {
namespace {

/// A new step of a lesson also moves the controls, and their pictures come first.
constexpr std::chrono::milliseconds kRestBeforeFigures{100};

}  // namespace

LessonFigureModel::LessonFigureModel(Requests& requests) : requests_(&requests) {
  connect(&requests, &Requests::curveArrived, this, [this] {
    if (isLive_ && takeMeasured()) Q_EMIT changed();
  });
}

void LessonFigureModel::useDevice(const DeviceUpdate& device) {
  isLive_ = device.live;
  figures_.gpu = device.profile;
  forget();
  Q_EMIT changed();
}

void LessonFigureModel::forget() {
  worker_.submit(nullptr);
  ++generation_;
  kernel_.reset();
  points_.clear();
  figures_.byTarget.clear();
  asked_.clear();
}

const LessonFigures& LessonFigureModel::figuresOf(const std::shared_ptr<const Manifest>& kernel) {
  if (kernel == kernel_) return figures_;
  forget();
  kernel_ = kernel;
  if (kernel->lesson.empty() || kernel->isUsersCode()) return figures_;
  // A faulty link has no figure, and says what is wrong when it is followed.
  std::vector<LessonLink> links;
  try {
    links = lessonLinks(*kernel);
    figures_ = recordedFigures(*kernel, figures_.gpu);
  } catch (const Error&) {
    figures_.byTarget.clear();
  }
  for (const LessonLink& link : links) {
    try {
      Recording::Key key = keyOfLink(*kernel, link, figures_.gpu);
      points_[link.target] = {.link = link, .key = std::move(key)};
    } catch (const Error&) {
      continue;
    }
  }
  takeMeasured();
  return figures_;
}

/// From what the sliders have measured, or an opened experiment has brought. Returns whether a figure is new.
bool LessonFigureModel::takeMeasured() {
  bool isAnyNew = false;
  for (const auto& [target, point] : points_) {
    // A figure that changed with each new measurement would make the text flicker.
    const auto known = figures_.byTarget.find(target);
    if (known != figures_.byTarget.end() && known->second.origin == Origin::Measured) continue;
    auto measurement = requests_->store().find(*kernel_, figures_.gpu.name, point.key);
    if (!measurement || !measurement->timing) continue;
    if (isLive_) measurement->timing->origin = Origin::Measured;
    figures_.byTarget[target] = figureOf(*kernel_, point.link, *measurement);
    isAnyNew = true;
  }
  return isAnyNew;
}

bool LessonFigureModel::awaits(std::string_view target) const {
  return figures_.gpu.rates && points_.contains(target) && !figures_.byTarget.contains(target);
}

void LessonFigureModel::estimate(const std::vector<std::string>& targets) {
  bool isAnyNew = false;
  for (const std::string& target : targets) {
    if (awaits(target) && asked_.insert(target).second) isAnyNew = true;
  }
  if (!isAnyNew) return;
  // The new job replaces the last, so it takes over what that one has left, after its own.
  std::vector<LessonLink> links;
  for (const std::string& target : asked_) {
    if (awaits(target)) links.push_back(points_.at(target).link);
  }
  std::ranges::stable_partition(links,
                                [&](const LessonLink& link) { return std::ranges::count(targets, link.target) > 0; });
  worker_.submit(
      [this, links, kernel = kernel_, profile = figures_.gpu, generation = generation_](const std::stop_token& stop) {
        lowerThreadPriority();
        rest(kRestBeforeFigures, stop);
        Benchmarker benchmarker(Device{.profile = profile}, requests_->compiler());
        for (const LessonLink& link : links) {
          LessonFigure figure;
          try {
            figure = obtainFigure(kernel, link, benchmarker, stop);
          } catch (const Cancelled&) {
            throw;
          } catch (const std::exception&) {
            figure = {};
          }
          QMetaObject::invokeMethod(
              this, [this, generation, target = link.target, figure] { receive(generation, target, figure); },
              Qt::QueuedConnection);
        }
      });
}

void LessonFigureModel::receive(uint64_t generation, const std::string& target, const LessonFigure& figure) {
  if (generation == generation_ && figures_.byTarget.try_emplace(target, figure).second) Q_EMIT changed();
}

}  // namespace warpdial::ui
