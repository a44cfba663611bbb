#include "engine/propose/open_file.h"

#include "engine/base/error.h"
#include "engine/propose/proposer.h"
#include "engine/source/headers.h"

namespace warpdial {
namespace {

using Basis = Proposal::Basis;

void settle(const Proposal& proposal, FileRequest& request) {
  using Part = Proposal::Part;
  if (proposal.part == Part::Kernel) request.program.kernel = proposal.value;
  if (proposal.part == Part::Block) request.block = parseExtents(proposal.value, "the block");
  if (proposal.part == Part::Grid) request.grid = parseExtents(proposal.value, "the grid");
  if (proposal.part == Part::SharedBytes && proposal.basis != Basis::Guess) request.sharedBytes = proposal.value;
  if (proposal.part != Part::Argument || proposal.value.ends_with(".npy")) return;
  ArgumentSpec argument = parseArgument(proposal.name, proposal.value);
  if (auto* buffer = std::get_if<BufferSpec>(&argument.value)) buffer->grows = proposal.basis == Basis::Guess;
  request.set(std::move(argument));
}

/// Guesses may improve from one version to the next, and a saved launch must not change with them.
std::shared_ptr<const Manifest> keepSettled(const std::shared_ptr<const Manifest>& proposed, const Profile& profile,
                                            Compiler& compiler, const std::stop_token& stop) {
  const OpenedFile& file = proposed->file.value();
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
  manifest->file.value().request = file.request;
  return manifest;
}

/// A file may lean on the one that includes it. Null if none does, or if that does not help.
std::shared_ptr<const Manifest> openAsFragment(const FileRequest& request, const Profile& profile, Compiler& compiler,
                                               const std::stop_token& stop) {
  FileRequest within = request;
  const auto includer = source::adoptIncluder(within.program, request.path);
  if (!includer) return nullptr;
  try {
    auto manifest = std::make_shared<Manifest>(*proposeManifest(within, profile, compiler, stop));
    OpenedFile& file = manifest->file.value();
    file.request = request;
    file.notes.push_back(fmt::format("read it as part of {}, which includes it", *includer));
    return manifest;
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

std::shared_ptr<const Manifest> openFile(const FileRequest& request, const Profile& profile, Compiler& compiler,
                                         const std::stop_token& stop) {
  try {
    return keepSettled(proposeManifest(request, profile, compiler, stop), profile, compiler, stop);
  } catch (const Error& error) {
    const bool lacksName = std::string_view(error.what()).find("is undefined") != std::string_view::npos;
    if (!lacksName || request.program.sealed || request.path.empty()) throw;
    if (auto manifest = openAsFragment(request, profile, compiler, stop)) return manifest;
    throw;
  }
}

}  // namespace warpdial
