// The catalogue in the order in which it is taught.
#pragma once

#include "engine/experiment/catalogue.h"

namespace warpdial::ui {

struct Chapter {
  std::string title;
  Catalogue kernels{};
};

/// Kernels that the course does not name, such as a teacher's, make a last chapter. Users' own code is left out.
std::vector<Chapter> chaptersOf(const Catalogue& catalogue);

}  // namespace warpdial::ui
