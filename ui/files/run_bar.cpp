#include "ui/files/run_bar.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QWidgetAction>

#include "ui/model/qt_text.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

RunBar::RunBar(ProgramModel& program, QWidget* parent)
    : QWidget(parent),
      program_(&program),
      run_(makeButton("Run", "run", ButtonKind::Primary)),
      arguments_(new QLineEdit),
      inputButton_(makeButton("Input", "input-button", ButtonKind::Quiet)),
      input_(new QPlainTextEdit) {
  setObjectName("run-bar");
  arguments_->setObjectName("arguments");
  arguments_->setAccessibleName("The program's arguments");
  arguments_->setPlaceholderText("Arguments");
  arguments_->setTextMargins(4, 0, 4, 0);
  arguments_->setToolTip("The program's arguments. Put double quotes round one that has spaces");
  input_->setObjectName("input");
  input_->setAccessibleName("Standard input");
  input_->setPlaceholderText("What the program reads from standard input");
  input_->setMinimumSize(340, 150);

  auto* popup = new QMenu(this);
  auto* field = new QWidgetAction(popup);
  field->setDefaultWidget(input_);
  popup->addAction(field);
  inputButton_->setToolTip("What the program reads from standard input");
  inputButton_->setMenu(popup);
  connect(popup, &QMenu::aboutToShow, input_, qOverload<>(&QWidget::setFocus), Qt::QueuedConnection);

  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(kPadding, kGap - 2, kGap, 0);
  layout->setSpacing(kGap);
  layout->addWidget(run_);
  layout->addWidget(arguments_, 1);
  layout->addWidget(inputButton_);

  connect(run_, &QPushButton::clicked, this, [this] {
    if (program_->isRunning()) {
      program_->stop();
    } else {
      program_->start();
    }
  });
  connect(arguments_, &QLineEdit::textChanged, this,
          [this](const QString& text) { program_->setArguments(text.toStdString()); });
  connect(arguments_, &QLineEdit::returnPressed, &program, &ProgramModel::start);
  connect(input_, &QPlainTextEdit::textChanged, this,
          [this] { program_->setInput(input_->toPlainText().toStdString()); });
  connect(&program, &ProgramModel::changed, this, &RunBar::showState);
  showState();
}

void RunBar::showState() {
  setVisible(program_->canRun() || (program_->isRunning() && program_->hasRunPage()));
  if (program_->isRunning()) {
    run_->setText("Stop");
    run_->setToolTip("Stop the program, and keep its launches so far (Esc)");
  } else {
    run_->setText("Run");
    run_->setToolTip("Run the whole program as it stands in the editor, and check every launch (F9)");
  }
  const std::array quiet{QSignalBlocker(arguments_), QSignalBlocker(input_)};
  if (const QString text = qs(program_->arguments()); text != arguments_->text()) arguments_->setText(text);
  const std::string& input = program_->input();
  if (qs(input) != input_->toPlainText()) input_->setPlainText(qs(input));
  QString label = "Input";
  if (!input.empty()) label = qformat("Input: {}", counted(linesOf(input).size(), "line"));
  inputButton_->setText(label);
}

}  // namespace warpdial::ui
