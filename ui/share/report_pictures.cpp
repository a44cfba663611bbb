#include "ui/share/report_pictures.h"

#include "ui/model/count_changes.h"
#include "ui/model/qt_text.h"
#include "ui/model/run_differences.h"
#include "ui/share/export.h"
#include "ui/views/split_view.h"

namespace warpdial::ui {

std::string escapedHtml(std::string_view text) { return qs(text).toHtmlEscaped().replace('\'', "&#39;").toStdString(); }

std::string changesHtml(const Scene& scene) {
  if (!differsFromPin(scene)) return {};
  std::string html = fmt::format(
      "<h2>Before and after</h2>\n<p>Since the pinned run: {}. ≈ marks an estimate, or a count from a sample.</p>\n"
      "<table id='changes'>\n<tr><th></th><th>Before</th><th>After</th><th>Change</th><th>Basis</th></tr>\n",
      escapedHtml(describeDifferences(differencesBetween(*scene.before, scene))));
  for (const CountChange& change : countChanges(scene)) {
    std::string basis = change.after.basis;
    if (change.before.basis != basis) basis = fmt::format("before: {}; after: {}", change.before.basis, basis);
    std::string text = change.text;
    if (change.trend != Trend::Same) text += fmt::format(" ({})", kTrendNames[change.trend]);
    html +=
        fmt::format("<tr><th>{}</th><td>{}</td><td>{}</td><td class='{}'>{}</td><td>{}</td></tr>\n",
                    escapedHtml(change.after.name), escapedHtml(change.before.text()), escapedHtml(change.after.text()),
                    kTrendNames[change.trend], escapedHtml(text), escapedHtml(basis));
  }
  return html + "</table>\n";
}

std::string plotsHtml(const Scene& scene, const std::vector<View>& views) {
  std::string html;
  for (const View view : views) {
    // The changes have a section of their own.
    if (view.needsPin() || !hasPicture(view, scene)) continue;
    const bool isSplit = splitFor(view, scene).has_value();
    const std::string svg = render(view, scene, FileFormat::Svg, {.size = {isSplit ? 1120 : 560, 460}});
    html += isSplit ? "<figure class='wide'>" : "<figure>";
    html += svg.substr(svg.find("<svg")) + "</figure>\n";
  }
  return html;
}

}  // namespace warpdial::ui
