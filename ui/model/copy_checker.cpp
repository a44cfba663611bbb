#include "ui/model/copy_checker.h"

namespace warpdial::ui {

CopyChecker::CopyChecker(ExperimentModel& experiment) : experiment_(&experiment) {}

}  // namespace warpdial::ui
