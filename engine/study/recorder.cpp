#include "engine/study/recorder.h"

#include "engine/base/error.h"
#include "engine/experiment/gpu_fit.h"
#include "engine/experiment/lesson.h"

namespace warpdial {
namespace {

// Thousands of points are recorded, and the slowest would take most of the time.
constexpr double kRecordingLimitMicroseconds = 100e3;

std::vector<Dim3> powerOfTwoBlocks(const Profile& profile) {
  std::vector<Dim3> blocks;
  const auto most = static_cast<uint32_t>(profile.maxThreadsPerBlock);
  for (uint32_t z = 1; z <= profile.maxBlock.z; z *= 2) {
    for (uint32_t y = 1; y * z <= most; y *= 2) {
      for (uint32_t x = 1; x * y * z <= most; x *= 2) blocks.emplace_back(x, y, z);
    }
  }
  return blocks;
}

}  // namespace

std::vector<Settings> recordingPoints(const Manifest& manifest, const Profile& profile) {
  std::map<Settings, std::optional<Launch>> launches;  // Absent where a requirement is not met.
  const auto add = [&](const Settings& settings) {
    const auto [entry, added] = launches.try_emplace(resolve(manifest, settings, profile));
    try {
      if (added) entry->second = instantiate(manifest, entry->first, profile).shown().launch;
    } catch (const Error&) {
      entry->second.reset();
    }
    return *entry;
  };
  const auto sweep = [&](const Settings& from, const Axis& axis) {
    const auto [start, launch] = add(from);
    std::vector<Settings> line;
    line.reserve(axis.knob.stops.size());
    for (const int64_t value : axis.knob.stops)
      line.push_back(add(axis.with(start, launch.value_or(Launch()), value)).first);
    return line;
  };
  const auto axes = axesOf(manifest);
  const auto surround = [&](const Settings& anchor) {
    for (const Axis& axis : axes) {
      for (const Settings& point : sweep(anchor, axis)) {
        if (axis.knob.choices.empty()) continue;
        for (const Axis& second : axes) {
          if (second.kind == Axis::Kind::Knob) sweep(point, second);
        }
      }
    }
  };
  surround(initialSettings(manifest));
  for (const KnobValues& knobs : manifest.recordAround) {
    Settings anchor = initialSettings(manifest);
    anchor.knobs = knobs;
    surround(anchor);
    for (const Dim3 block : powerOfTwoBlocks(profile)) add({.knobs = knobs, .block = block});
  }
  for (const LessonLink& link : lessonLinks(manifest)) sweep(link.settings, link.axis);
  std::vector<Settings> points;
  for (const auto& [settings, launch] : launches) {
    if (launch) points.push_back(settings);
  }
  return points;
}

Recording record(const std::shared_ptr<const Manifest>& kernel, Benchmarker& benchmarker,
                 const std::function<void(size_t done, size_t total)>& progress) {
  const Device& device = benchmarker.device();
  if (!device.gpu) {
    if (device.whyNoGpu.empty()) fail("recording needs a GPU: a stored profile was chosen");
    fail("recording needs a GPU: {}", device.whyNoGpu);
  }
  const auto manifest = fittedTo(kernel, device.profile);
  Recording recording{.kernel = manifest->id,
                      .sourceHash = manifest->textHash(),
                      .device = device.profile.name,
                      .compiler = "NVRTC " + nvrtcInfo().version()};
  const auto points = recordingPoints(*manifest, device.profile);
  size_t done = 0;
  for (const Settings& settings : points) {
    const Measurement measurement = benchmarker.measure(
        manifest, settings, {.measure = kQuickMeasure, .timeLimitMicroseconds = kRecordingLimitMicroseconds});
    // A teacher's kernel need not suit every block and grid. Where it does not, that is what is recorded.
    const bool mustBeRight =
        manifest->program.builtIn || settings == resolve(*manifest, initialSettings(*manifest), device.profile);
    if (mustBeRight && (measurement.status == Status::Failed ||
                        (measurement.status == Status::Wrong && !meantToBeWrong(*manifest, settings)))) {
      throw KernelFault(fmt::format("{} with {} and block {}: {}", manifest->id, describeKnobs(*manifest, settings),
                                    formatExtent(settings.block), measurement.message));
    }
    recording.points[Recording::keyOf(settings, instantiate(*manifest, settings, device.profile).shown().launch)] =
        measurement;
    progress(++done, points.size());
  }
  return recording;
}

}  // namespace warpdial
