// A view as a picture or a table, in memory or in a file.
#pragma once

#include <QImage>
#include <filesystem>

#include "ui/views/view_table.h"

namespace warpdial::ui {

enum class FileFormat : uint8_t { Png, Svg, Pdf, Csv };
constexpr Names<FileFormat, 4> kFormatNames{{"png", "svg", "pdf", "csv"}};

/// The format that the file's extension names. Fails for an unknown extension.
FileFormat formatOf(const std::filesystem::path& path);

/// Sizes are in layout pixels, of which this many make an inch.
constexpr int kLayoutDotsPerInch = 96;
constexpr int kLeastSide = 320;
constexpr int kMostSide = 4096;
constexpr int kLeastDotsPerInch = 48;
constexpr int kMostDotsPerInch = 1200;

struct ExportOptions {
  QSize size{800, 600};
  bool trims = true;  ///< A picture of few rows loses the height that it leaves blank.
  int dotsPerInch = 192;
  bool dark = false;
  double typeScale = 1;  ///< Under 1, the text is smaller and leaves more of the picture to the plot.
  bool hasFooter = true;
  bool splits = true;    ///< With a pin, a view that can is drawn before and after.
  bool hasCode = false;  ///< The source lines that the picture cites.
};

enum class Preset : uint8_t { Page, Slide, Column };
constexpr Names<Preset, 3> kPresetNames{{"page", "slide", "column"}};
/// A slide is 1920×1080 pixels; a column is 3.5 inches wide.
constexpr std::array<ExportOptions, 3> kPresets{
    {{},
     {.size = {640, 360}, .trims = false, .dotsPerInch = 288, .typeScale = 0.8},
     {.size = {336, 384}, .trims = true, .dotsPerInch = 600}}};

/// The picture's size in layout pixels. It differs from the options' size only where they let it be trimmed.
QSize layoutSize(View view, const Scene& scene, const ExportOptions& options);

/// Fails where it would have more pixels than the limit.
QImage renderImage(View view, const Scene& scene, const ExportOptions& options);
std::string render(View view, const Scene& scene, FileFormat format, const ExportOptions& options = {});

/// False where the view only says why it has nothing to draw, in both halves if it is split.
bool hasPicture(View view, const Scene& scene, const ExportOptions& options = {});

void exportFigure(View view, const Scene& scene, const std::filesystem::path& path, const ExportOptions& options = {});

/// The default name of the file, such as "transpose-banks.png".
std::string exportName(View view, const Scene& scene, FileFormat format);

}  // namespace warpdial::ui
