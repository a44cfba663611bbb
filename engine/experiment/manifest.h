// A family of experiments: a program, its knobs, and how the launch and the buffers follow from them.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/experiment/arguments.h"
#include "engine/experiment/experiment.h"
#include "engine/experiment/reference.h"

namespace warpdial {

struct Knob {
  std::string id;
  std::string label;
  std::string help;
  int64_t minimum = 0;
  int64_t maximum = 0;
  int64_t initial = 0;
  std::vector<int64_t> stops;        ///< Where a slider rests and a curve has its points, ascending.
  bool onlyStops = false;            ///< Otherwise every value in the range is legal.
  std::vector<std::string> choices;  ///< If any, the values are indices into these names.
  bool isSize = false;               ///< The problem's size. Its default follows the GPU.
  std::string when;                  ///< The knob has an effect only where this expression is not 0.

  std::string format(int64_t value) const;

  /// Reads a choice's name or a number, and fails with the legal values.
  int64_t parse(std::string_view text) const;
};

using KnobValues = std::map<std::string, int64_t, std::less<>>;

struct Manifest {
  std::string id;
  std::string title;
  std::string summary;
  Program program;
  std::vector<Knob> knobs;
  std::string opensOn;  ///< The axis of the first bandwidth curve.
  Dim3 block;

  // Expressions over the knobs, `block.x`, `block.threads` and choices such as `memory.shared`.
  std::array<std::string, 3> fittedGrid{"1", "1", "1"};
  std::string sharedBytes = "0";
  std::string usefulBytes = "0";
  std::map<std::string, std::string> defines;
  std::vector<ArgumentSpec> arguments;

  std::optional<Reference> reference;
  std::vector<KnobValues> recordAround;  ///< The settings from which a recording sweeps every axis.

  /// "size" is a second name for the size knob.
  const Knob* findKnob(std::string_view name) const;
  const Knob* sizeKnob() const;
};

Manifest parseManifest(std::string_view json, std::string_view fileName);

}  // namespace warpdial
