#include "engine/saved/saved_ptx.h"

#include "engine/base/error.h"
#include "engine/plan/builds.h"
#include "engine/source/include_policy.h"

namespace warpdial {
namespace {

constexpr size_t kMostOtherBytes = 16 << 20;  // Of the PTX for other settings than the present ones.

/// Empty where the settings are refused.
std::string presentOptions(const SavedExperiment& saved, const Manifest& manifest) {
  try {
    return programAt(manifest, resolve(manifest, saved.settings, saved.profile), saved.profile).optionsHash();
  } catch (const Error&) {
    return {};
  }
}

auto placeOf(const SavedPtx& ptx) { return std::tuple(ptx.kind(), ptx.architecture, ptx.optionsHash); }

}  // namespace

void addPtx(SavedExperiment& saved, const Manifest& manifest, const std::vector<Compiler::Build>& builds) {
  if (!saved.file || !hasTwoBuilds(manifest)) return;
  Program& program = saved.file->program;
  const std::string builtHash = manifest.program.textHash();
  const std::string savedHash = program.textHash();
  const std::string present = presentOptions(saved, manifest);
  const auto isWanted = [&](CompilerKind kind, const std::string& options) {
    return kind == CompilerKind::Nvcc || (options == present && manifest.program.compiler == CompilerKind::Nvrtc);
  };
  std::vector<SavedPtx>& all = program.savedPtx;
  std::erase_if(
      all, [&](const SavedPtx& ptx) { return ptx.sourceHash != savedHash || !isWanted(ptx.kind(), ptx.optionsHash); });
  size_t otherBytes = 0;
  for (const auto& [built, architecture, kernel] : builds) {
    const std::string options = built.optionsHash();
    if (!kernel->compiler || built.builtIn || architecture != saved.profile.compiledFor() ||
        !isWanted(*kernel->compiler, options) || built.textHash() != builtHash)
      continue;
    if (kernel->isSaved && saved.file->recorded) continue;  // The launch or the program holds it already.
    SavedPtx ptx{.compiler = kernel->compilerName,
                 .architecture = architecture,
                 .sourceHash = savedHash,
                 .optionsHash = options,
                 .entry = kernel->entryName};
    if (std::ranges::count(all, placeOf(ptx), placeOf) > 0) continue;
    // The first settings are those that the file is opened at, before the saved ones are put back.
    const bool isOptional = options != present && !built.constants.empty();
    if (isOptional && otherBytes + kernel->ptx.size() > kMostOtherBytes) continue;
    if (isOptional) otherBytes += kernel->ptx.size();
    ptx.text = makeBlob(source::ptxWithoutPaths(kernel->ptx));
    all.push_back(std::move(ptx));
  }
  std::ranges::sort(all, {}, placeOf);
}

}  // namespace warpdial
