#include "ui/plot/export.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "ui/qt_text.h"
#include "ui/views/bandwidth_view.h"
#include "ui/views/bank_view.h"
#include "ui/views/data_view.h"
#include "ui/views/gpus_view.h"
#include "ui/views/limits_view.h"
#include "ui/views/occupancy_view.h"
#include "ui/views/roofline_view.h"
#include "ui/views/sector_view.h"
#include "ui/views/sm_view.h"
#include "ui/views/speedup_view.h"
#include "ui/views/step_view.h"
#include "ui/views/sweep_view.h"
#include "ui/views/timeline_view.h"
#include "ui/views/traffic_view.h"
#include "ui/views/warp_view.h"

namespace warpdial::ui {
namespace {

constexpr int kDotsPerInch = 96;
constexpr int kPngScale = 2;

void paint(Figure& figure, QPaintDevice& device, QSize size, bool vector) {
  QCPPainter painter(&device);
  painter.setMode(QCPPainter::pmVectorized, vector);
  painter.setMode(QCPPainter::pmNonCosmetic);
  figure.toPainter(&painter, size.width(), size.height());
}

}  // namespace

std::unique_ptr<Figure> makeFigure(View view, Medium medium) {
  switch (view) {
    case View::Bandwidth: return std::make_unique<BandwidthView>(medium);
    case View::Warps: return std::make_unique<WarpView>(medium);
    case View::Banks: return std::make_unique<BankView>(medium);
    case View::Data: return std::make_unique<DataView>(medium);
    case View::Steps: return std::make_unique<StepView>(medium);
    case View::Traffic: return std::make_unique<TrafficView>(medium);
    case View::Occupancy: return std::make_unique<OccupancyView>(medium);
    case View::Sms: return std::make_unique<SmView>(medium);
    case View::Timeline: return std::make_unique<TimelineView>(medium);
    case View::Limits: return std::make_unique<LimitsView>(medium);
    case View::Gpus: return std::make_unique<GpusView>(medium);
    case View::Roofline: return std::make_unique<RooflineView>(medium);
    case View::Speedup: return std::make_unique<SpeedupView>(medium);
    case View::Sweep: return std::make_unique<SweepView>(medium);
    case View::Sectors: break;
  }
  return std::make_unique<SectorView>(medium);
}

ImageFormat imageFormatOf(const std::filesystem::path& path) {
  constexpr Names<ImageFormat, 3> kExtensions{{".png", ".svg", ".pdf"}};
  const auto format = kExtensions.find(qs(path.extension().string()).toLower().toStdString());
  if (!format) fail("cannot tell the format of {}: end its name in one of {}", path.string(), kExtensions.list());
  return *format;
}

void exportFigure(View view, const Scene& scene, const std::filesystem::path& path, std::optional<QSize> wanted) {
  const ImageFormat format = imageFormatOf(path);
  const auto figure = makeFigure(view, Medium::Export);
  QSize size = wanted.value_or(QSize(800, 600));
  figure->setViewport(QRect(QPoint(), size));
  figure->present(scene);
  if (!wanted) {
    figure->replot();
    size.rheight() -= figure->unusedHeight();
  }

  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  if (format == ImageFormat::Png) {
    QImage image(size * kPngScale, QImage::Format_RGB32);
    image.setDevicePixelRatio(kPngScale);
    image.fill(Qt::white);
    paint(*figure, image, size, false);
    image.setDotsPerMeterX(qRound(kPngScale * kDotsPerInch / 0.0254));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    image.save(&bytes, "PNG");
  } else if (format == ImageFormat::Svg) {
    QSvgGenerator svg;
    svg.setOutputDevice(&bytes);
    svg.setResolution(kDotsPerInch);
    svg.setSize(size);
    svg.setViewBox(QRect(QPoint(), size));
    svg.setTitle(qs(kViewTitles[view]));  // Qt 6.4 writes this unescaped, so it holds nothing of the user's.
    svg.setDescription("Made with Warpdial");
    paint(*figure, svg, size, true);
  } else {
    QPdfWriter pdf(&bytes);
    pdf.setResolution(kDotsPerInch);
    pdf.setPageSize(QPageSize(QSizeF(size) / kDotsPerInch, QPageSize::Inch, QString(), QPageSize::ExactMatch));
    pdf.setPageMargins(QMarginsF());
    pdf.setTitle(figure->title());
    pdf.setCreator("Warpdial");
    paint(*figure, pdf, size, true);
  }
  writeFile(path, std::string_view(bytes.data().constData(), bytes.data().size()));
}

}  // namespace warpdial::ui
