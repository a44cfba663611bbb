#include "ui/controls/plot_places.h"

#include "ui/model/view_content.h"

namespace warpdial::ui {

std::vector<View> placesNamed(const std::vector<std::string>& names) {
  constexpr size_t kMostPlaces = 4;
  std::vector<View> places;
  for (const std::string& name : names) {
    const auto view = View::find(name);
    if (!view || view->needsStep() || view->needsPin()) continue;
    if (places.size() < kMostPlaces && std::ranges::count(places, *view) == 0) places.push_back(*view);
  }
  return places;
}

std::vector<View> firstPlacesOf(const Manifest& manifest, const Scene& scene) {
  std::vector<View> places = placesNamed(manifest.views);
  if (places.empty() && (hasSomethingToShow("fragments", scene) || (scene.result && scene.result->trace.bulk))) {
    std::vector<std::string> names{"pipeline", "fragments", "swizzle", "bandwidth", "lines", "banks", "sectors"};
    std::erase_if(names, [&](const std::string& name) { return !hasSomethingToShow(name, scene); });
    return placesNamed(names);
  }
  if (places.empty() && manifest.isFile()) return placesNamed({"banks", "bandwidth", "lines", "sectors"});
  if (places.empty()) return placesNamed({"banks", "bandwidth", "warps", "sectors"});
  if (places.size() > 1 && places[0] == View("bandwidth")) std::swap(places[0], places[1]);
  return places;
}

std::vector<View> fillPlaces(const std::vector<View>& places, size_t count, const std::function<bool(View)>& givesUp) {
  std::vector<View> views = places;
  std::erase_if(views, givesUp);
  if (views.empty()) return {places.front()};
  // The large place goes to a view that was waiting for one, so that the small ones stay where they are.
  if (views.front() != places.front() && views.size() > 2) std::ranges::rotate(views, views.end() - 1);
  if (views.size() > count) views.erase(views.begin() + static_cast<ptrdiff_t>(count), views.end());
  return views;
}

}  // namespace warpdial::ui
