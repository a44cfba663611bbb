// An experiment as it is kept in a .warpdial file: all that another machine needs in order to show the same.
#pragma once

#include "engine/experiment/catalogue.h"
#include "engine/explore/curve.h"
#include "engine/explore/logbook.h"
#include "engine/saved/selection.h"

namespace warpdial {

constexpr std::string_view kSavedExtension = ".warpdial";

/// A run that later ones are set against.
struct Pin {
  Settings settings;  ///< Resolved.
  Timing timing;
  std::string axis{};
  std::vector<std::pair<int64_t, Timing>> curve{};  ///< Over that axis.
  std::string identity{};  ///< Of the kernel as it was then. In a SavedExperiment, empty if it has since changed.

  static Pin of(const Plan& plan, const Curve& curve, const Timing& timing);
};

struct SweptAxis {
  std::string id;
  std::vector<int64_t> values;
};

/// Where the sweep has that axis, its legal values become the stops.
Axis withSweptValues(Axis axis, const std::vector<SweptAxis>& sweep);

struct SavedView {
  std::vector<std::string> plots;  ///< By name; empty for the kernel's usual ones.
  std::string alone;               ///< The one that is enlarged, if any.
  std::string axis;                ///< Of the curve; empty for the usual one.
  std::string secondAxis;
  std::optional<uint64_t> shownBlock;
  Selection selection;
};

struct SavedExperiment {
  // One of the two.
  std::shared_ptr<const Manifest> kernel;
  std::optional<FileRequest> file;  ///< With its headers.

  Settings settings;
  Profile profile;
  std::vector<Recording> measurements{};  ///< Of this kernel, and of those that give its roofline and its transfers.
  std::optional<Pin> pin{};
  std::vector<SweptAxis> sweep{};
  SavedView view{};

  /// As identityOf will give for its manifest.
  std::string identity() const;
};

/// The kernel at those settings, with all that the logbook has of it. A user's file is sealed.
SavedExperiment capture(const std::shared_ptr<const Manifest>& kernel, const Settings& settings, const Profile& profile,
                        Logbook& logbook, const Catalogue& catalogue);

/// The request as it can be opened anywhere: with these headers, and with nothing that names this machine's folders.
FileRequest sealed(FileRequest request, const Program& withHeaders);

/// Takes the catalogue's own kernel in place of the saved copy where the two are alike, and enters the measurements.
void adopt(SavedExperiment& saved, const Catalogue& catalogue, Logbook& logbook);

/// `manifest` is the kernel as it is now.
Pin pinToSave(Pin pin, const Manifest& manifest);

bool isSavedExperiment(const std::filesystem::path& path);

}  // namespace warpdial
