#include "ui/source/code_view.h"

#include <Qsci/qscicommandset.h>
#include <Qsci/qscilexercpp.h>
#include <Qsci/qscilexerpython.h>

#include "ui/model/qt_text.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {
namespace {

constexpr int kHighlight = 1;

class CudaLexer : public QsciLexerCPP {
 public:
  using QsciLexerCPP::QsciLexerCPP;

  const char* keywords(int set) const override {
    if (set == 1)
      return "auto bool break case char class const constexpr continue default do double else enum extern false float "
             "for if inline int long namespace "
             "nullptr return short signed size_t sizeof static struct switch template true typedef typename union "
             "unsigned using void volatile while";
    if (set == 2)
      return "__global__ __device__ __host__ __shared__ __constant__ __restrict__ __forceinline__ __launch_bounds__ "
             "__syncthreads __syncwarp "
             "threadIdx blockIdx blockDim gridDim warpSize dim3";
    return nullptr;
  }
};

bool isPythonLexer(const QsciLexer& lexer) { return qobject_cast<const QsciLexerPython*>(&lexer) != nullptr; }

std::map<int, QColor> coloursOf(const QsciLexer& lexer, const Theme& theme) {
  if (isPythonLexer(lexer))
    return {{QsciLexerPython::Keyword, theme.accent},
            {QsciLexerPython::Decorator, theme.purple},
            {QsciLexerPython::Comment, theme.muted},
            {QsciLexerPython::CommentBlock, theme.muted},
            {QsciLexerPython::TripleDoubleQuotedString, theme.muted},
            {QsciLexerPython::DoubleQuotedString, theme.bad},
            {QsciLexerPython::SingleQuotedString, theme.bad}};
  return {{CudaLexer::Keyword, theme.accent},       {CudaLexer::KeywordSet2, theme.purple},
          {CudaLexer::PreProcessor, theme.purple},  {CudaLexer::Comment, theme.muted},
          {CudaLexer::CommentLine, theme.muted},    {CudaLexer::CommentDoc, theme.muted},
          {CudaLexer::CommentLineDoc, theme.muted}, {CudaLexer::DoubleQuotedString, theme.bad}};
}

}  // namespace

CodeView::CodeView(const QString& name) {
  setLexer(new CudaLexer(this));
  setFrameShape(NoFrame);
  setObjectName(name);
  setAccessibleName(name);
  setReadOnly(true);
  setWrapMode(WrapWord);
  setWrapIndentMode(WrapIndentIndented);
  setAutoIndent(true);

  setMarginLineNumbers(0, true);
  setMarginWidth(1, 0);
  setMarginMarkerMask(1, 0);
  markerDefine(Background, kHighlight);
  connect(this, &QsciScintilla::linesChanged, this, [this] { fitNumbers(); });

  standardCommands()->find(QsciCommand::Redo)->setAlternateKey((Qt::CTRL | Qt::SHIFT | Qt::Key_Z).toCombined());
  applyStyle();
}

void CodeView::fitNumbers() { setMarginWidth(0, QString::number(10 * std::max(lines(), 10))); }

void CodeView::applyStyle() {
  const Theme& theme = themeOf(*this);
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPointSizeF(0.92 * QApplication::font().pointSizeF());
  QsciLexer* own = lexer();
  own->setDefaultFont(font);
  own->setDefaultPaper(theme.paper);
  own->setDefaultColor(theme.ink);
  own->setFont(font);
  own->setPaper(theme.paper);
  own->setColor(theme.ink);
  for (const auto& [style, colour] : coloursOf(*own, theme)) own->setColor(colour, style);
  useLexer(own);
  setCaretForegroundColor(theme.ink);
  setSelectionBackgroundColor(palette().color(QPalette::Active, QPalette::Highlight));
  setSelectionForegroundColor(palette().color(QPalette::Active, QPalette::HighlightedText));
  setMarkerBackgroundColor(theme.accentPaper, kHighlight);
  fitNumbers();
}

void CodeView::changeEvent(QEvent* event) {
  QsciScintilla::changeEvent(event);
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) restyle();
}

void CodeView::useLexer(QsciLexer* lexer) {
  setLexer(lexer);
  // Scintilla does not see the command line's macros, so it would grey out the wrong branches.
  SendScintilla(SCI_SETPROPERTY, "lexer.cpp.track.preprocessor", "0");
  setUtf8(true);
  setEolMode(EolUnix);
  setTabWidth(4);
  setIndentationsUseTabs(false);
  setMarginsFont(lexer->defaultFont());
  setMarginsBackgroundColor(themeOf(*this).empty);
  setMarginsForegroundColor(themeOf(*this).muted);
}

void CodeView::setPython(bool isPython) {
  const QsciLexer* old = lexer();
  if (isPython == isPythonLexer(*old)) return;
  if (isPython) {
    setLexer(new QsciLexerPython(this));
  } else {
    setLexer(new CudaLexer(this));
  }
  delete old;
  restyle();
}

void CodeView::highlight(const std::vector<int>& wanted) {
  markerDeleteAll(kHighlight);
  for (const int line : wanted) markerAdd(line - 1, kHighlight);
}

void CodeView::bringIntoSight(int line) {
  SendScintilla(SCI_SETVISIBLEPOLICY, VISIBLE_SLOP | VISIBLE_STRICT, 4);
  SendScintilla(SCI_ENSUREVISIBLEENFORCEPOLICY, std::max(line - 1, 0));
}

void CodeView::load(const std::string& code) {
  const QSignalBlocker quiet(this);
  setText(qs(code));
  SendScintilla(SCI_EMPTYUNDOBUFFER);
  fitNumbers();
}

}  // namespace warpdial::ui
