#include "tests/support/product_trials.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>

namespace warpdial::testing {
namespace {

struct TrialType {
  unsigned bits = 0;
  unsigned exponentBits = 0;  ///< 0 for an integer.
};

TrialType trialTypeOf(const std::string& name) {
  static const std::map<std::string, TrialType> kTypes{
      {"f16", {16, 5}}, {"bf16", {16, 8}}, {"tf32", {32, 8}}, {"f32", {32, 8}}, {"f64", {64, 11}},
      {"e4m3", {8, 4}}, {"e5m2", {8, 5}},  {"s8", {8, 0}},    {"u8", {8, 0}},   {"s4", {4, 0}},
      {"u4", {4, 0}},   {"b1", {1, 0}},    {"s32", {32, 0}}};
  return kTypes.at(name);
}

struct TrialForm {
  std::string opcode;  ///< "mma", "wmma" or "wgmma".
  unsigned m = 16;
  unsigned n = 8;
  unsigned k = 0;
  std::string d;
  std::string a;
  std::string b;
  std::string c = d;
  std::string layouts = ".row.col";
  std::string suffix{};
  int selector = -1;  ///< Of a sparse form.
  bool hasSharedA = false;
  std::array<bool, 2> negates{};
  std::array<bool, 2> transposes{};

  bool isWarpgroup() const { return opcode == "wgmma"; }
  bool isSparse() const { return selector >= 0; }
  unsigned storedK() const { return isSparse() ? k / 2 : k; }
};

/// The types of D, A and B.
std::vector<std::array<std::string, 3>> trialTypeTriples() {
  std::vector<std::array<std::string, 3>> triples{
      {"f32", "f16", "f16"}, {"f16", "f16", "f16"}, {"f32", "bf16", "bf16"}, {"f32", "tf32", "tf32"}};
  for (unsigned pair = 0; pair < 4; ++pair) {
    const auto add = [&](const char* sum, std::array<const char*, 2> kinds) {
      triples.push_back({sum, kinds[pair / 2], kinds[pair % 2]});
    };
    add("f32", {"e4m3", "e5m2"});
    add("f16", {"e4m3", "e5m2"});
    add("s32", {"s8", "u8"});
    add("s32", {"s4", "u4"});
  }
  return triples;
}

void addWarpgroupForms(std::vector<TrialForm>& forms) {
  for (const auto& [d, a, b] : trialTypeTriples()) {
    const unsigned bits = trialTypeOf(a).bits;
    // The two lowest bits of the choice say whether A is sparse and where it lies; the others vary the rest.
    for (unsigned choice = 0; bits >= 8 && choice < (bits == 16 ? 16U : 4U); ++choice) {
      TrialForm form{.opcode = "wgmma", .m = 64, .n = 24, .k = 256 / bits << choice % 2, .d = d, .a = a, .b = b};
      const size_t turn = forms.size() / 3;
      if (choice % 2 != 0) form.selector = bits == 8 ? 0 : static_cast<int>(turn % 2);
      form.hasSharedA = (choice & 2) != 0;
      form.transposes = {form.hasSharedA && (choice & 4) != 0, (choice & 8) != 0};
      if (d != "s32") form.negates = {turn % 4 == 1 || turn % 4 == 3, turn % 4 >= 2};
      if (d == "s32" && turn % 2 == 0) form.suffix = ".satfinite";
      forms.push_back(form);
    }
  }
  for (const bool shared : {false, true}) {
    forms.push_back({.opcode = "wgmma", .m = 64, .n = 16, .k = 256, .d = "s32", .a = "b1", .b = "b1"});
    forms.back().suffix = ".and.popc";
    forms.back().hasSharedA = shared;
  }
  for (const unsigned n : {8, 40, 64, 72, 128, 136, 200, 256}) {
    forms.push_back({.opcode = "wgmma", .m = 64, .n = n, .k = 16, .d = "f32", .a = "bf16", .b = "bf16"});
    forms.back().hasSharedA = true;
    forms.back().transposes[1] = n % 16 != 0;
  }
}

void addWarpForms(std::vector<TrialForm>& forms) {
  for (const auto& [d, a, b] : trialTypeTriples()) {
    const unsigned bits = trialTypeOf(a).bits;
    const bool isFp8 = a.starts_with('e');
    for (unsigned choice = 0; choice < 4; ++choice) {
      const bool isWide = choice % 2 != 0;
      TrialForm form{.opcode = "mma", .k = 128 / bits << choice % 2 << choice / 2, .d = d, .a = a, .b = b};
      // The selector chooses among the threads of a quad whose metadata is not needed.
      const unsigned selectors = (bits >= 16 ? 4U : 2U) >> choice % 2;
      if (choice >= 2) form.selector = static_cast<int>(forms.size() / 4 % selectors);
      if (d == "s32" && forms.size() % 3 == 0) form.suffix = ".satfinite";
      if (!isFp8 || !form.isSparse() || (isWide && d == "f32")) forms.push_back(form);
    }
  }
  for (const char* suffix : {".and.popc", ".xor.popc"}) {
    for (const auto& [m, k] : {std::pair(8U, 128U), {16U, 128U}, {16U, 256U}})
      forms.push_back({.opcode = "mma", .m = m, .k = k, .d = "s32", .a = "b1", .b = "b1", .suffix = suffix});
  }
  for (const char* layouts : {".row.col", ".row.row", ".col.col", ".col.row"}) {
    for (const auto& [d, c] : {std::pair("f16", "f16"), {"f32", "f16"}, {"f32", "f32"}})
      forms.push_back({.opcode = "mma", .m = 8, .k = 4, .d = d, .a = "f16", .b = "f16", .c = c, .layouts = layouts});
  }
  for (const auto& [m, n] : {std::pair(16U, 16U), {32U, 8U}, {8U, 32U}}) {
    for (const auto& [d, c] : {std::pair("f16", "f16"), {"f32", "f16"}, {"f16", "f32"}, {"f32", "f32"}})
      forms.push_back({.opcode = "wmma", .m = m, .n = n, .k = 16, .d = d, .a = "f16", .b = "f16", .c = c});
    forms.push_back({.opcode = "wmma", .m = m, .n = n, .k = 16, .d = "f32", .a = "bf16", .b = "bf16"});
  }
  forms.push_back({.opcode = "wmma", .n = 16, .k = 8, .d = "f32", .a = "tf32", .b = "tf32"});
}

const std::vector<TrialForm>& trialForms() {
  static const std::vector<TrialForm> kForms = [] {
    std::vector<TrialForm> forms;
    addWarpgroupForms(forms);
    addWarpForms(forms);
    return forms;
  }();
  return kForms;
}

std::string mnemonicOfTrial(const TrialForm& form) {
  const std::string shape = fmt::format("m{}n{}k{}", form.m, form.n, form.k);
  if (form.isWarpgroup()) {
    return fmt::format("wgmma.mma_async{}.sync.aligned.{}.{}.{}.{}{}", form.isSparse() ? ".sp" : "", shape, form.d,
                       form.a, form.b, form.suffix);
  }
  std::string types = fmt::format("{}.{}.{}.{}", form.d, form.a, form.b, form.c);
  if (form.opcode == "mma") {
    return fmt::format("mma{}.sync.aligned.{}{}.{}{}", form.isSparse() ? ".sp::ordered_metadata" : "", shape,
                       form.layouts, types, form.suffix);
  }
  if (form.a == "f16") types = form.d + "." + form.c;
  return fmt::format("wmma.mma.sync.aligned{}.{}.{}", form.layouts, shape, types);
}

/// What follows the registers and the descriptors.
std::string lastOperandsOf(const TrialForm& form) {
  std::string text;
  if (form.isSparse()) text = fmt::format(", metadata, {}", form.selector);
  if (!form.isWarpgroup()) return text;
  text += ", keeps";
  if (form.d == "s32") return text;
  for (const bool negates : form.negates) text += negates ? ", -1" : ", 1";
  if (trialTypeOf(form.a).bits != 16) return text;
  if (form.hasSharedA) text += fmt::format(", {:d}", form.transposes[0]);
  return text + fmt::format(", {:d}", form.transposes[1]);
}

/// Writes one trial's inputs: the image of shared memory, and then a column of 64 bits a thread for each register.
class TrialWriter {
 public:
  TrialWriter(std::vector<uint64_t>& words, unsigned trial, uint64_t seed)
      : words_(&words), trial_(trial), random_(seed) {}

  /// `operand` is 0 for A, 1 for B and 2 for C.
  void addNumbers(size_t words, const std::string& typeName, unsigned operand) {
    const TrialType type = trialTypeOf(typeName);
    for (size_t i = 0; i < words; ++i) {
      uint64_t word = random_();
      if (type.bits >= 8 && (type.exponentBits != 0 || operand == 2)) {
        word = 0;
        for (unsigned shift = 0; shift < 64; shift += type.bits) word |= number(type, operand) << shift;
      }
      words_->push_back(word);
    }
  }

  void addMetadata(const TrialForm& form) {
    std::vector<uint64_t> legal{0b0100, 0b1110, 0b1000, 0b1001, 0b1100, 0b1101};
    if (form.a == "tf32") legal.resize(2);
    for (unsigned thread = 0; thread < ProductTrials::kThreads; ++thread) {
      uint64_t word = 0;
      for (unsigned shift = 0; shift < 32; shift += 4) word |= legal[random_() % legal.size()] << shift;
      words_->push_back(word);
    }
  }

  void addUniform(uint64_t value) { words_->insert(words_->end(), ProductTrials::kThreads, value); }

  /// The trials take the swizzles in turn. The last four start between two repeats of the swizzle's pattern.
  void addDescriptor(unsigned start, unsigned lines, unsigned k, unsigned bits, bool isTransposed) {
    const uint64_t mode = (trial_ + start / 1024 % 3) % 4;
    const unsigned row = std::array{16U, 128U, 64U, 32U}[mode];
    const unsigned lineBytes = k * bits / 8;
    std::array<unsigned, 2> atoms{lines / 8, (lineBytes + row - 1) / row};  // Along the lines, and along K.
    if (isTransposed) atoms = {(2 * lines + row - 1) / row, k / 8};
    std::array<uint64_t, 2> steps{uint64_t{8} * row, uint64_t{8} * row};
    const size_t outer = random_() % 2;
    steps[outer] *= atoms[1 - outer];
    if (isTransposed && mode != 0) std::swap(steps[0], steps[1]);
    if (!isTransposed && row > lineBytes) start += random_() % (row / lineBytes) * lineBytes;
    uint64_t baseOffset = 0;
    if (trial_ >= 8) {
      start += random_() % 8 * 128;
      baseOffset = random_() % 8;
    }
    addUniform(start >> 4 | steps[1] >> 4 << 16 | steps[0] >> 4 << 32 | baseOffset << 49 | mode << 62);
  }

 private:
  enum class Numbers : uint8_t { Close, Spread, Any, Tiny, HalfZeros, Extreme };

  uint64_t number(TrialType type, unsigned operand) {
    const uint64_t dice = random_();
    const uint64_t any = dice >> (64 - type.bits);
    const auto numbers = static_cast<Numbers>(trial_ % 6);
    if (numbers == Numbers::Any) return any;
    // An integer sum starts near one of its limits.
    if (type.exponentBits == 0) return static_cast<uint32_t>(0x8000'0000 + dice % 0x10000 - 0x8000);
    const uint64_t sign = any >> (type.bits - 1) << (type.bits - 1);
    if (numbers == Numbers::HalfZeros && dice / 64 % 8 < 2 * operand + 3) return sign;
    const uint64_t bias = (uint64_t{1} << (type.exponentBits - 1)) - 1;
    uint64_t exponent = bias - 1 + dice % 2;
    if (numbers == Numbers::Spread || numbers == Numbers::HalfZeros) exponent = bias - 7 + dice % 12;
    if (numbers == Numbers::Tiny && operand != 1) exponent = dice % 3;
    if (numbers == Numbers::Extreme && operand != 1) exponent = 2 * bias - dice % 4;
    const unsigned fractionBits = type.bits - 1 - type.exponentBits;
    if (numbers == Numbers::Extreme && dice / 64 % 64 == 0) return sign | (2 * bias + 1) << fractionBits;
    return sign | exponent << fractionBits | (any & ((uint64_t{1} << fractionBits) - 1));
  }

  std::vector<uint64_t>* words_;
  unsigned trial_;
  std::mt19937_64 random_;
};

/// How many registers each thread has of A, B, C and D, and the bytes of shared memory for A and B.
struct TrialSizes {
  explicit TrialSizes(const TrialForm& form) {
    const unsigned rows = form.isWarpgroup() ? 16 : form.m;
    const unsigned products = form.k == 4 && form.a == "f16" ? 4 : 1;
    const auto count = [&](unsigned elements, const std::string& type) {
      return products * elements * trialTypeOf(type).bits / 1024;
    };
    registers = {count(rows * form.storedK(), form.a), count(form.k * form.n, form.b), count(rows * form.n, form.c),
                 count(rows * form.n, form.d)};
    if (form.opcode == "wmma" && form.a == "f16") registers[0] = registers[1] = 8;
    if (!form.isWarpgroup()) return;
    registers[1] = 0;
    shared[1] = std::max(form.n, 32U) * 128 + 2048;
    if (!form.hasSharedA) return;
    registers[0] = 0;
    shared[0] = 10 * 1024;
  }

  std::array<unsigned, 4> registers{};
  std::array<unsigned, 2> shared{};
};

constexpr std::string_view kTrialStart = R"(.version 8.7
.target sm_90a
.address_size 64
.visible .entry run(.param .u64 results, .param .u64 inputs) {{
.shared .align 1024 .b8 tiles[{arrayBytes}];
.reg .b32 thread, trial, at, base, metadata, flag, a<8>, b<8>, c<128>, d<8>;
.reg .b64 in, out, word<2>, descriptorA, descriptorB;
.reg .pred more, keeps;
mov.u32 thread, %tid.x; mov.u32 trial, %ctaid.x; mov.u32 base, tiles;
ld.param.u64 in, [inputs]; mad.wide.u32 in, trial, {inputBytes}, in;
ld.param.u64 out, [results]; mad.wide.u32 out, trial, {resultBytes}, out; mad.wide.u32 out, thread, 8, out;
mul.lo.u32 at, thread, 16;
copy:
setp.lt.u32 more, at, {sharedBytes};
@!more bra copied;
mad.wide.u32 word0, at, 1, in; ld.global.v2.b64 {{word0, word1}}, [word0];
add.u32 flag, base, at; st.shared.v2.b64 [flag], {{word0, word1}};
add.u32 at, at, 2048;
bra copy;
copied:
fence.proxy.async; bar.sync 0;
mad.wide.u32 in, thread, 8, in;
)";

std::string ptxOf(const TrialForm& form, const TrialSizes& sizes, uint64_t inputBytes) {
  constexpr unsigned kColumn = 8 * ProductTrials::kThreads;
  unsigned offset = sizes.shared[0] + sizes.shared[1];
  std::string ptx = fmt::format(fmt::runtime(kTrialStart), fmt::arg("sharedBytes", offset),
                                fmt::arg("arrayBytes", std::max(offset, 16U)), fmt::arg("inputBytes", inputBytes),
                                fmt::arg("resultBytes", kColumn * sizes.registers[3]));
  const auto load = [&](std::string_view type, const std::string& name) {
    ptx += fmt::format("ld.global.{} {}, [in+{}];\n", type, name, offset);
    offset += kColumn;
  };
  std::array<std::string, 4> lists;
  for (size_t operand = 0; operand < lists.size(); ++operand) {
    std::vector<std::string> names(sizes.registers[operand]);
    for (size_t i = 0; i < names.size(); ++i) {
      names[i] = fmt::format("{}{}", "abcd"[operand], i);
      if (operand < 3) load("b32", names[i]);
    }
    lists[operand] = fmt::format("{{{}}}", fmt::join(names, ", "));
  }
  load("b32", "metadata");
  if (form.isWarpgroup()) {
    load("b64", "descriptorA");
    load("b64", "descriptorB");
    load("b32", "flag");
    ptx += fmt::format(
        "setp.ne.u32 keeps, flag, 0; shr.u32 base, base, 4; cvt.u64.u32 word0, base;\n"
        "add.u64 descriptorA, descriptorA, word0; add.u64 descriptorB, descriptorB, word0;\n"
        "wgmma.fence.sync.aligned;\n{} {}, {}, descriptorB{};\n"
        "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;\n",
        mnemonicOfTrial(form), lists[2], form.hasSharedA ? "descriptorA" : lists[0], lastOperandsOf(form));
  } else {
    ptx += fmt::format("{} {}, {}, {}, {}{};\n", mnemonicOfTrial(form), lists[3], lists[0], lists[1], lists[2],
                       lastOperandsOf(form));
  }
  for (unsigned i = 0; i < sizes.registers[3]; ++i)
    ptx += fmt::format("st.global.b32 [out+{}], {}{};\n", i * kColumn, form.isWarpgroup() ? 'c' : 'd', i);
  return ptx + "ret;\n}\n";
}

}  // namespace

size_t productFormCount() { return trialForms().size(); }

ProductTrials productTrialsOf(size_t index) {
  const TrialForm& form = trialForms().at(index);
  const TrialSizes sizes(form);
  ProductTrials trials;
  trials.name = mnemonicOfTrial(form) + (form.hasSharedA ? " descriptorA" : " a") + lastOperandsOf(form);
  const unsigned bits = trialTypeOf(form.a).bits;
  for (unsigned trial = 0; trial < ProductTrials::kTrials; ++trial) {
    TrialWriter writer(trials.inputs, trial, index * ProductTrials::kTrials + trial);
    const std::array types{form.a, form.b, form.c};
    for (unsigned i = 0; i < 2; ++i) writer.addNumbers(sizes.shared[i] / 8, types[i], i);
    for (unsigned i = 0; i < 3; ++i)
      writer.addNumbers(size_t{sizes.registers[i]} * ProductTrials::kThreads, types[i], i);
    writer.addMetadata(form);
    if (!form.isWarpgroup()) continue;
    writer.addDescriptor(0, form.m, form.storedK(), bits, form.transposes[0]);
    writer.addDescriptor(sizes.shared[0], form.n, form.k, bits, form.transposes[1]);
    writer.addUniform(trial == 6 || trial == 9 ? 0 : 1);
  }
  trials.ptx = ptxOf(form, sizes, 8 * trials.inputs.size() / ProductTrials::kTrials);
  trials.resultWords = uint64_t{ProductTrials::kTrials} * sizes.registers[3] * ProductTrials::kThreads;
  return trials;
}

}  // namespace warpdial::testing
