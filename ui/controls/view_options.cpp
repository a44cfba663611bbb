#include "ui/controls/view_options.h"

#include <QSlider>

#include "ui/model/qt_text.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {
namespace {

template <typename Choice>
struct ViewOption {
  Choice choice;
  const char* name;
  const char* text;
  const char* help;
};

template <typename Choice>
QWidget* makeSegments(ResultModel& results, Choice Selection::*member, const std::vector<ViewOption<Choice>>& options) {
  auto* segments = new SegmentedControl;
  for (const ViewOption<Choice>& option : options) {
    QPushButton* button = segments->add(option.text, option.name);
    button->setToolTip(option.help);
    const auto show = [&results, member, button, choice = option.choice] {
      if (results.scene().selection.*member == choice) button->setChecked(true);
    };
    show();
    QObject::connect(&results, &ResultModel::sceneChanged, button, show);
    QObject::connect(button, &QPushButton::clicked, &results, [&results, member, choice = option.choice] {
      Selection selection = results.scene().selection;
      selection.*member = choice;
      results.select(selection);
    });
  }
  return segments;
}

QWidget* makeInstructionSlider(ResultModel& results) {
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setObjectName("step");
  slider->setAccessibleName("Instruction");
  slider->setToolTip("The warp's instruction, counted in the PTX");
  QObject::connect(slider, &QSlider::valueChanged, &results, [&results](int step) {
    const Scene& scene = results.scene();
    if (!scene.result) return;
    Selection selection = scene.selection.cleared();  // With no access chosen, the other views follow the instruction.
    selection.warp = scene.focus().warp;
    selection.step = step;
    results.select(selection);
  });
  QObject::connect(&results, &ResultModel::sceneChanged, slider, [&results, slider] {
    const Scene& scene = results.scene();
    slider->setEnabled(scene.result != nullptr);
    if (!scene.result) return;
    const QSignalBlocker quiet(slider);
    slider->setRange(0, std::max(0, static_cast<int>(scene.steps().size()) - 1));
    slider->setValue(static_cast<int>(scene.stepIndex()));
  });
  return slider;
}

}  // namespace

QWidget* makeViewOptions(View view, ResultModel& results) {
  if (view == View("banks")) {
    return makeSegments<BankRows>(
        results, &Selection::bankRows,
        {{.choice = BankRows::Array, .name = "rows:array", .text = "Array", .help = "The array in its own shape"},
         {.choice = BankRows::Lanes, .name = "rows:lanes", .text = "Lanes", .help = "One warp's lanes, by banks"},
         {.choice = BankRows::Warps, .name = "rows:warps", .text = "Warps", .help = "The block's warps, by banks"}});
  }
  if (view == View("data")) {
    return makeSegments<DataColours>(
        results, &Selection::dataColours,
        {{.choice = DataColours::Warp, .name = "colours:warp", .text = "By warp", .help = "The warp that touches it"},
         {.choice = DataColours::Count,
          .name = "colours:count",
          .text = "By count",
          .help = "How often it is touched"}});
  }
  if (view == View("steps")) return makeInstructionSlider(results);
  return nullptr;
}

}  // namespace warpdial::ui
