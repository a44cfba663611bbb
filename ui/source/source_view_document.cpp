// Keeps the editor's text and the user's document the same.
#include "ui/source/source_view.h"

namespace warpdial::ui {

void SourceView::connectDocument() {
  SourceDocument* document = &experiment_->document();
  connect(this, &QsciScintilla::textChanged, this, [this, document] {
    isOutdated_ = true;
    placedLine_ = 0;
    outlines_.forget();
    if (!followsDocument_) document->type(contents());
    QTimer::singleShot(0, this, &SourceView::catchUp);
  });
  connect(document, &SourceDocument::activeChanged, this, &SourceView::swapDocuments);
  const auto showKind = [this, document] {
    const bool isOwn = document->isActive();
    setReadOnly(!isOwn);
    setPython(isOwn ? document->isScript() : experiment_->manifest().program.language == Language::Python);
  };
  connect(document, &SourceDocument::activeChanged, this, showKind);
  connect(document, &SourceDocument::stateChanged, this, showKind);
  connect(&experiment_->settings(), &SettingsModel::kernelsChanged, this, showKind);
  showKind();
  connect(document, &SourceDocument::edited, this, &SourceView::catchUp, Qt::QueuedConnection);
  connect(experiment_, &ExperimentModel::statusChanged, this, [this] {
    if (isOutdated_) QTimer::singleShot(0, this, &SourceView::catchUp);
  });
  connect(document, &SourceDocument::loaded, this, &SourceView::startText);
  connect(document, &SourceDocument::textReplaced, this, [this, document] {
    const std::string& text = document->request().value().program.source;
    const QScopedValueRollback following(followsDocument_, true);
    if (text != contents()) change(text);
  });
}

/// No result follows an edit of a script, nor one that is refused or that changes nothing.
void SourceView::catchUp() {
  if (isOutdated_ && (experiment_->isCurrent() || experiment_->document().isScript())) gather();
}

void SourceView::forgetText() {
  undecorate();
  outlines_.forget();
  result_ = nullptr;
  isTraced_ = isOutdated_ = false;
  entries_.clear();
  badges_.clear();
  noteLengths_.clear();
  chosenCard_.reset();
  selectedLine_ = placedLine_ = interestingLine_ = 0;
  needsFrame_ = true;
  setRungChange({});
}

void SourceView::startText(const std::string& text) {
  forgetText();
  load(text);
}

void SourceView::swapDocuments() {
  lastRung_ = {};
  fitRows(0);
  forgetText();
  const QSignalBlocker quiet(this);
  QsciLexer* own = lexer();
  setDocument(std::exchange(hidden_, document()));
  useLexer(own);
  setScrollWidth(1);
}

}  // namespace warpdial::ui
