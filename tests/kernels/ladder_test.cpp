// The rules that keep the catalogue's sources fit for a slide.
#include "engine/experiment/axis.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

constexpr size_t kSlideLines = 30;
constexpr size_t kSlideColumns = 56;
constexpr size_t kTunedColumns = 72;

size_t widestLine(const std::string& text) {
  size_t widest = 0;
  for (const std::string_view line : linesOf(text)) {
    const auto startsLetter = [](char byte) { return (byte & 0xC0) != 0x80 && byte != '\n'; };
    widest = std::max<size_t>(widest, std::ranges::count_if(line, startsLetter));
  }
  return widest;
}

Form formAt(const Manifest& manifest, const Settings& settings, const Profile& profile = defaultProfile()) {
  return instantiate(manifest, resolve(manifest, settings, profile), profile).form.value();
}

Strings idsOfLadders() {
  Strings ids = kernelIds();
  std::erase_if(ids, [](const std::string& id) { return !kernelNamed(id)->launchesKernel(); });
  return ids;
}

class EachLadder : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Catalogue, EachLadder, ::testing::ValuesIn(idsOfLadders()),
                         [](const auto& one) { return one.param; });

TEST_P(EachLadder, PlainRungsFitOnASlide) {
  const Manifest& manifest = *kernelNamed(GetParam());
  ASSERT_THAT(manifest.ladder, Not(IsEmpty()));
  for (const Rung& rung : manifest.ladder) {
    SCOPED_TRACE(rung.source.name);
    const std::string& text = rung.source.text;
    if (rung.general) {
      EXPECT_LE(widestLine(rung.general->text), kTunedColumns);
      EXPECT_THAT(rung.general->text, Not(HasSubstr("FOR_EACH_ITEM")));
    }
    EXPECT_LE(widestLine(text), rung.isTuned ? kTunedColumns : kSlideColumns);
    if (rung.isTuned) continue;
    // Of several kernels, only the one in the pictures need be unfolded.
    EXPECT_LE(linesOf(text).size(), kSlideLines * std::max<size_t>(rung.launches.size(), 1));
    EXPECT_THAT(text, AllOf(Not(::testing::ContainsRegex("#([^i]|if)")), Not(HasSubstr("_Pragma"))));
    EXPECT_THAT(text, AllOf(HasSubstr("blockIdx.x"), HasSubstr("threadIdx.x")));
  }
  EXPECT_THAT(manifest.program.source, ::testing::ContainsRegex("\n[^/\n]*blockIdx.x \\* blockDim.x \\+ threadIdx.x"));
}

TEST_P(EachLadder, OpensOnAPlainRungOnEveryGpu) {
  const Manifest& manifest = *kernelNamed(GetParam());
  for (const Profile& profile : storedProfiles()) {
    if (!profile.rates) continue;
    const Form form = formAt(manifest, initialSettings(manifest), profile);
    EXPECT_EQ(form.whyGeneral, "") << profile.id;
    EXPECT_FALSE(manifest.ladder[form.rung].isTuned);
  }
}

TEST_P(EachLadder, ItsVariantsReachEveryRung) {
  const Manifest& manifest = *kernelNamed(GetParam());
  std::set<std::string> missed;
  for (const Rung& rung : manifest.ladder) missed.insert(rung.source.name);
  for (const Strings& knobs : variantsOf(manifest.id)) {
    const Form form = formAt(manifest, settingsOf(manifest, knobs));
    if (form.whyGeneral.empty()) missed.erase(manifest.ladder[form.rung].source.name);
  }
  EXPECT_THAT(missed, IsEmpty());
}

TEST_P(EachLadder, NoKnobAloneNeedsTheGeneralForm) {
  const Manifest& manifest = *kernelNamed(GetParam());
  for (const Knob& knob : manifest.knobs) {
    if (knob.isSize) continue;
    for (const int64_t value : knob.stops) {
      Settings settings = initialSettings(manifest);
      settings.knobs[knob.id] = value;
      EXPECT_EQ(formAt(manifest, settings).whyGeneral, "") << knob.id << '=' << knob.format(value);
    }
  }
}

}  // namespace
}  // namespace warpdial::testing
