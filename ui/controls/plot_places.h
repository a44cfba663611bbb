// Which views stand in which places. The first place is the large one.
#pragma once

#include <functional>

#include "ui/views/view_table.h"

namespace warpdial::ui {

/// At most four views, by name. Unknown names and repeated ones are passed over.
std::vector<View> placesNamed(const std::vector<std::string>& names);

/// The places that a kernel opens with. The large one goes to the first of its views that is not the bandwidth. A
/// kernel that names no views opens on those of pipelines and tensor cores, if its scene has something for them.
std::vector<View> firstPlacesOf(const Manifest& manifest, const Scene& scene = {});

/// At most `count` of the places, without the views that give theirs up. There is always one.
std::vector<View> fillPlaces(const std::vector<View>& places, size_t count, const std::function<bool(View)>& givesUp);

}  // namespace warpdial::ui
