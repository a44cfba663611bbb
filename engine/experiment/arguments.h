// The argument language of manifests and of `--arg`: "1024", "0.5", "f32[n*n]:iota", "texture(in)",
// "texture(image, width, linear)", "f32[3]:0.25,0.5,0.25", "i32[n]:random(bins)", "input.npy",
// "tensormap(a, dims=[k, m], box=[64, 128])".
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <map>
#include "engine/experiment/experiment.h"
#include "engine/experiment/expression.h"
#include "engine/experiment/npy.h"

namespace warpdial {

struct ScalarSpec {
  std::string expression;
};
struct BufferSpec {
  ElementType type = ElementType::F32;
  std::string count;
  Fill fill = Fill::Random;
  std::shared_ptr<const Blob> contents{};  ///< From a .npy file or a list of numbers.
  bool grows = false;
  bool readOnly = false;
  std::string seedName{};  ///< It is filled as a buffer of this name would be.
  bool namesFill = false;  ///< Its author chose the fill, so no comparison puts another in its place.
  bool holdsBooleans = false;
  std::vector<std::string> fillParameters{};  ///< Expressions.
};
struct TextureSpec {
  std::string buffer;
  std::string width = "0";
  std::string linear = "0";
  bool isSurface = false;
  std::vector<std::string> surfaceShape{};  ///< What follows a surface's buffer: its sides, and words like "layered".
};
/// It becomes a buffer that holds the map, so it suits a parameter that is a map and one that points to a map.
struct TensorMapSpec {
  std::string buffer;
  /// The words or expressions after each `key=`.
  std::map<std::string, std::vector<std::string>, std::less<>> options{};
};

struct ArgumentSpec {
  std::string name;
  std::variant<ScalarSpec, BufferSpec, TextureSpec, TensorMapSpec> value;
  std::string when;    ///< Where this expression is 0, so is the argument.
  std::string text{};  ///< As it was written.
};

/// Supplies the array that an argument names. With none, it is read from the disk.
using ReadArray = std::function<NpyArray(const std::string& path)>;

/// The path of the array that an argument's text names, if it names one.
std::optional<std::string> arrayPathIn(std::string_view text);

ArgumentSpec parseArgument(const std::string& name, std::string_view text, const ReadArray& read = {});

/// Defines in `scope` each scalar argument that can be evaluated so far, so that a grid or a block can depend on it.
void defineScalars(const std::vector<ArgumentSpec>& specs, Scope& scope);

/// Adds the buffers to `experiment`, and returns the arguments. Scalars join the scope, whatever their order.
NamedArguments evaluateArguments(const std::vector<ArgumentSpec>& specs, Scope& scope, Experiment& experiment);

}  // namespace warpdial
