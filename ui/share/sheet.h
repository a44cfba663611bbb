// The page of an export: one figure, or two under a headline where a pin splits the view, with their code and a footer.
#pragma once

#include "ui/plot/figure.h"
#include "ui/share/code_excerpt.h"
#include "ui/share/export.h"

namespace warpdial::ui {

class Sheet {
 public:
  /// Builds the view again, at the export's own size and in its own theme.
  Sheet(View view, const Scene& scene, const ExportOptions& options);

  /// In layout pixels. It differs from the options' size only where they allow trimming.
  QSize size() const;
  QString title() const;
  const Theme& theme() const { return *theme_; }
  /// That of the present run.
  const Figure& figure() const { return *panes_.back().figure; }
  bool hasPicture() const;

  /// `scale` is the device's pixels to a layout pixel.
  void paint(QPaintDevice& device, bool isVector, double scale = 1) const;

 private:
  struct Pane {
    Scene scene;
    std::optional<CodeExcerpt> code{};
    std::unique_ptr<Figure> figure{};
    QRect figureArea{};
    QRect codeArea{};
  };

  bool isSplit() const { return panes_.size() > 1; }
  void setScale(const ExportOptions& options);
  void setHeadline(const Scene& scene);
  void setFooter();
  void layOut(int paneHeight);
  void place(Pane& pane, QRect area) const;
  int headlineHeight() const;
  int footerHeight() const;
  void paintTexts(QCPPainter& painter) const;

  const Theme* theme_;
  std::vector<Pane> panes_;
  bool isStacked_ = false;  ///< Before is above after, and not beside it.
  bool hasCodeAtSide_ = false;
  double scale_ = 1;  ///< Layout pixels to a pixel of the page.
  QSize page_;
  std::optional<QSize> exactSize_;  ///< Absent where the height follows the picture.
  int width_ = 0;                   ///< In layout pixels.
  QString headline_;
  QString figures_;  ///< What the headline rests on.
  bool isBadNews_ = false;
  QStringList footer_;  ///< Empty where the one figure has a footer of its own.
  mutable Lettering lettering_;
};

}  // namespace warpdial::ui
