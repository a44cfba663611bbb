#include "ui/step/threads_card.h"

namespace warpdial::ui {

ThreadsCard::ThreadsCard(Models&) {}

}  // namespace warpdial::ui
