#include "ui/step/transport_bar.h"

namespace warpdial::ui {

TransportBar::TransportBar(Models&) {}

}  // namespace warpdial::ui
