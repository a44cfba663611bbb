#include "ui/start/start_page.h"

namespace warpdial::ui {

StartPage::StartPage(Models&, Preferences&) {}

}  // namespace warpdial::ui
