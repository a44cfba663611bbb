#include "tests/support/arithmetic_answers.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "engine/base/small_float.h"
#include "engine/platform/files.h"
#include "tests/support/arithmetic_inputs.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

constexpr uint64_t kMostFileBytes = 1 << 20;
constexpr size_t kHashDigits = 10;
constexpr unsigned kSampleStep = 7;

std::string_view mnemonicOf(std::string_view form) { return form.substr(0, form.find(' ')); }

bool isApproximate(std::string_view form) {
  return mnemonicOf(form).find(".approx") != std::string::npos || form.starts_with("div.full");
}

/// How far an approximate result may be from the exact one. The parts add up.
struct Bound {
  double lastPlaces = 0;
  double relative = 0;
  double absolute = 0;
};

/// The bounds that the PTX manual states, for the first operand `x`. Absent where it promises nothing.
std::optional<Bound> boundOf(std::string_view opcode, std::string_view type, bool flushes, double x) {
  constexpr double kPi = std::numbers::pi;
  if (type ==
      "f64") {  // The manual gives no bound for these, so they get two last places of the part that is computed.
    if (flushes) return Bound{.lastPlaces = 0x1p33};
    return Bound{.lastPlaces = 2};
  }
  if (opcode == "sin" || opcode == "cos") {
    if (std::abs(x) <= 2 * kPi) return Bound{.absolute = std::exp2(-20.5)};
    if (std::abs(x) <= 100 * kPi || !std::isfinite(x)) return Bound{.absolute = std::exp2(-14.7)};
    return std::nullopt;
  }
  if (opcode == "lg2" && x > 0.5 && x < 2) return Bound{.absolute = 0x1p-22};
  static const std::map<std::string, Bound> kBounds{{"div.f32", {.lastPlaces = 2}},
                                                    {"rcp.f32", {.lastPlaces = 1}},
                                                    {"sqrt.f32", {.relative = 0x1p-23}},
                                                    {"rsqrt.f32", {.relative = std::exp2(-22.9)}},
                                                    {"lg2.f32", {.relative = 0x1p-22}},
                                                    {"ex2.f32", {.lastPlaces = 2}},
                                                    {"ex2.f16", {.relative = std::exp2(-9.9)}},
                                                    {"ex2.bf16", {.relative = 0x1p-7}},
                                                    {"tanh.f32", {.relative = 0x1p-11}},
                                                    {"tanh.f16", {.absolute = std::exp2(-10.987)}},
                                                    {"tanh.bf16", {.absolute = 0x1p-8}}};
  return kBounds.at(fmt::format("{}.{}", opcode, type));
}

double decodeAs(std::string_view type, uint64_t bits) {
  if (type == "f16") return kHalf.decode(static_cast<uint16_t>(bits));
  if (type == "bf16") return kBfloat.decode(static_cast<uint16_t>(bits));
  if (type == "f32") return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

/// The tracer's result stands for the exact one. No bound is less than one last place, which matters for subnormals.
bool isWithinBound(std::string_view mnemonic, uint64_t input, uint64_t traced, uint64_t real) {
  std::string_view type = mnemonic.substr(mnemonic.rfind('.') + 1);
  if (type.ends_with("x2")) {
    const std::string_view single = mnemonic.substr(0, mnemonic.size() - 2);
    return isWithinBound(single, input, traced & 0xFFFF, real & 0xFFFF) &&
           isWithinBound(single, input >> 16, traced >> 16, real >> 16);
  }
  if (traced == real) return true;
  const bool flushes = mnemonic.find(".ftz") != std::string::npos;
  const auto bound = boundOf(mnemonic.substr(0, mnemonic.find('.')), type, flushes, decodeAs(type, input));
  if (!bound) return true;
  const double value = decodeAs(type, traced);
  if (!std::isfinite(value)) return false;
  const double lastPlace = std::abs(decodeAs(type, traced ^ 1) - value);
  const double allowed = bound->lastPlaces * lastPlace + bound->relative * std::abs(value) + bound->absolute;
  return std::abs(decodeAs(type, real) - value) <= std::max(allowed, lastPlace);
}

bool isDoubleArithmetic(std::string_view form) {
  constexpr std::array<std::string_view, 10> kOpcodes{"add", "sub", "mul",  "fma", "mad",
                                                      "div", "rcp", "sqrt", "min", "max"};
  const bool addsInShared = form.find("shared") != std::string::npos && form.find(".add.f64") != std::string::npos;
  return addsInShared ||
         (mnemonicOf(form).ends_with(".f64") && std::ranges::count(kOpcodes, form.substr(0, form.find('.'))) > 0);
}

/// A double's NaN is that of its operand. Where there are several, or none, the manual leaves open which NaN it is: it
/// depends on the order in which ptxas gives the operands. All such results count as the same.
FormResults withoutUnspecifiedNans(const std::string& form, FormResults results) {
  if (!isDoubleArithmetic(form)) return results;
  const auto isNan = [](uint64_t bits) { return std::isnan(std::bit_cast<double>(bits)); };
  const std::array columns{&inputsOf(form, 0), &inputsOf(form, 1), &inputsOf(form, 2)};
  for (size_t thread = 0; thread < results.size(); ++thread) {
    if (!isNan(results[thread])) continue;
    if (std::ranges::count_if(columns, [&](const auto* column) { return isNan((*column)[thread]); }) != 1)
      results[thread] = ~uint64_t{0};
  }
  return results;
}

std::optional<std::string> firstDifferingThread(const std::string& form, const FormResults& traced,
                                                const FormResults& real, unsigned step) {
  const std::vector<uint64_t>& first = inputsOf(form, 0);
  for (unsigned thread = 0; thread < kArithmeticThreads; thread += step) {
    if (traced[thread] == real[thread]) continue;
    if (isApproximate(form) && isWithinBound(mnemonicOf(form), first[thread], traced[thread], real[thread])) continue;
    return fmt::format("thread {}, whose first inputs end in {:#x}, {:#x} and {:#x}: traced {:#x}, GPU {:#x}", thread,
                       first[thread], inputsOf(form, 1)[thread], inputsOf(form, 2)[thread], traced[thread],
                       real[thread]);
  }
  return std::nullopt;
}

}  // namespace

Forms candidateForms() { return expandPatterns(readFile(dataPath("arithmetic/forms.txt"), kMostFileBytes)); }

std::string Answers::hashOf(const Forms& candidates) { return contentHash(join(candidates, "\n")); }

/// The file's first two lines are `origin` and `candidates`. Each of the others is a summary, a space and a form.
Answers Answers::stored() {
  const std::string text = readFile(dataPath("arithmetic/h100.txt"), kMostFileBytes);
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  Answers answers;
  answers.origin = lines.at(0);
  answers.candidates = lines.at(1);
  for (const std::string_view line : std::span(lines).subspan(2)) {
    const size_t space = line.find(' ');
    answers.summaries[answers.forms.emplace_back(line.substr(space + 1))] = line.substr(0, space);
  }
  return answers;
}

std::string Answers::text() const {
  std::string all = fmt::format("{}\n{}\n", origin, candidates);
  for (const std::string& form : forms) all += fmt::format("{} {}\n", summaries.at(form), form);
  return all;
}

std::string summaryOf(const std::string& form, const FormResults& results) {
  if (!isApproximate(form)) {
    const FormResults defined = withoutUnspecifiedNans(form, results);
    return contentHash({reinterpret_cast<const char*>(defined.data()), defined.size() * sizeof(uint64_t)})
        .substr(0, kHashDigits);
  }
  std::vector<std::string> samples;
  for (size_t thread = 0; thread < results.size(); thread += kSampleStep)
    samples.push_back(fmt::format("{:x}", results[thread]));
  return join(samples, ",");
}

std::optional<std::string> differenceFromGpu(const std::string& form, const FormResults& traced,
                                             const FormResults& real) {
  return firstDifferingThread(form, withoutUnspecifiedNans(form, traced), withoutUnspecifiedNans(form, real), 1);
}

std::optional<std::string> differenceFromSummary(const std::string& form, const FormResults& traced,
                                                 const std::string& summary) {
  if (!isApproximate(form)) {
    if (summaryOf(form, traced) == summary) return std::nullopt;
    return "the hash of the results differs; on an H100, the test ArithmeticOnGpu shows an operand";
  }
  FormResults real;
  for (const std::string_view sample : split(summary, ','))
    real.insert(real.end(), kSampleStep, std::stoull(std::string(sample), nullptr, 16));
  real.resize(kArithmeticThreads);
  return firstDifferingThread(form, traced, real, kSampleStep);
}

}  // namespace warpdial::testing
