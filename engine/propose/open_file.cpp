#include "engine/propose/open_file.h"

#include "engine/base/error.h"
#include "engine/compile/diagnostics.h"
#include "engine/plan/builds.h"
#include "engine/platform/system.h"
#include "engine/propose/catalogue_copy.h"
#include "engine/propose/guessed_parts.h"
#include "engine/propose/proposer.h"
#include "engine/propose/recorded_launch.h"
#include "engine/propose/size_macros.h"
#include "engine/source/project.h"

namespace warpdial {
namespace {

using Basis = Proposal::Basis;

void settle(const Proposal& proposal, FileRequest& request) {
  using Part = Proposal::Part;
  if (proposal.part == Part::Kernel) request.program.kernel = proposal.value;
  if (proposal.part == Part::Block) request.block = parseExtents(proposal.value, "the block");
  if (proposal.part == Part::Grid) request.grid = parseExtents(proposal.value, "the grid");
  if (proposal.part == Part::SharedBytes && proposal.basis != Basis::Guess) request.sharedBytes = proposal.value;
  if (proposal.part != Part::Argument || namesArrayFile(proposal.value)) return;
  ArgumentSpec argument = parseArgument(proposal.name, proposal.value);
  if (auto* buffer = std::get_if<BufferSpec>(&argument.value)) buffer->grows = proposal.basis == Basis::Guess;
  request.set(std::move(argument));
}

/// Guesses may improve from one version to the next, and a saved launch must not change with them.
std::shared_ptr<const Manifest> keepSettled(const std::shared_ptr<const Manifest>& proposed, const Profile& profile,
                                            Compiler& compiler, const std::stop_token& stop) {
  const OpenedFile& file = proposed->file();
  const auto holds = [&](const Proposal& old) {
    return old.basis == Basis::Given || std::ranges::any_of(file.proposals, [&](const Proposal& now) {
             return now.part == old.part && now.name == old.name && now.value == old.value;
           });
  };
  if (std::ranges::all_of(file.request.settled, holds)) return proposed;
  FileRequest request = file.request;
  for (const Proposal& proposal : file.request.settled) {
    if (proposal.basis != Basis::Given) settle(proposal, request);
  }
  auto manifest = std::make_shared<Manifest>(*proposeManifest(request, profile, compiler, stop));
  manifest->file().request = file.request;
  propose::addSettledGuesses(manifest->file());
  return manifest;
}

std::set<std::string> namesIn(const std::vector<Diagnostic>& errors, Diagnostic::Kind kind) {
  std::set<std::string> names;
  for (const Diagnostic& error : errors) {
    if (error.kind == kind) names.insert(error.name);
  }
  return names;
}

/// A file may lean on the one that includes it, on its build's macros, and on files that it is linked with. Fails
/// with `first` if these do not make it compile.
std::shared_ptr<const Manifest> openInProject(const FileRequest& request, const CompileError& first,
                                              const Profile& profile, Compiler& compiler, const std::stop_token& stop) {
  constexpr int kMostRounds = 12;
  std::string problem = first.what();
  std::vector<Diagnostic> errors = first.diagnostics();
  FileRequest within = request;
  std::vector<std::string> notes;
  const auto took = [&](const std::optional<std::string>& note) {
    if (note && std::ranges::count(notes, *note) == 0) notes.push_back(*note);
  };
  for (int round = 0; round < kMostRounds; ++round) {
    const size_t before = notes.size();
    const auto undefined = namesIn(errors, Diagnostic::Kind::UndefinedName);
    if (round == 0 && !undefined.empty()) took(source::adoptIncluder(within.program, request.path));
    if (notes.size() == before) {
      for (const std::string& name : undefined) took(source::adoptMacro(within.program, request.path, name));
    }
    for (const std::string& symbol : namesIn(errors, Diagnostic::Kind::UnresolvedFunction)) {
      const std::string signature = demangle(symbol);
      const std::string name = signature.substr(0, signature.find_first_of("(<"));
      took(source::adoptDefinition(within.program, request.path, name.substr(name.find_last_of(": ") + 1)));
    }
    if (notes.size() == before) std::ranges::for_each(propose::guessSizeMacros(within, errors), took);
    if (notes.size() == before) break;
    try {
      auto manifest = std::make_shared<Manifest>(*proposeManifest(within, profile, compiler, stop));
      OpenedFile& file = manifest->file();
      file.request = request;
      file.notes.insert(file.notes.end(), notes.begin(), notes.end());
      return manifest;
    } catch (const CompileError& error) {
      problem = error.what();
      errors = error.diagnostics();
    } catch (const Error& error) {
      problem = error.what();
      break;
    }
  }
  const auto lines = split(problem, '\n');
  if (problem == first.what() || lines.size() < 2) throw CompileError(first);
  throw CompileError(fmt::format("{}\nWarpdial then {}. That gave: {}", first.what(), join(notes, ", and "), lines[1]),
                     first.diagnostics());
}

}  // namespace

std::shared_ptr<const Manifest> openFile(const FileRequest& request, const Profile& profile, Compiler& compiler,
                                         const std::stop_token& stop) {
  if (request.program.compiler == CompilerKind::Nvcc) {
    const auto quick = openFile(forNvrtc(request), profile, compiler, stop);
    return preferNvcc(quick, initialSettings(*quick), profile, compiler, stop);
  }
  if (request.recorded) return openRecordedLaunch(request, profile, compiler, stop);
  if (request.courseLink && request.courseLink->kernel) return openCopy(request, profile, compiler, stop);
  try {
    return keepSettled(proposeManifest(request, profile, compiler, stop), profile, compiler, stop);
  } catch (const CompileError& error) {
    if (request.program.isolated || request.path.empty() || request.program.language == Language::Ptx) throw;
    return openInProject(request, error, profile, compiler, stop);
  }
}

}  // namespace warpdial
