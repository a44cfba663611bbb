// An experiment as it is kept in a .warpdial file: all that another machine needs in order to show the same.
#pragma once

#include "engine/experiment/catalogue.h"
#include "engine/measure/measurement_store.h"
#include "engine/saved/selection.h"
#include "engine/study/pin.h"

namespace warpdial {

constexpr std::string_view kSavedExtension = ".warpdial";

struct ProgramRun;

struct SavedView {
  std::vector<std::string> plots{};  ///< By name; empty for the kernel's usual ones.
  std::string alone{};               ///< The one that is enlarged, if any.
  std::string axis{};                ///< Of the curve; empty for the usual one.
  std::string secondAxis{};
  std::optional<uint64_t> shownBlock{};
  Selection selection{};
};

struct SavedExperiment {
  // One of the two.
  std::shared_ptr<const Manifest> kernel;  ///< Of the catalogue, or a recorded run.
  std::optional<FileRequest> file;         ///< With its headers.

  Settings settings;
  Profile profile;
  std::vector<Recording> measurements{};  ///< Of this kernel, and of those that give its roofline and its transfers.
  std::optional<Pin> pin{};
  std::vector<SweptAxis> sweep{};
  SavedView view{};
  // Where the experiment is one launch of a program: the whole run, and that launch's index in it.
  std::shared_ptr<const ProgramRun> program{};
  uint64_t launch = 0;

  /// The id that its manifest will have.
  const std::string& kernelId() const {
    if (file) return file->program.fileName;
    return kernel->id;
  }
  /// The key that identityOf will give for its manifest.
  std::string identity() const;
};

/// The kernel at those settings, with all that the store has of it. A user's file is isolated.
SavedExperiment capture(const std::shared_ptr<const Manifest>& kernel, const Settings& settings, const Profile& profile,
                        MeasurementStore& store, const Catalogue& catalogue);

/// The request as it can be opened anywhere: with these headers, and with nothing that names this machine's folders.
FileRequest isolatedCopy(FileRequest request, const Program& withHeaders);

/// Takes the catalogue's own kernel in place of the saved copy where the two are alike, and enters the measurements.
void adopt(SavedExperiment& saved, const Catalogue& catalogue, MeasurementStore& store);

/// `manifest` is the kernel as it is now.
Pin pinToSave(Pin pin, const Manifest& manifest);

bool isSavedExperiment(const std::filesystem::path& path);

}  // namespace warpdial
