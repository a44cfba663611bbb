// Notices above the plots that wait for an answer without holding up the window.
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

  /// In place of any of the same name. Its label has that name too.
  void post(const QString& name, const QString& text, const std::vector<Choice>& choices);
  void withdraw(const QString& name);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::map<QString, QWidget*> rows_;
};

}  // namespace warpdial::ui
