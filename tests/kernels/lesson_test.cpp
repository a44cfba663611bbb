// What the lessons say in words, held against every stored GPU: against its recording, or else against the model.
#include <list>

#include "engine/experiment/gpu_fit.h"
#include "engine/experiment/json.h"
#include "engine/experiment/lesson_steps.h"
#include "engine/platform/files.h"
#include "engine/study/lesson_figures.h"
#include "engine/study/search.h"
#include "kernels/catalogue.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

/// At the link `fast`, the kernel moves from `least` to `most` times the useful bytes a second that it does at `slow`.
struct Claim {
  std::string says;
  std::string slow;
  std::string fast;
  double least = 0;
  double most = 0;
};

std::vector<Claim> claimsOf(const std::string& id) {
  const std::string path = dataPath(fmt::format("kernels/{}.json", id));
  const Json json = parseJson(readFile(path, 1 << 20), path);
  std::vector<Claim> claims;
  for (const warpdial::Field& claim : warpdial::Field(json, path).items("claims")) {
    const auto times = claim["times"].tuple(2);
    claims.push_back({.says = claim["says"].text(),
                      .slow = claim["slow"].text(),
                      .fast = claim["fast"].text(),
                      .least = times[0].number(0, 1e6),
                      .most = times[1].number(0, 1e6)});
  }
  return claims;
}

/// On one line, with no links and no emphasis.
std::string lessonAsRead(std::string_view markdown) {
  std::string text = replaceLinks(markdown, [](const WrittenLink& link) { return std::string(link.text); });
  std::erase_if(text, [](char letter) { return letter == '*' || letter == '`'; });
  std::ranges::replace(text, '\n', ' ');
  return text;
}

bool saysGpuLacksRung(std::string_view error) { return error.find("lacks the instructions") != std::string_view::npos; }

/// The speeds of one kernel on one GPU.
class LessonBench {
 public:
  LessonBench(const std::string& id, const Profile& profile)
      : kernel_(fittedTo(kernelNamed(id), profile)), benchmarker_(Device{.profile = profile}, sharedCompiler()) {}

  const Profile& profile() const { return benchmarker_.device().profile; }

  bool lacksRungOf(const Claim& claim) const {
    return std::ranges::any_of(std::array{claim.slow, claim.fast}, [&](const std::string& target) {
      return saysGpuLacksRung(errorOf([&] { instantiate(*kernel_, settingsAt(target), profile()); }));
    });
  }

  /// A recording is never set against an estimate, whose error would then count as an effect.
  double ratioOf(const Claim& claim) {
    const Settings slow = settingsAt(claim.slow);
    const Settings fast = settingsAt(claim.fast);
    const auto recordedSlow = benchmarker_.measure(kernel_, slow, {}).timing;
    const auto recordedFast = benchmarker_.measure(kernel_, fast, {}).timing;
    if (recordedSlow && recordedFast) return recordedFast->gbPerSecond() / recordedSlow->gbPerSecond();
    return estimatedSpeed(fast) / estimatedSpeed(slow);
  }

 private:
  Settings settingsAt(const std::string& target) const {
    Manifest holder = *kernel_;
    holder.lesson = holder.writtenLesson = fmt::format("[it]({}{})", kLessonScheme, target);
    fitManifest(holder, profile());
    return resolve(holder, lessonLinks(holder).at(0).settings, profile());
  }

  double estimatedSpeed(const Settings& settings) {
    if (const auto known = estimates_.find(settings); known != estimates_.end()) return known->second;
    const Measurement measurement = benchmarker_.estimate(kernel_, settings);
    if (!measurement.timing)
      fail("no estimate on the {} at {}: {}", profile().id, describeKnobs(*kernel_, settings), measurement.message);
    return estimates_[settings] = measurement.timing->gbPerSecond();
  }

  std::shared_ptr<const Manifest> kernel_;
  Benchmarker benchmarker_;
  std::map<Settings, double> estimates_;
};

Strings idsOfLessons() {
  Strings ids;
  std::ranges::transform(builtInCatalogue(), std::back_inserter(ids), &Manifest::id);
  return ids;
}

class LessonOnEveryGpu : public ::testing::TestWithParam<std::string> {};

TEST_P(LessonOnEveryGpu, ItsClaimsHold) {
  std::list<LessonBench> benches;
  for (const Profile& profile : storedProfiles()) {
    if (profile.rates) benches.emplace_back(GetParam(), profile);
  }
  const auto kernel = kernelNamed(GetParam());
  for (const Claim& claim : claimsOf(GetParam())) {
    const std::string says = lessonAsRead(claim.says);
    const auto isIn = [&](std::string_view lesson) { return lessonAsRead(lesson).find(says) != std::string::npos; };
    EXPECT_TRUE(!says.empty() && (isIn(kernel->lesson) || isIn(kernel->writtenLesson)))
        << "the lesson does not say '" << says << "'";
    Strings ratios;
    bool holdsOnAll = true;
    for (LessonBench& bench : benches) {
      if (bench.lacksRungOf(claim)) continue;
      const double ratio = bench.ratioOf(claim);
      const bool holdsHere = ratio >= claim.least && ratio <= claim.most;
      holdsOnAll = holdsOnAll && holdsHere;
      ratios.push_back(fmt::format("{} {:.3g}{}", bench.profile().id, ratio, holdsHere ? "" : " (!)"));
    }
    const std::string row = fmt::format("'{}': {} against {}, from {} to {} times: {}", says, claim.fast, claim.slow,
                                        claim.least, claim.most, join(ratios, ", "));
    fmt::print("{}\n", row);
    EXPECT_TRUE(holdsOnAll) << row;
  }
}

TEST_P(LessonOnEveryGpu, ItsLinksCanBeFollowed) {
  for (const Profile& profile : storedProfiles()) {
    const auto kernel = fittedTo(kernelNamed(GetParam()), profile);
    replaceLinks(kernel->lesson, [&](const WrittenLink& link) {
      if (link.scheme != kLessonScheme && link.scheme != kStepScheme) return std::string();
      const std::string error = errorOf([&] {
        const Settings settings = parseLessonLink(*kernel, link.target).settings;
        // A GPU with no rates is too old for some launches, and says so.
        if (profile.rates) makePlan(kernel, settings, profile, sharedCompiler());
      });
      EXPECT_TRUE(error == "no error" || (saysGpuLacksRung(error) && profile.architecture != 90))
          << link.address() << " on the " << profile.id << ": " << error;
      return std::string();
    });
    // Outside of code, a brace is an expression that could not be worked out.
    const auto parts = split(kernel->lesson, '`');
    for (size_t part = 0; part < parts.size(); part += 2) EXPECT_THAT(std::string(parts[part]), Not(HasSubstr("{")));
  }
}

TEST_P(LessonOnEveryGpu, ItsFiguresAreRecordedOnTheDefaultOne) {
  const auto kernel = kernelNamed(GetParam());
  const LessonFigures figures = recordedFigures(*kernel, defaultProfile());
  for (const LessonLink& link : lessonLinks(*kernel))
    EXPECT_TRUE(figures.byTarget.contains(link.target)) << link.target << " is not recorded";
}

INSTANTIATE_TEST_SUITE_P(Catalogue, LessonOnEveryGpu, ::testing::ValuesIn(idsOfLessons()),
                         [](const auto& kernel) { return kernel.param; });

TEST(FindBest, KeepsTheProblemAndComesCloseToEveryRecordedSetting) {
  Benchmarker benchmarker(openDevice({"h100", {}}), sharedCompiler());
  const auto stencil = kernelNamed("stencil");
  const Best best = findBest(stencil, settingsOf(*stencil, {"radius=3"}), benchmarker, std::chrono::seconds(60));
  EXPECT_EQ(best.settings.knobs.at("radius"), 3);
  EXPECT_EQ(best.settings.knobs.at("items"), 4);
  EXPECT_FALSE(meantToBeWrong(*stencil, best.settings));
  const Recording recording = storedRecording(*stencil, defaultProfile()).value();
  for (const auto& [key, measurement] : recording.points) {
    if (!measurement.timing || key.knobs.at("radius") != 3 || key.knobs.at("n") != best.settings.knobs.at("n"))
      continue;
    EXPECT_GE(best.measurement.timing.value().gbPerSecond(), 0.98 * measurement.timing->gbPerSecond());
  }
}

}  // namespace
}  // namespace warpdial::testing
