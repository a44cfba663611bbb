#include "engine/propose/recorded_launch.h"

#include "engine/base/error.h"
#include "engine/compile/binding.h"
#include "engine/plan/compiler.h"
#include "engine/plan/recorded_arguments.h"
#include "engine/propose/instances.h"

#include "engine/compile/built_ptx.h"
#include "engine/propose/drafting.h"
#include "engine/propose/recorded_knobs.h"
#include "engine/propose/recorded_shape.h"
#include "engine/source/headers.h"

namespace warpdial {
namespace {

using Part = Proposal::Part;

/// The module as a file's program is: of one kernel.
Program programOfLaunch(const Experiment& recorded) {
  Program program = recorded.shownModule();
  program.kernel = recorded.shown().kernel;
  program.keepsAllKernels = false;
  program.savedPtx.clear();
  return program;
}

/// The PTX that ran, marked as the build of `program`.
std::vector<SavedPtx> ptxThatRan(const Experiment& recorded, Program program) {
  const Program& module = recorded.shownModule();
  const std::string text = module.textHash();
  program.savedPtx.clear();
  for (const SavedPtx& ptx : module.savedPtx) {
    if (ptx.sourceHash == text) addBuiltPtx(program, ptx);
  }
  return std::move(program.savedPtx);
}

/// The headers may be in other folders: a launch keeps none of the user's paths.
bool isSameCode(const Program& one, const Program& other) {
  const auto headersOf = [](const Program& program) {
    std::multiset<std::string_view> texts;
    for (const auto& [path, text] : program.headers) texts.insert(text);
    return texts;
  };
  return one.source == other.source && one.optionsHash() == other.optionsHash() && headersOf(one) == headersOf(other);
}

/// With no compiler, where the launch has its PTX.
std::shared_ptr<const CompiledKernel> kernelThatRan(const Experiment& recorded, Program program, const Profile& profile,
                                                    Compiler& compiler, const std::stop_token& stop) {
  program.savedPtx = ptxThatRan(recorded, program);
  if (!program.savedPtx.empty()) {
    program.compiler = program.savedPtx.front().kind();
    try {
      return compiler.get(program, program.savedPtx.front().architecture, stop);
    } catch (const Error&) {
      if (!hasNvrtc()) throw;  // With NVRTC, a machine that has no ptxas can still compile the source.
    }
  }
  program.compiler = CompilerKind::Nvrtc;
  return compiler.get(program, profile.compiledFor(), stop);
}

/// A parameter may get a new name, and a pointer a new type, but two must not change places.
bool takesSameArguments(const CompiledKernel& now, const CompiledKernel& before) {
  const auto kindOf = [](const Parameter& parameter) {
    return parameter.kind == Parameter::Kind::Signed ? Parameter::Kind::Unsigned : parameter.kind;
  };
  const auto isAlike = [&](const Parameter& one, const Parameter& old) {
    const bool hasMoved = one.name != old.name && std::ranges::count(before.parameters, one.name, &Parameter::name) > 0;
    return one.offset == old.offset && one.bytes == old.bytes && kindOf(one) == kindOf(old) && !hasMoved;
  };
  return std::ranges::equal(now.parameters, before.parameters, [&](const Parameter& one, const Parameter& old) {
    return isAlike(one, old) && std::ranges::equal(one.members, old.members, isAlike);
  });
}

/// Only CUDA C++ has anything to read. `kernel` is the plain name, where the program may have the mangled one.
source::Unit unitOf(Program program, const std::string& kernel, const Profile& profile) {
  if (program.language != Language::Cuda) program = {};
  program.kernel = kernel;
  return {std::move(program), targetFor(profile.compiledFor())};
}

void setShape(Manifest& manifest, const propose::RecordedShape& shape) {
  OpenedFile& file = manifest.file();
  const FileRequest& request = file.request;
  const auto propose = [&](Part part, std::string value, bool isGiven) {
    file.proposals.push_back({.part = part,
                              .name = std::string(kPartNames[part]),
                              .value = std::move(value),
                              .basis = isGiven ? Proposal::Basis::Given : Proposal::Basis::File});
  };
  file.block = request.block.value_or(shape.block);
  manifest.fittedGrid = request.grid.value_or(shape.grid);
  manifest.sharedBytes = request.sharedBytes.value_or(shape.sharedBytes);
  propose(Part::Block, propose::spellExtents(file.block), request.block.has_value());
  propose(Part::Grid, propose::spellExtents(manifest.fittedGrid), request.grid.has_value());
  if (manifest.sharedBytes != "0") propose(Part::SharedBytes, manifest.sharedBytes, request.sharedBytes.has_value());
}

}  // namespace

bool opensAsFile(const Experiment& recorded) {
  const Language language = recorded.shownModule().language;
  return recorded.steps.size() == 1 && recorded.modules.size() == 1 &&
         (language == Language::Cuda || language == Language::Ptx);
}

FileRequest requestOfLaunch(std::shared_ptr<const Experiment> recorded) {
  FileRequest request{.program = programOfLaunch(*recorded)};
  const std::vector<SavedPtx>& saved = recorded->shownModule().savedPtx;
  if (!saved.empty() && request.program.language == Language::Cuda) request.program.compiler = saved.front().kind();
  request.program.isolated = true;
  request.recorded = std::move(recorded);
  return request;
}

std::shared_ptr<const Manifest> openRecordedLaunch(const FileRequest& request, const Profile& profile,
                                                   Compiler& compiler, const std::stop_token& stop) {
  const Experiment& recorded = *request.recorded;
  const FileRequest asRecorded{.program = programOfLaunch(recorded), .recorded = request.recorded};
  const auto ran = kernelThatRan(recorded, asRecorded.program, profile, compiler, stop);
  bindLaunch(recorded, recorded.shown(), *ran);  // Fails where a damaged file has too few bytes of arguments.

  Program program = request.program;
  if (program.source.size() > source::kMaxSourceBytes)
    fail("{} is over the limit of {}", program.fileName, formatBytes(source::kMaxSourceBytes));
  if (!program.isolated && program.language == Language::Cuda) source::loadHeaders(program);
  const bool isUnchanged = isSameCode(program, asRecorded.program);
  const source::Unit unitThatRan = unitOf(asRecorded.program, ran->name, profile);
  const bool isLibrarys = program.language == Language::Cuda && declarationOf(ran->entry(), unitThatRan) == nullptr;
  if (!isUnchanged && isLibrarys && program.isolated) {
    fail(
        "the kernel of this launch is not defined in {}, but made from a library's templates, so only the program's "
        "own "
        "build can compile it. Change the program, and run it again",
        program.fileName);
  }
  auto kernel = ran;
  if (!isUnchanged) kernel = compiler.get(program, profile.compiledFor(), stop);
  if (!takesSameArguments(*kernel, *ran)) {
    fail("the program passed its arguments to {}, and they do not fit {}. Run the program again for a launch of that",
         describeSignature(*ran), describeSignature(*kernel));
  }

  const source::Unit unit = unitOf(program, kernel->name, profile);
  auto manifest = std::make_shared<Manifest>(propose::manifestWithKnobs(request, std::move(program), unit, *kernel));
  // The file's expressions for the launch are checked against the text that made it, whatever has been edited since.

  const Manifest original = propose::manifestWithKnobs(asRecorded, asRecorded.program, unitThatRan, *ran);
  setShape(*manifest, propose::shapeOfLaunch(original, *manifest, unitThatRan, *ran, profile));
  manifest->block = resolve(*manifest, initialSettings(*manifest), profile).block;
  manifest->file().kernels = propose::kernelNames(unit);
  if (manifest->file().kernels.empty()) manifest->file().kernels = {kernel->name};
  if (isUnchanged) {
    const std::vector<SavedPtx> own = ptxThatRan(recorded, programAt(*manifest, initialSettings(*manifest), profile));
    manifest->program.savedPtx.insert(manifest->program.savedPtx.begin(), own.begin(), own.end());
  }
  return manifest;
}

}  // namespace warpdial
