// The control that only one view has, under its picture.
#pragma once

#include <QWidget>

#include "ui/model/result_model.h"
#include "ui/views/view_table.h"

namespace warpdial::ui {

/// Null for a view that has none.
QWidget* makeViewOptions(View view, ResultModel& results);

}  // namespace warpdial::ui
