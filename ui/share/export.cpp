#include "ui/share/export.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>

#include "engine/base/error.h"
#include "engine/experiment/recorded_data.h"
#include "engine/platform/files.h"
#include "ui/model/qt_text.h"
#include "ui/share/sheet.h"

namespace warpdial::ui {
namespace {

constexpr uint64_t kMostPixels = 100'000'000;
constexpr int kMostPixelsAlong = 32'000;

/// Those of the present run, or of the table of changes. For a program's launch, a last column says whose data the
/// numbers are of.
Table numbersOf(View view, const Scene& scene) {
  Table table = Sheet(view, scene, {.trims = false, .splits = false}).figure().table();
  const Plan& plan = scene.result->plan;
  if (recordedLaunchOf(*plan.manifest) == nullptr || table.empty()) return table;
  for (auto& row : table) row.emplace_back(kDataOriginNames[dataOriginOf(*plan.manifest)]);
  table.front().back() = "data";
  return table;
}

void paintSvg(const Sheet& sheet, View view, QIODevice& bytes) {
  QSvgGenerator svg;
  svg.setOutputDevice(&bytes);
  svg.setResolution(kLayoutDotsPerInch);
  svg.setSize(sheet.size());
  svg.setViewBox(QRect(QPoint(), sheet.size()));
  svg.setTitle(qs(view.title()));  // Qt 6.4 writes this unescaped, so it holds nothing of the user's.
  svg.setDescription("Made with Warpdial");
  sheet.paint(svg, true);
}

void paintPdf(const Sheet& sheet, QIODevice& bytes) {
  QPdfWriter pdf(&bytes);
  pdf.setResolution(kLayoutDotsPerInch);
  pdf.setPageSize(
      QPageSize(QSizeF(sheet.size()) / kLayoutDotsPerInch, QPageSize::Inch, QString(), QPageSize::ExactMatch));
  pdf.setPageMargins(QMarginsF());
  pdf.setTitle(sheet.title());
  pdf.setCreator("Warpdial");
  sheet.paint(pdf, true);
}

}  // namespace

FileFormat formatOf(const std::filesystem::path& path) {
  const auto format = kFormatNames.find(qs(path.extension().string()).toLower().mid(1).toStdString());
  if (!format) fail("cannot tell the format of {}: end its name in .png, .svg, .pdf or .csv", path.string());
  return *format;
}

QSize layoutSize(View view, const Scene& scene, const ExportOptions& options) {
  return Sheet(view, scene, options).size();
}

QImage renderImage(View view, const Scene& scene, const ExportOptions& options) {
  const double scale = static_cast<double>(options.dotsPerInch) / kLayoutDotsPerInch;
  const Sheet sheet(view, scene, options);
  const QSize most = sheet.size().expandedTo(options.size) * scale;
  if (uint64_t{1} * most.width() * most.height() > kMostPixels ||
      std::max(most.width(), most.height()) > kMostPixelsAlong)
    fail("{}×{} pixels are over the limit of {} in all and {} a side. Lower the size or the DPI", most.width(),
         most.height(), grouped(kMostPixels), grouped(kMostPixelsAlong));
  QImage image(sheet.size() * scale, QImage::Format_RGB32);
  image.fill(sheet.theme().paper);
  sheet.paint(image, false, scale);
  image.setDotsPerMeterX(qRound(options.dotsPerInch / 0.0254));
  image.setDotsPerMeterY(image.dotsPerMeterX());
  return image;
}

std::string render(View view, const Scene& scene, FileFormat format, const ExportOptions& options) {
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  switch (format) {
    case FileFormat::Png: renderImage(view, scene, options).save(&bytes, "PNG"); break;
    case FileFormat::Svg: paintSvg(Sheet(view, scene, options), view, bytes); break;
    case FileFormat::Pdf: paintPdf(Sheet(view, scene, options), bytes); break;
    case FileFormat::Csv: return toCsv(numbersOf(view, scene));
  }
  std::string contents = bytes.data().toStdString();
  // XML has no way to write control characters, and a name may hold some.
  if (format == FileFormat::Svg)
    std::ranges::replace_if(
        contents, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, ' ');
  return contents;
}

bool hasPicture(View view, const Scene& scene, const ExportOptions& options) {
  if (view.needsStep() && !scene.step) return false;
  return Sheet(view, scene, {.trims = false, .splits = options.splits}).hasPicture();
}

void exportFigure(View view, const Scene& scene, const std::filesystem::path& path, const ExportOptions& options) {
  writeFile(path, render(view, scene, formatOf(path), options));
}

std::string exportName(View view, const Scene& scene, FileFormat format) {
  return fmt::format("{}-{}.{}", scene.stem(), view.name(), kFormatNames[format]);
}

}  // namespace warpdial::ui
