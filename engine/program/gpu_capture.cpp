#include "engine/program/gpu_capture.h"

#include <cstring>

#include "engine/experiment/tensor_map.h"
#include "engine/program/program_run.h"

namespace warpdial {
namespace {

constexpr size_t kMostCapturedBuffers = 4096;
constexpr size_t kMostCapturedPointers = 1 << 20;
constexpr uint64_t kWordBytes = sizeof(uint64_t);

/// Eight bytes that may be an address, and where they are.
struct Word {
  uint64_t at = 0;
  uint64_t value = 0;
};

Word wordAt(std::string_view bytes, uint64_t at) {
  Word word{.at = at};
  std::memcpy(&word.value, &bytes[at], kWordBytes);
  return word;
}

std::vector<Word> addressesOfMapsIn(std::string_view bytes) {
  std::vector<Word> words;
  std::ranges::transform(findTensorMaps(std::as_bytes(std::span(bytes))), std::back_inserter(words),
                         [&](size_t at) { return wordAt(bytes, at); });
  return words;
}

std::string readMemory(const Channel& channel, uint64_t address, uint64_t bytes) {
  std::string data;
  data.reserve(bytes);
  while (data.size() < bytes) {
    const uint64_t piece = std::min(protocol::kPieceBytes, bytes - data.size());
    const std::string read =
        askProgram(channel, injection::ReadMemory{.address = address + data.size(), .bytes = piece});
    if (read.size() != piece) fail("its memory at {:#x} could not be read", address + data.size());
    data += read;
  }
  return data;
}

/// Wide integers may be addresses. Narrower numbers are not, however much two of them look like one.
bool holdsOnlyNumbers(const Parameter& parameter) {
  return parameter.holdsNumbers && parameter.element != ElementType::U64 && parameter.element != ElementType::I64;
}

const Parameter& leafAt(const Parameter& parameter, uint64_t offset) {
  const auto leaves = parameter.leaves();
  const auto found = std::ranges::find(leaves, offset, &Parameter::offset);
  return found == leaves.end() ? parameter : *found;
}

bool namesFunction(const ptx::Variable& variable, const ptx::Module& module) {
  return std::ranges::any_of(variable.relocations, [&](const ptx::Relocation& relocation) {
    return module.findFunction(relocation.symbol) != nullptr;
  });
}

class Capturer {
 public:
  Capturer(const Channel& channel, const WatchedCode& code, bool poolsMemory)
      : channel_(channel),
        code_(code),
        module_(code.kernel.compiled->module),
        reached_(module_.reachableFrom(code.kernel.compiled->entryName)),
        poolsMemory_(poolsMemory) {}

  CapturedLaunch run(const Launch& launch, const std::string& arguments) {
    addVariables();
    ArgumentBytes bytes = readArguments(arguments);
    const bool followsPointers = loadsAddresses();
    const bool usesMaps = hasInstruction([](const ptx::Instruction& one) { return one.has("tensor"); });
    // Reading a buffer may add others.
    for (size_t i = 0; i < buffers().size(); ++i) {
      if (buffers()[i].contents) continue;
      const auto data = makeBlob(readMemory(channel_, buffers()[i].recordedAddress, buffers()[i].bytes()));
      std::vector<Pointer> pointers;
      if (followsPointers && (!numbers_.contains(i) || others_.contains(i)))
        pointers = pointersAmong(mappedWordsOf(data->bytes));
      else if (usesMaps)
        pointers = pointersAmong(addressesOfMapsIn(data->bytes));
      buffers()[i].contents = data;
      buffers()[i].pointers = std::move(pointers);
    }
    captured_.experiment.modules.push_back(code_.kernel.module);
    LaunchStep step{.kernel = code_.kernel.name, .launch = launch};
    step.arguments = std::move(bytes);
    captured_.experiment.steps.emplace_back(std::move(step));
    return std::move(captured_);
  }

 private:
  struct Known {
    injection::Allocation allocation{};
    std::string variable{};
    std::optional<size_t> buffer{};
  };

  std::vector<Buffer>& buffers() { return captured_.experiment.buffers; }

  template <typename Test>
  bool hasInstruction(const Test& test) const {
    return std::ranges::any_of(module_.functions, [&](const ptx::Function& function) {
      return (function.name == code_.kernel.compiled->entryName || reached_.contains(function.name)) &&
             std::ranges::any_of(function.instructions, test);
    });
  }

  bool uses(const std::set<std::string>& opcodes) const {
    return hasInstruction([&](const ptx::Instruction& instruction) { return opcodes.contains(instruction.opcode); });
  }

  /// A kernel that loads no 64-bit integer cannot follow a pointer in memory.
  bool loadsAddresses() const {
    return hasInstruction([](const ptx::Instruction& one) {
      const bool reads = one.opcode == "ld" || one.opcode == "ldu" || one.opcode == "atom";
      return reads && !one.has("param") && (one.has("u64") || one.has("b64") || one.has("s64"));
    });
  }

  /// A table of functions keeps the value that its PTX gives it, as a function's address means nothing elsewhere.
  void addVariables() {
    std::vector<std::string> names;
    for (const ptx::Variable& variable : module_.variables) {
      const bool lasts = variable.space == ptx::StateSpace::Global || variable.space == ptx::StateSpace::Const;
      if (lasts && !namesFunction(variable, module_) && variable.name.find('$') == std::string::npos)
        names.push_back(variable.name);
    }
    if (names.empty()) return;
    const auto found = askProgram(channel_, injection::FindVariables{.names = names});
    for (size_t i = 0; i < names.size(); ++i) {
      if (found.at(i).bytes == 0) continue;
      Known& known = known_[found[i].address] = {.allocation = found[i], .variable = names[i]};
      if (reached_.contains(names[i])) bufferOf(known);
    }
  }

  ArgumentBytes readArguments(const std::string& given) {
    const std::vector<Parameter>& parameters = code_.parameters;
    const uint64_t wanted = parameters.empty() ? 0 : parameters.back().offset + parameters.back().bytes;
    if (given.size() != wanted)
      fail("its PTX takes {} of arguments, but the launch has {}", counted(wanted, "byte"), grouped(given.size()));
    ArgumentBytes arguments;
    const auto bytes = std::as_bytes(std::span(given));
    arguments.bytes.assign(bytes.begin(), bytes.end());
    for (const Parameter& parameter : parameters) {
      const uint64_t end = parameter.offset + parameter.bytes;
      for (uint64_t at = roundUp(parameter.offset, kWordBytes); at + kWordBytes <= end; at += kWordBytes) {
        if (const auto pointer = pointerOf(leafAt(parameter, at), wordAt(given, at)))
          arguments.pointers.push_back(*pointer);
      }
    }
    const auto isTexture = [](const Pointer& pointer) { return pointer.texture.has_value(); };
    if (uses({"tex", "tld4"}) && std::ranges::none_of(arguments.pointers, isTexture))
      fail("it reads a texture that is not a parameter of type cudaTextureObject_t in source that Warpdial found");
    if (uses({"suld", "sust", "sured"}) && std::ranges::none_of(arguments.pointers, isTexture))
      fail("it uses a surface that is not a parameter of type cudaSurfaceObject_t in source that Warpdial found");
    return arguments;
  }

  std::optional<Pointer> pointerOf(const Parameter& leaf, Word word) {
    if (leaf.isTexture) return textureOf(word, leaf.isSurface);
    const bool mayPoint =
        leaf.kind == Parameter::Kind::Aggregate || (leaf.bytes == kWordBytes && leaf.kind != Parameter::Kind::Double);
    // Triton's descriptor counts as a pointer, though it is a whole tensor map.
    const bool startsMap = leaf.bytes == TensorMap::kBytes && word.at == leaf.offset;
    if (!(mayPoint || startsMap) || word.value == 0) return std::nullopt;
    const std::vector<Pointer> pointers = pointersAmong({word});
    if (pointers.empty()) return std::nullopt;
    const bool isNumbers = leaf.kind == Parameter::Kind::Pointer && holdsOnlyNumbers(leaf);
    (isNumbers ? numbers_ : others_).insert(pointers[0].target.buffer);
    return pointers[0];
  }

  std::optional<Pointer> textureOf(Word word, bool isSurface) {
    if (word.value == 0) return std::nullopt;
    auto texture = askProgram(
        channel_,
        injection::ReadTexture{.handle = word.value, .mostBytes = kMostKeptLaunchBytes, .isSurface = isSurface});
    if (!texture) fail("it is given a texture of a kind that Warpdial does not capture, such as a mipmapped one");
    BufferOffset start;
    if (isSurface && captured_.surfaces.contains(word.value)) {
      start.buffer = captured_.surfaces[word.value];
    } else if (texture->address == 0) {
      start.buffer = addBuffer({.bytes = texture->texels.size()});
      buffers()[start.buffer].contents = makeBlob(std::move(texture->texels));
    } else {
      const std::vector<Pointer> pointers = pointersAmong({{.value = texture->address}});
      if (pointers.empty()) fail("it is given a texture of memory that has been freed");
      start = pointers[0].target;
      numbers_.insert(start.buffer);
    }
    if (isSurface) captured_.surfaces[word.value] = start.buffer;
    texture->layout.offset = start.offset;
    const TextureValue value{.buffer = start.buffer, .linear = texture->linear, .layout = texture->layout};
    return Pointer{.at = word.at, .target = {.buffer = start.buffer}, .texture = value};
  }

  /// Those that lie in the process's address space, which leaves few of any data but pointers.
  std::vector<Word> mappedWordsOf(std::string_view bytes) {
    constexpr uint64_t kLowest = uint64_t{1} << 32;
    constexpr uint64_t kEnd = uint64_t{1} << 48;
    if (mappings_.empty()) mappings_ = askProgram(channel_, injection::ListMappings());
    std::vector<Word> words;
    for (uint64_t at = 0; at + kWordBytes <= bytes.size(); at += kWordBytes) {
      const Word word = wordAt(bytes, at);
      if (word.value < kLowest || word.value >= kEnd) continue;
      const auto mapping = std::ranges::lower_bound(mappings_, word.value, {}, &injection::Allocation::end);
      if (mapping == mappings_.end() || mapping->address > word.value) continue;
      if (++pointerCount_ > kMostCapturedPointers)
        fail("its data holds over {} pointers", grouped(kMostCapturedPointers));
      words.push_back(word);
    }
    return words;
  }

  /// `endCounts` lets a pointer just past an array belong to it.
  Known* knownAt(uint64_t address, bool endCounts) {
    auto after = known_.upper_bound(address);
    if (after == known_.begin()) return nullptr;
    Known& known = (--after)->second;
    const uint64_t end = known.allocation.end();
    return address < end || (endCounts && address == end) ? &known : nullptr;
  }

  std::vector<Pointer> pointersAmong(const std::vector<Word>& words) {
    std::set<uint64_t> unknown;
    for (const Word& word : words) {
      if (knownAt(word.value, /*endCounts=*/false) == nullptr) unknown.insert({word.value - 1, word.value});
    }
    if (!unknown.empty()) {
      injection::FindAllocations query{.addresses = {unknown.begin(), unknown.end()}};
      for (const injection::Allocation& found : askProgram(channel_, std::move(query)))
        known_.try_emplace(found.address, Known{.allocation = found});
    }
    std::vector<Pointer> pointers;
    for (const Word& word : words) {
      Known* known = knownAt(word.value, /*endCounts=*/true);
      if (known == nullptr) continue;
      const auto offset = static_cast<int64_t>(word.value - known->allocation.address);
      pointers.push_back({.at = word.at, .target = {.buffer = bufferOf(*known), .offset = offset}});
    }
    return pointers;
  }

  size_t bufferOf(Known& known) {
    if (known.buffer) return *known.buffer;
    const size_t index = addBuffer(known.allocation);
    known.buffer = index;
    if (!known.variable.empty()) {
      describeVariable(index, known.variable);
    } else if (known.allocation.isMapped || poolsMemory_) {
      captured_.pooled.insert(index);
    }
    return index;
  }

  void describeVariable(size_t index, const std::string& name) {
    Buffer& buffer = buffers()[index];
    buffer.name = name;
    buffer.place = Place::Variable;
    const std::vector<Symbol>& symbols = code_.kernel.compiled->symbols;
    const auto symbol = std::ranges::find(symbols, name, &Symbol::ptxName);
    if (symbol == symbols.end() || symbol->layout.kind != Parameter::Kind::Aggregate) return;
    const Parameter& array = symbol->layout;
    if (holdsOnlyNumbers(array)) numbers_.insert(index);
    if (!array.holdsNumbers || buffer.bytes() % elementBytes(array.element) != 0) return;
    buffer.rule.count = buffer.bytes() / elementBytes(array.element);
    buffer.rule.type = array.element;
  }

  size_t addBuffer(const injection::Allocation& allocation) {
    bytes_ += allocation.bytes;
    if (bytes_ > kMostKeptLaunchBytes)
      fail("the memory that it can reach is over the limit of {}", formatBytes(kMostKeptLaunchBytes));
    if (buffers().size() == kMostCapturedBuffers)
      fail("it can reach more than {} allocations", grouped(kMostCapturedBuffers));
    Buffer& buffer = buffers().emplace_back();
    buffer.name = fmt::format("allocation{}", buffers().size() - 1);
    buffer.rule = {.type = ElementType::U8, .fill = Fill::Zeros, .count = allocation.bytes};
    buffer.place = allocation.isPinned ? Place::Pinned : Place::Device;
    buffer.recordedAddress = allocation.address;
    return buffers().size() - 1;
  }

  const Channel& channel_;
  const WatchedCode& code_;
  const ptx::Module& module_;
  std::set<std::string> reached_;
  bool poolsMemory_;

  CapturedLaunch captured_;
  std::map<uint64_t, Known> known_;  ///< By address.
  std::vector<injection::Allocation> mappings_;
  // The buffers that a parameter declares to be plain numbers, and those that one does not.
  std::set<size_t> numbers_;
  std::set<size_t> others_;
  uint64_t bytes_ = 0;
  size_t pointerCount_ = 0;
};

}  // namespace

CapturedLaunch captureLaunch(const Channel& channel, const WatchedCode& code, const Launch& launch,
                             const std::string& arguments, bool poolsMemory) {
  return Capturer(channel, code, poolsMemory).run(launch, arguments);
}

void captureOutputs(const Channel& channel, CapturedLaunch& captured) {
  std::map<size_t, std::string> outputs;
  const std::vector<Buffer>& buffers = captured.experiment.buffers;
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].recordedAddress == 0) continue;  // A texture's array.
    std::string data = readMemory(channel, buffers[i].recordedAddress, buffers[i].bytes());
    if (data != buffers[i].contents->bytes) outputs[i] = std::move(data);
  }
  for (const auto& [handle, buffer] : captured.surfaces) {
    auto surface = askProgram(
        channel, injection::ReadTexture{.handle = handle, .mostBytes = kMostKeptLaunchBytes, .isSurface = true});
    if (surface && surface->texels != buffers[buffer].contents->bytes) outputs[buffer] = std::move(surface->texels);
  }
  captured.outputs = std::move(outputs);
}

}  // namespace warpdial
