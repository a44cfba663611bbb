#include "ui/views/code_view.h"

#include <Qsci/qscilexercpp.h>

#include "ui/colours.h"
#include "ui/qt_text.h"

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

}  // namespace

CodeView::CodeView(const QString& name) {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPointSizeF(0.92 * QApplication::font().pointSizeF());
  auto* lexer = new CudaLexer(this);
  lexer->setDefaultFont(font);
  lexer->setDefaultPaper(colours::kPaper);
  lexer->setFont(font);
  lexer->setPaper(colours::kPaper);
  lexer->setColor(colours::kInk);
  for (const auto& [style, colour] : {std::pair(CudaLexer::Keyword, colours::kBlue),
                                      {CudaLexer::KeywordSet2, colours::kPurple},
                                      {CudaLexer::PreProcessor, colours::kPurple},
                                      {CudaLexer::Comment, colours::kMuted},
                                      {CudaLexer::CommentLine, colours::kMuted},
                                      {CudaLexer::CommentDoc, colours::kMuted},
                                      {CudaLexer::CommentLineDoc, colours::kMuted},
                                      {CudaLexer::DoubleQuotedString, colours::kRed}}) {
    lexer->setColor(colour, style);
  }
  useLexer(lexer);
  setFrameShape(NoFrame);
  setObjectName(name);
  setAccessibleName(name);
  setReadOnly(true);
  setWrapMode(WrapWord);
  setWrapIndentMode(WrapIndentIndented);
  setAutoIndent(true);
  setCaretForegroundColor(colours::kInk);
  setMarginLineNumbers(0, true);
  setMarginWidth(1, 0);
  setMarginMarkerMask(1, 0);
  markerDefine(Background, kHighlight);
  setMarkerBackgroundColor(colours::kHighlight, kHighlight);
  const auto fitNumbers = [this] { setMarginWidth(0, QString::number(10 * std::max(lines(), 10))); };
  connect(this, &QsciScintilla::linesChanged, this, fitNumbers);
  fitNumbers();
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
  setMarginsBackgroundColor(colours::kEmpty);
  setMarginsForegroundColor(colours::kMuted);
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
  setMarginWidth(0, QString::number(10 * std::max(lines(), 10)));
}

}  // namespace warpdial::ui
