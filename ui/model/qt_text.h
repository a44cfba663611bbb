// The engine's UTF-8 text, as Qt wants it.
#pragma once

#include <fmt/core.h>

#include <QString>
#include <QTextDocument>
#include <string_view>

namespace warpdial::ui {

inline QString qs(std::string_view text) { return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size())); }

/// The engine's messages start in lower case, to follow "warpdial: ".
inline QString sentence(std::string_view message) {
  QString text = qs(message);
  const bool startsWithName = text.section(' ', 0, 0).contains('.') || text.section(' ', 0, 0).contains('[');
  if (!text.isEmpty() && !startsWithName) text[0] = text[0].toUpper();
  return text;
}

/// Escapes the text for a tooltip. Qt would otherwise render text that looks like HTML as HTML.
inline QString plainTip(const QString& text) {
  if (text.isEmpty()) return text;
  if (text.contains('\n')) return Qt::convertFromPlainText(text, Qt::WhiteSpacePre);
  return Qt::convertFromPlainText(text, Qt::WhiteSpaceNormal);
}

/// Escapes the text for a button or a menu, where an ampersand marks a shortcut.
inline QString plainLabel(QString text) { return text.replace('&', "&&"); }

template <typename... Args>
QString qformat(fmt::format_string<Args...> format, Args&&... args) {
  return qs(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace warpdial::ui
