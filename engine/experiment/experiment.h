// A launch, or several with copies between, spelled out in full: the value that the tracer and the GPU both run.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/base/geometry.h"
#include "engine/base/text.h"
#include "engine/experiment/fill_rule.h"

namespace warpdial {

constexpr Names<ElementType, 12> kElementTypeNames{
    {"u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"}};
constexpr Names<Fill, 6> kFillNames{{"random", "iota", "zeros", "ones", "poison", "small"}};

enum class Language : uint8_t { Cuda, Ptx };

struct CompilerFlags {
  int standard = 17;  ///< Of C++.
  bool fastMath = false;
  bool archSpecific = false;  ///< sm_90a in place of sm_90.
};

/// Everything that the compiler is told.
struct Program {
  std::string fileName;
  std::string source;
  std::string kernel;                           ///< Empty for the file's only kernel.
  std::vector<std::string> includeDirectories;  ///< The file's own folder comes first.
  std::map<std::string, std::string> defines;
  std::map<std::string, std::string> headers{};    ///< Their texts, by path.
  int maxRegisters = 0;                            ///< 0: the compiler's choice.
  std::map<std::string, std::string> constants{};  ///< New values for the source's own macros and constants.
  CompilerFlags flags{};
  Language language = Language::Cuda;
  bool builtIn = false;  ///< A catalogue kernel, which may be compiled and run in this process.
  /// From a saved experiment: the compiler reads none of the user's files, and nvcc is not started.
  bool sealed = false;
  /// For a file that is meant to be included: a key of `headers`, which holds what its includer has before it.
  std::string context{};

  /// Identifies the text: the source and its headers.
  std::string textHash() const;
};

enum class Place : uint8_t { Device, Pageable, Pinned };

struct Buffer {
  std::string name;
  FillRule rule;
  Place place = Place::Device;
  std::shared_ptr<const std::string> contents{};  ///< From a file, in place of the rule's fill.
  bool grows = false;                             ///< Its size is a guess, and follows what the kernel touches.
  uint64_t leadBytes = 0;                         ///< Zeros before its start, where a guess leads to a negative index.

  bool readOnly = false;  ///< The kernel's signature says that it does not write it.

  /// A guessed size comes from a sample of the blocks, so on a GPU the buffer has room to spare at both ends.
  uint64_t spareBytes() const { return grows ? roundUp(leadBytes + bytes() / 4 + (1 << 20), 512) : 0; }
  uint64_t deviceBytes() const { return place == Place::Device ? bytes() + 2 * spareBytes() : 0; }

  uint64_t bytes() const { return rule.count * elementBytes(rule.type); }

  /// The bytes from `offset` on, as they are before the launch.
  void initialBytes(uint64_t offset, std::span<std::byte> out) const;
};

/// Indices into Experiment::buffers.
struct BufferValue {
  size_t buffer = 0;
};
struct TextureValue {
  size_t buffer = 0;
  uint32_t width = 0;  ///< 0 for a 1-D texture over the buffer itself. A 2-D one is a copy, clamped at its edges.
  bool linear = false;
};

/// A value for the parameter, or the `__constant__` or `__device__` variable, of that name.
struct Argument {
  std::string name;
  std::variant<int64_t, uint64_t, double, BufferValue, TextureValue> value;
};

/// A copy of one chunk of a buffer or, with no `copy`, a launch whose parameter `chunk` is that chunk's number.
struct Action {
  struct Copy {
    size_t from = 0;
    size_t to = 0;
  };

  std::optional<Copy> copy;
  uint32_t chunk = 0;
  unsigned stream = 0;
};

struct Experiment {
  Program program;
  Launch launch;
  std::vector<Buffer> buffers;
  std::vector<Argument> arguments;
  uint64_t usefulBytes = 0;  ///< What the problem must read and write; bandwidth is this over the time.

  double work = 0;  ///< In any unit; the launch's time grows in proportion.
  double flops = 0;
  double metricCount = 0;    ///< See Metric.
  uint64_t rowElements = 0;  ///< Where the buffers are matrices.
  bool warmCache = false;    ///< Time with the L2 as the last launch left it.

  std::vector<Action> actions;  ///< In the order that they are queued. Empty for one plain launch.
  uint32_t chunks = 1;
  bool guessedPointers = false;  ///< A guessed buffer holds pointers, so the trace forgives addresses in no buffer.

  /// Where that buffer's contents are in the end: a copy may take them elsewhere.
  size_t finalBuffer(std::string_view name) const;
  uint64_t bufferBytes() const;
  size_t bufferIndex(std::string_view name) const;
  const Argument* findArgument(std::string_view name) const;
};

double elementValue(ElementType type, const std::byte* element);

/// The element as a person would write it.
std::string formatElement(ElementType type, const std::byte* element);

}  // namespace warpdial
