#include "engine/propose/draft.h"

#include <fmt/core.h>

#include <cmath>

#include "engine/propose/arrays.h"
#include "engine/propose/guessed_parts.h"
#include "engine/propose/knobs.h"
#include "engine/source/host_data.h"
#include "engine/source/texture_references.h"

namespace warpdial::propose {
namespace {

using Basis = Proposal::Basis;
using Kind = Parameter::Kind;
using Part = Proposal::Part;
using source::Formula;
using source::MaybeFormula;
using source::Tokens;

constexpr size_t kMostKnobs = 40;

/// Empty where the list is shorter.
Tokens itemAt(const std::vector<Tokens>& items, size_t index) {
  if (index >= items.size()) return {};
  return items[index];
}

class Drafter {
 public:
  Drafter(const FileRequest& request, const source::Unit& unit, const Instance& instance, const CompiledKernel& kernel,
          const Choices& choices)
      : request_(request),
        unit_(unit),
        instance_(instance),
        kernel_(kernel),
        choices_(choices),
        use_(indexUseOf(kernel, unit, instance.declaration)),
        host_(instance.host ? *instance.host : unit),
        reader_(host_),
        file_{.request = request} {
    if (choices.readsFile && instance.site) site_ = *instance.site;
    if (choices.keepsBlock && instance.site) site_.block = instance.site->block;
    if (choices.readsFile && instance.host)
      file_.notes.push_back("took the launch from " + instance.host->program().fileName);
    if (kernel.needsNvcc)
      file_.notes.emplace_back(
          "found that only nvcc compiles this kernel: each edit takes seconds, and a .warpdial file of it cannot be "
          "edited");
  }

  Draft run() {
    manifest().id = manifest().title = request_.program.fileName;
    manifest().program = unit_.program();
    manifest().program.kernel = instance_.name(request_.program.kernel);
    manifest().opensOn = "block.x";
    manifest().usefulBytes = request_.usefulBytes.value_or("0");
    addConstants();
    addTemplateArguments();
    forEachLeaf([&](const Parameter& leaf, const Passed& passed) {
      if (!isBuffer(leaf)) addNumber(leaf, passed);
    });
    addBlock();
    addGrid();
    addSharedBytes();
    forEachLeaf([&](const Parameter& leaf, const Passed& passed) {
      if (isBuffer(leaf)) addBuffer(leaf, passed.value);
    });
    addTheRest();
    addUsedHostKnobs();
    manifest().origin = std::move(file_);
    GuessedParts& guessed = manifest().file().guessed;
    guessed.values.insert(instance_.guessedArguments.begin(), instance_.guessedArguments.end());
    addGuessedParts(manifest(), kernel_, host_, cleared_);
    return std::move(result_);
  }

 private:
  Manifest& manifest() { return result_.manifest; }

  static bool isBuffer(const Parameter& leaf) {
    return leaf.kind == Kind::Pointer || leaf.kind == Kind::Aggregate || leaf.isTexture;
  }

  const ArgumentSpec* given(const std::string& name) const {
    const auto found = std::ranges::find(request_.arguments, name, &ArgumentSpec::name);
    if (found == request_.arguments.end()) return nullptr;
    return &*found;
  }

  /// What the host has for a parameter or a variable, or for one member of it.
  struct Passed {
    Tokens value{};
    Tokens object{};
    std::string member{};
  };

  Passed passedFor(Tokens whole, const std::string& member) const {
    if (member.empty()) return {.value = whole};
    return {.value = memberValue(host_, whole, member), .object = whole, .member = member};
  }

  /// Visits each plain parameter and each member of a struct, with what the launch passes for it. A parameter that the
  /// user gave whole is one leaf, by the name they used.
  void forEachLeaf(auto visit) {
    for (size_t i = 0; i < kernel_.parameters.size(); ++i) {
      Parameter parameter = kernel_.parameters[i];
      if (given(parameter.name) == nullptr && given(std::to_string(i)) != nullptr) parameter.name = std::to_string(i);
      if (given(parameter.name) != nullptr) parameter.members.clear();
      const Tokens whole = itemAt(site_.arguments, i);
      for (const Parameter& leaf : parameter.leaves())
        visit(leaf, passedFor(whole, leaf.name.substr(parameter.name.size())));
    }
  }

  bool addKnob(Knob knob) {
    if (manifest().findKnob(knob.id) != nullptr || manifest().knobs.size() >= kMostKnobs) return false;
    manifest().knobs.push_back(std::move(knob));
    return true;
  }

  bool isParameter(std::string_view name) const {
    return std::ranges::count(kernel_.parameters, name, &Parameter::name) > 0;
  }

  void addConstants() {
    for (const source::Constant& constant : kernelConstants(unit_, instance_)) {
      const std::string id(constant.name);
      if (isParameter(id) || !addKnob(knobFor(id, constant.value, "A constant of the source", true))) continue;
      if (constant.spelling.empty()) {
        manifest().defines[id] = id;
      } else {
        file_.constants.push_back(id);
      }
      reader_.bind(id, Formula::named(id, static_cast<double>(constant.value)));
    }
    // A constant that only the host code has becomes a knob if the launch turns out to use it. The constants of another
    // file do not, since that file is not saved with this one.
    if (site_.block.empty() || instance_.host) return;
    std::set<const source::Declaration*> host{unit_.around(site_.block[0])};
    for (const source::Declaration& declaration : unit_.declarations()) {
      if (declaration.kind == source::Declaration::Kind::Variable || declaration.name == "main")
        host.insert(&declaration);
    }
    host.erase(nullptr);
    for (const source::Constant& constant : unambiguous(unit_.constantsOf(host))) {
      const std::string id(constant.name);
      if (isParameter(id) || manifest().findKnob(id) != nullptr || given(id) != nullptr) continue;
      int64_t value = constant.value;
      if (choices_.shrinks) value = std::min(value, std::max<int64_t>(choices_.size, 1024));
      hostKnobs_.push_back(knobFor(id, value, "A constant of the host code", false));
      if (value != constant.value) shrunk_.insert(id);
      reader_.bind(id, Formula::named(id, static_cast<double>(value)));
    }
  }

  void addTemplateArguments() {
    if (instance_.templateArguments.empty()) return;
    const auto parameters = instance_.declaration->templateParameters.items(true);
    for (size_t i = 0; i < instance_.templateArguments.size(); ++i) {
      std::string argument = instance_.templateArguments[i];
      const auto value = parseInteger(argument);
      const Tokens parameter = itemAt(parameters, i);
      const std::string id(parameter[parameter.find({"="}) - 1].text);
      std::erase_if(hostKnobs_, [&](const Knob& knob) { return knob.id == id; });
      if (value && *value >= 0 && *value <= kLargestKnob && !id.empty() && id != "int" &&
          addKnob(knobFor(id, *value, "A template argument", true))) {
        argument = id;
        if (i < site_.templateArguments.size())
          reader_.bind(site_.templateArguments[i], Formula::named(id, static_cast<double>(*value)));
      }
      file_.templateArguments.push_back(argument);
    }
    propose(Part::Kernel, "kernel", manifest().program.kernel, instance_.basis);
    result_.guessesShape = instance_.basis == Basis::Guess;
  }

  void propose(Part part, std::string name, std::string value, Basis basis) {
    file_.proposals.push_back({.part = part, .name = std::move(name), .value = std::move(value), .basis = basis});
  }

  Basis basisOf(const MaybeFormula& formula) {
    if (formula && formula->isSure && !choices_.shrinks) return Basis::File;
    result_.guessesShape = true;
    return Basis::Guess;
  }

  std::string guess(const Parameter& leaf, bool whole) {
    if ((choices_.smallNumbers >> result_.guessedNumbers++ % 64 & 1) != 0) {
      if (choices_.small == 0 || leaf.bytes == 1) return "0";
      if (!whole) return "0.5";
      return std::to_string(choices_.small);
    }
    if (choices_.sizesAll && whole && leaf.bytes > 2) return std::to_string(choices_.size);
    return guessNumber(leaf, choices_.size);
  }

  /// The number that the host passes, if it can be told and suits the parameter's type.
  MaybeFormula readNumber(const Parameter& leaf, Tokens passed, bool whole) {
    if (passed.empty()) return std::nullopt;
    MaybeFormula read = reader_.value(passed);
    if (!read || !whole) return read;
    if (read->value != std::floor(read->value) || (leaf.kind == Kind::Unsigned && read->value < 0)) return std::nullopt;
    if (choices_.shrinks && read->isFixed)
      return Formula::number(std::min(read->value, static_cast<double>(choices_.size)));
    return read;
  }

  void addNumber(const Parameter& leaf, const Passed& passed) {
    const ArgumentSpec* own = given(leaf.name);
    const bool whole = leaf.kind == Kind::Signed || leaf.kind == Kind::Unsigned;
    const MaybeFormula read = readNumber(leaf, passed.value, whole);
    ArgumentSpec spec;
    Basis basis = Basis::Given;
    if (own != nullptr) {
      spec = *own;
    } else {
      spec = parseArgument(leaf.name, read ? read->text : guess(leaf, whole));
      basis = basisOf(read);
    }
    propose(Part::Argument, leaf.name, spec.text, basis);
    if (own != nullptr && namesSize(leaf) && !(read && read->text == own->text)) overridden_.push_back(leaf.name);

    const auto value = parseInteger(spec.text);
    const bool named = !parseInteger(leaf.name);
    if (named && whole && leaf.bytes > 1 && value && *value >= 0 && *value <= kLargestKnob &&
        addKnob(knobFor(leaf.name, *value, "A parameter", false)))
      spec.value = ScalarSpec{leaf.name};
    if (named && (own != nullptr || !read || read->isFixed)) {
      Formula formula = Formula::named(leaf.name, static_cast<double>(value.value_or(64)));
      formula.isSure = own != nullptr || (read && read->isSure);
      formula.isReal = !whole;
      reader_.bind(passed.value, formula);
      reader_.bind(passed.object, formula, passed.member);
    }
    if (namesSize(leaf) && (own != nullptr || value.value_or(2) > 1) && std::holds_alternative<ScalarSpec>(spec.value))
      sizes_.push_back(named ? leaf.name : spec.text);
    manifest().arguments.push_back(std::move(spec));
  }

  /// Null where some dimension cannot be told.
  std::optional<Extents> readExtents(Tokens tokens, Basis& basis) {
    Extents extents;
    MaybeFormula doubted = Formula::number(1);
    for (unsigned axis = 0; axis < 3; ++axis) {
      const MaybeFormula formula = reader_.extent(tokens, axis);
      if (!formula || formula->value < 0 || (formula->isFixed && formula->value < 1)) return std::nullopt;
      extents[axis] = formula->text;
      if (formula->isReal && !formula->text.starts_with("ceil("))
        extents[axis] = fmt::format("floor({})", formula->text);
      if (!formula->isSure) doubted = formula;
    }
    basis = basisOf(doubted);
    return extents;
  }

  static std::string spell(const Extents& extents) {
    std::vector<std::string> shown(extents.begin(), extents.end());
    while (shown.size() > 1 && shown.back() == "1") shown.pop_back();
    return join(shown, ", ");
  }

  void addBlock() {
    Basis basis = Basis::Given;
    auto block = request_.block;
    if (!block && !choices_.block) block = readExtents(site_.block, basis);
    if (!block) {
      block = choices_.block.value_or(blockGuesses(kernel_, use_, kernelConstants(unit_, instance_)).front());
      basis = basisOf({});
      result_.guessesBlock = true;
    }
    if (choices_.keepsBlock && !result_.guessesBlock) basis = Basis::File;
    file_.block = *block;
    propose(Part::Block, "block", spell(*block), basis);
    bindBlock();
  }

  /// From here on, what the host calls its block follows the sliders. A number that the kernel itself uses does not.
  void bindBlock() {
    const bool isDim3 = reader_.typeOfVariable(site_.block) == "dim3";
    const unsigned axes = isDim3 ? 3 : 1;
    for (unsigned axis = 0; axis < axes; ++axis) {
      const std::string member = std::string(".") + kAxisNames[axis];
      const MaybeFormula own = reader_.extent(site_.block, axis);
      const Formula slider = Formula::named("block" + member, own.value_or(Formula::number(16)).value);
      if (isDim3) {
        reader_.bind(site_.block, slider, member);
      } else if (!own || manifest().findKnob(own->text) == nullptr) {
        reader_.bind(site_.block, slider);
      }
    }
  }

  /// In `<<<(n + 255) / 256, 256>>>` the two numbers are one, if the kernel asks for the size of its block.
  void followBlock(std::string& blocks, unsigned axis) {
    const MaybeFormula own = reader_.extent(site_.block, axis);
    if (!own || !own->isFixed || !use_.sizeAxes[axis]) return;
    const std::string divisor = fmt::format(" / {})", own->text);
    if (blocks.ends_with(divisor))
      blocks.replace(blocks.size() - divisor.size(), divisor.size(), fmt::format(" / block.{})", kAxisNames[axis]));
  }

  std::string guessGridExtent(unsigned axis) const {
    if (axis == 2) return "2";
    if (sizes_.empty()) return "4";
    const std::string& size = sizes_[std::min<size_t>(axis, sizes_.size() - 1)];
    return fmt::format("max(1, ceil({} / block.{}))", size, kAxisNames[axis]);
  }

  void addGrid() {
    Basis basis = Basis::Given;
    auto grid = request_.grid;
    if (!grid && choices_.readsGrid) grid = readExtents(site_.grid, basis);
    if (!grid) {
      grid = {"1", "1", "1"};
      // A barrier over the grid is traced only in a grid of one block.
      for (unsigned axis = 0; axis < 3 && !kernel_.syncsGrid; ++axis) {
        if (use_.blockAxes[axis]) (*grid)[axis] = guessGridExtent(axis);
      }
      basis = basisOf({});
    }
    for (unsigned axis = 0; axis < 3 && !request_.grid; ++axis) followBlock((*grid)[axis], axis);
    manifest().fittedGrid = *grid;
    propose(Part::Grid, "grid", spell(*grid), basis);
  }

  void addSharedBytes() {
    const bool forgotten = use_.dynamicShared && !site_.grid.empty() && site_.sharedBytes.empty();
    MaybeFormula read = Formula::number(0);
    if (!forgotten) read = reader_.value(site_.sharedBytes);
    if (forgotten && !request_.sharedBytes)
      file_.notes.emplace_back(
          "found no third number in the <<<…>>>, so the file gives its extern shared array no memory");
    if (request_.sharedBytes) {
      propose(Part::SharedBytes, "smem", manifest().sharedBytes = *request_.sharedBytes, Basis::Given);
    } else if (read && read->isSure && !read->isReal && read->value >= 0 && !result_.guessesBlock &&
               choices_.trustsSizes && (!request_.block || read->text.find("block.") != std::string::npos)) {
      propose(Part::SharedBytes, "smem", manifest().sharedBytes = read->text, Basis::File);
    } else if (use_.dynamicShared) {
      file_.guessesSharedBytes = true;
      propose(Part::SharedBytes, "smem", "what the kernel touches", Basis::Guess);
    }
  }

  std::optional<source::TextureReference> referenceOf(const Parameter& leaf) const {
    const auto& declarations = unit_.named(leaf.name);
    if (declarations.empty()) return std::nullopt;
    return textureReferenceOf(unit_, *declarations[0]);
  }

  void addTexels(const Parameter& texture) {
    const std::string name = texture.name + ".texels";
    const auto reference = referenceOf(texture);
    ElementType type = ElementType::F32;
    if (reference) type = reference->element.value_or(type);
    if (given(name) == nullptr)
      manifest().arguments.push_back(parseArgument(name, fmt::format("{}[65536]", kElementTypeNames[type])));
  }

  void addGivenBuffer(const Parameter& leaf, const ArgumentSpec& own) {
    propose(Part::Argument, leaf.name, own.text, Basis::Given);
    if (auto* buffer = std::get_if<BufferSpec>(&manifest().arguments.emplace_back(own).value)) {
      buffer->readOnly = leaf.readOnly;
      if (namesArrayFile(own.text)) {
        convertFor(leaf, *buffer);
        if (const auto note = noteOnArray(leaf, std::get<BufferSpec>(own.value), *buffer)) file_.notes.push_back(*note);
      }
    }
    const auto* texture = std::get_if<TextureSpec>(&own.value);
    if (texture != nullptr && texture->buffer == leaf.name + ".texels") addTexels(leaf);
  }

  void addTexture(const Parameter& leaf) {
    addTexels(leaf);
    const auto reference = referenceOf(leaf);
    const auto has = [&](std::string_view shape) { return kernel_.ptx.find(shape) != std::string::npos; };
    bool flat = has(".1d.v4") && !has("2d.v4") && !has(".3d.v4") && !has("cube.v4");
    if (reference) flat = reference->dimensions == 1;
    const int width = flat ? 0 : 256;
    manifest().arguments.push_back(parseArgument(leaf.name, fmt::format("texture({}.texels, {})", leaf.name, width)));
    propose(Part::Argument, leaf.name, manifest().arguments.back().text, Basis::Guess);
  }

  void addBuffer(const Parameter& leaf, Tokens passed) {
    if (const ArgumentSpec* own = given(leaf.name)) {
      addGivenBuffer(leaf, *own);
    } else if (leaf.isTexture) {
      addTexture(leaf);
    } else {
      addProposedBuffer(leaf, passed);
    }
  }

  std::string guessElementCount() const {
    if (sizes_.empty()) return "32";
    return fmt::format("max(1, min({}, 2^24))", sizes_[0]);
  }

  void addProposedBuffer(const Parameter& leaf, Tokens passed) {
    // Beside its pointers, which lead nowhere in any case, a struct may hold the sizes that the kernel loops over.
    const bool counts = leaf.holdsPointers && (choices_.integers == Fill::Small || choices_.integers == Fill::Ones);
    ElementType element = leaf.element;
    if (counts) element = ElementType::U32;
    const unsigned size = elementBytes(element);
    const bool integers = element < ElementType::F16;
    BufferSpec buffer{.type = element, .count = std::to_string(leaf.bytes / size), .readOnly = leaf.readOnly};
    if (integers) buffer.fill = choices_.integers;
    if (leaf.holdsPointers && !counts) buffer.fill = Fill::Zeros;
    if (isCleared(host_, passed) && accumulatesIn(unit_, instance_.declaration, leaf.name)) {
      buffer.fill = Fill::Zeros;
      cleared_.insert(leaf.name);
    }
    MaybeFormula bytes;
    if (leaf.kind == Kind::Pointer && !passed.empty()) bytes = reader_.allocatedBytes(passed);
    const bool read = bytes && bytes->value > 0;
    // The file's size holds only for the file's own launch.
    const bool firm = read && bytes->isSure && choices_.trustsSizes && !result_.guessesShape && !request_.grid &&
                      !request_.block && followsOverrides(*bytes);
    if (leaf.kind == Kind::Pointer) {
      buffer.grows = !firm;
      buffer.count = read ? elementsIn(*bytes, size) : guessElementCount();
    }
    file_.guessesPointers = file_.guessesPointers || leaf.holdsPointers;
    result_.guessesIntegers = result_.guessesIntegers || integers || leaf.holdsPointers;
    std::string text = fmt::format("{}[{}]", kElementTypeNames[buffer.type], buffer.count);
    if (buffer.fill != Fill::Random) text += ':' + std::string(kFillNames[buffer.fill]);
    propose(Part::Argument, leaf.name, text, firm ? Basis::File : Basis::Guess);
    manifest().arguments.push_back({.name = leaf.name, .value = buffer, .text = text});
  }

  bool followsOverrides(const Formula& bytes) const {
    const auto isIn = [&](const std::string& name) { return Tokens(source::tokenise(bytes.text)).mentions({name}); };
    return overridden_.empty() || std::ranges::any_of(overridden_, isIn);
  }

  static std::string elementsIn(const Formula& bytes, unsigned size) {
    if (size == 1 && !bytes.isReal) return bytes.text;
    const std::string factor = fmt::format(" * {}", size);
    if (bytes.isFixed) return fmt::format("{:.0f}", std::ceil(bytes.value / size));
    if (bytes.isReal || bytes.text.find_first_of("+-?") != std::string::npos)
      return fmt::format("ceil(({}) / {})", bytes.text, size);
    if (bytes.text.ends_with(factor)) return bytes.text.substr(0, bytes.text.size() - factor.size());
    if (bytes.text.starts_with(factor.substr(3) + " * ")) return bytes.text.substr(factor.size());
    return fmt::format("ceil({} / {})", bytes.text, size);
  }

  /// A launch that was saved, or that the user has spelled out, gets no value that it lacks.
  bool mayAdd(const Parameter& leaf) const {
    if (!request_.settled.empty()) return std::ranges::count(request_.settled, leaf.name, &Proposal::name) > 0;
    return std::ranges::any_of(file_.proposals, [](const Proposal& one) { return one.basis != Basis::Given; });
  }

  /// Adds the `__constant__` and `__device__` variables, and whatever else the user gave. Binding the launch reports an
  /// argument that has no use.
  void addTheRest() {
    for (const Symbol& symbol : kernel_.symbols) {
      const Parameter& whole = symbol.layout;
      if (!symbol.isUnset || isParameter(whole.name) || (given(whole.name) != nullptr && !whole.isTexture)) continue;
      Tokens copied;
      if (choices_.readsFile) copied = copiedToSymbol(host_, whole.name);
      for (const Parameter& leaf : whole.leaves()) {
        const bool hostSetsIt = symbol.isConstant || leaf.kind == Kind::Pointer;
        const Passed passed = passedFor(copied, leaf.name.substr(whole.name.size()));
        // Zeros are the safer guess for integers, but would leave a filter's output blank.
        const bool floats =
            isBuffer(leaf) && leaf.kind != Kind::Pointer && leaf.element >= ElementType::F16 && !leaf.holdsPointers;
        const bool known =
            symbol.isConstant && (floats || (!isBuffer(leaf) && reader_.value(passed.value))) && mayAdd(leaf);
        const bool wanted = leaf.isTexture || known || (choices_.setsSymbols && hostSetsIt);
        if (!wanted) continue;
        if (isBuffer(leaf)) {
          addBuffer(leaf, {});
        } else {
          addNumber(leaf, passed);
        }
      }
    }
    for (const ArgumentSpec& spec : request_.arguments) {
      if (std::ranges::count(manifest().arguments, spec.name, &ArgumentSpec::name) > 0) continue;
      manifest().arguments.push_back(spec);
      propose(Part::Argument, spec.name, spec.text, Basis::Given);
    }
  }

  void addUsedHostKnobs() {
    std::set<std::string_view> used;
    for (const Proposal& proposal : file_.proposals) {
      for (const source::Token& token : source::tokenise(proposal.value)) used.insert(token.text);
    }
    for (const Knob& knob : hostKnobs_) {
      if (!used.contains(knob.id) || manifest().findKnob(knob.id) != nullptr) continue;
      manifest().knobs.push_back(knob);
      if (shrunk_.contains(knob.id)) file_.guessed.values.insert(knob.id);
    }
  }

  const FileRequest& request_;
  const source::Unit& unit_;
  const Instance& instance_;
  const CompiledKernel& kernel_;
  const Choices& choices_;
  IndexUse use_;
  source::LaunchSite site_;
  const source::Unit& host_;
  source::HostReader reader_;
  OpenedFile file_;
  Draft result_;
  std::vector<Knob> hostKnobs_;
  std::set<std::string> shrunk_;         ///< Those of them that are smaller than in the file.
  std::set<std::string> cleared_;        ///< The buffers that hold zeros because the host clears them.
  std::vector<std::string> sizes_;       ///< The parameters whose names look like sizes.
  std::vector<std::string> overridden_;  ///< Those of them to which the user gave another value than the file does.
};

}  // namespace

std::string Instance::name(const std::string& requested) const {
  if (declaration == nullptr) return requested;
  if (!declaration->isTemplate || isLeftToHost) return declaration->fullName();
  return fmt::format("{}<{}>", declaration->fullName(), join(templateArguments, ", "));
}

std::vector<source::Constant> kernelConstants(const source::Unit& unit, const Instance& instance) {
  if (instance.declaration == nullptr) return {};
  return unambiguous(unit.constantsOf(unit.neededBy({instance.declaration})));
}

Draft draft(const FileRequest& request, const source::Unit& unit, const Instance& instance,
            const CompiledKernel& kernel, const Choices& choices) {
  return Drafter(request, unit, instance, kernel, choices).run();
}

}  // namespace warpdial::propose
