// A tensor map as an argument that can be typed: "tensormap(a, dims=[k, m], box=[64, 128], swizzle=128)".
#pragma once

#include "engine/experiment/arguments.h"
#include "engine/experiment/tensor_map.h"

namespace warpdial {

constexpr Names<TensorMap::Type, 13> kTensorTypeNames{
    {"u8", "u16", "u32", "i32", "u64", "i64", "f16", "f32", "f64", "bf16", "f32_ftz", "tf32", "tf32_ftz"}};

/// Stands for a map that the user has yet to give. A kernel is traced until it uses that map.
constexpr std::string_view kMissingTensorMap = "tensormap()";
/// The address of such a map is that of its own buffer, which has the argument's name.
bool isMissingTensorMap(const TensorMap& map);
/// A sentence with no full stop.
std::string howToGiveTensorMap(std::string_view name);

bool isTensorMapText(std::string_view text);
TensorMapSpec parseTensorMap(std::string_view text);

/// The buffer that holds the map, to be added next to those of the experiment, which must have the tensor's.
Buffer tensorMapBuffer(const std::string& name, const TensorMapSpec& spec, Scope& scope, const Experiment& experiment);

/// The map, with an address of 0, if that is all that the buffer holds. Its first pointer is to the tensor.
std::optional<TensorMap> tensorMapIn(const Buffer& buffer);
/// The text that gives such a buffer again.
std::string spellTensorMap(const TensorMap& map, const Buffer& holder, const Experiment& experiment);

}  // namespace warpdial
