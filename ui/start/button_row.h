// A row of buttons that goes on in further rows where it is too narrow, so that no text is cut.
#pragma once

#include "ui/shell/widgets.h"

namespace warpdial::ui {

class ButtonRow : public QWidget {
  Q_OBJECT

 public:
  /// The buttons are named `name`-0, `name`-1 and so on. They are made now, to keep their place in the order of Tab.
  ButtonRow(const QString& name, size_t most);

  /// Plain texts. The one at `marked`, if there is one, looks pressed.
  void setTexts(const QStringList& texts, int marked);
  /// Places the buttons, and takes the height that they need.
  void fitInto(int width);

 Q_SIGNALS:
  void pressed(int index);

 private:
  std::vector<QPushButton*> buttons_;
};

}  // namespace warpdial::ui
