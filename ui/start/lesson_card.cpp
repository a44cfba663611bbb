#include "ui/start/lesson_card.h"

namespace warpdial::ui {

LessonCard::LessonCard(Models&, Preferences&) {}

}  // namespace warpdial::ui
