// Tells, without building a view, whether it would have a picture.
#pragma once

#include "ui/model/scene.h"

namespace warpdial::ui {

/// False where the view of that name could only say why it is empty. One that waits for a timing counts as full.
bool hasSomethingToShow(std::string_view view, const Scene& scene);

}  // namespace warpdial::ui
