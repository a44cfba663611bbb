// Notices along the bottom that wait for an answer without holding up the window.
#pragma once

#include <QWidget>
#include <functional>

namespace warpdial::ui {

class Banners : public QWidget {
 public:
  struct Choice {
    QString name;
    QString text;
    std::function<void()> run;
  };

  Banners();

  /// Shows a notice, replacing any of the same name. The notice's label gets `name` as its object name.
  void post(const QString& name, const QString& text, const std::vector<Choice>& choices);
  void withdraw(const QString& name);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::map<QString, QWidget*> rows_;
};

}  // namespace warpdial::ui
