#include "ui/start/last_place.h"

#include <QFileInfo>

#include "engine/base/error.h"
#include "engine/experiment/course_link.h"
#include "engine/propose/open_file.h"
#include "engine/saved/file_format.h"
#include "ui/model/practice_model.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

constexpr int kPlaceRestMilliseconds = 2000;

QStringList listOfTexts(const auto& texts) {
  QStringList list;
  for (const std::string& text : texts) list << qs(text);
  return list;
}

std::vector<std::string> textsOfList(const QVariant& list) {
  std::vector<std::string> texts;
  std::ranges::transform(list.toStringList(), std::back_inserter(texts), &QString::toStdString);
  return texts;
}

QString pathToKeep(const std::string& path) { return QFileInfo(QFile::decodeName(path.c_str())).absoluteFilePath(); }

/// "KNOB=VALUE" for each control that is not automatic.
QStringList assignmentsOf(const SettingsModel& settings) {
  QStringList assignments;
  for (const Axis& axis : axesOf(*settings.manifest())) {
    const bool isUntouched = axis.kind == Axis::Kind::Knob && !settings.values().knobs.contains(axis.knob.id);
    const auto value = settings.valueOf(axis);
    if (value && !isUntouched && !settings.isAutomatic(axis))
      assignments << qformat("{}={}", axis.knob.id, axis.knob.format(*value));
  }
  return assignments;
}

/// What the user has said of a file's launch, on the command line or on the Launch page.
QVariantMap launchToKeep(const FileRequest& request) {
  QStringList arguments;
  for (const ArgumentSpec& argument : request.arguments) {
    if (!argument.text.empty()) arguments << qformat("{}={}", argument.name, argument.text);
  }
  Program program = request.program;
  for (std::string& folder : program.includeDirectories) folder = pathToKeep(folder).toStdString();
  QVariantMap launch{{"kernel", qs(program.kernel)},
                     {"options", listOfTexts(compilerOptionsOf(program, true))},
                     {"arguments", arguments}};
  if (request.block) launch["block"] = listOfTexts(*request.block).join(',');
  if (request.grid) launch["grid"] = listOfTexts(*request.grid).join(',');
  if (request.cluster) launch["cluster"] = listOfTexts(*request.cluster).join(',');
  if (request.sharedBytes) launch["smem"] = qs(*request.sharedBytes);
  if (request.usefulBytes) launch["bytes"] = qs(*request.usefulBytes);
  return launch;
}

FileRequest withKeptLaunch(FileRequest request, const QVariantMap& launch) {
  const auto textAt = [&](const char* key) { return launch.value(key).toString().toStdString(); };
  // The kernel may have been renamed since. A template's name is followed by its arguments.
  const std::string kernel = textAt("kernel");
  const std::string name = kernel.substr(0, kernel.find('<'));
  const bool isGone = request.program.source.find(name.substr(name.rfind(':') + 1)) == std::string::npos;
  setCompilerOptions(request.program, textsOfList(launch.value("options")), true);
  if (isGone) return request;
  request.program.kernel = kernel;
  for (const std::string& assignment : textsOfList(launch.value("arguments"))) {
    const auto [argument, value] = splitAssignment(assignment, "an argument");
    request.set(parseArgument(argument, value));
  }
  if (launch.contains("block")) request.block = parseExtents(textAt("block"), "the block");
  if (launch.contains("grid")) request.grid = parseExtents(textAt("grid"), "the grid");
  if (launch.contains("cluster")) request.cluster = parseExtents(textAt("cluster"), "the cluster");
  if (launch.contains("smem")) request.sharedBytes = textAt("smem");
  if (launch.contains("bytes")) request.usefulBytes = textAt("bytes");
  return request;
}

QVariantMap linkToKeep(const CourseLink& link) {
  QStringList knobs;
  for (const auto& [id, value] : link.settings.knobs) knobs << qformat("{}={}", id, value);
  for (unsigned axis = 0; axis < 3; ++axis) {
    knobs << qformat("block.{}={}", kAxisNames[axis], link.settings.block[axis]);
    if (link.settings.grid) knobs << qformat("grid.{}={}", kAxisNames[axis], link.settings.grid.value()[axis]);
  }
  return {{"kernel", qs(link.kernel->id)}, {"knobs", knobs}};
}

/// Null where the file was no copy, or its original has gone.
std::shared_ptr<const CourseLink> keptLink(const QVariantMap& kept, const Catalogue& catalogue) {
  CourseLink link{.kernel = findKernel(catalogue, kept.value("kernel").toString().toStdString())};
  if (!link.kernel) return nullptr;
  link.settings = initialSettings(*link.kernel);
  for (const std::string& assignment : textsOfList(kept.value("knobs")))
    setKnob(*link.kernel, assignment, link.settings);
  return std::make_shared<const CourseLink>(std::move(link));
}

}  // namespace

LastPlace::LastPlace(Models& models, Preferences& preferences, LessonCard& lesson, StartPage& startPage)
    : models_(&models), preferences_(&preferences), lesson_(&lesson), startPage_(&startPage) {
  rest_.setSingleShot(true);
  rest_.setInterval(kPlaceRestMilliseconds);
  connect(&rest_, &QTimer::timeout, this, &LastPlace::remember);
  const auto wait = qOverload<>(&QTimer::start);
  connect(&models.experiment.results(), &ResultModel::resultChanged, &rest_, wait);
  connect(&models.debug, &DebugModel::modeChanged, &rest_, wait);
  connect(&lesson, &LessonCard::axesWanted, &rest_, wait);
  connect(&startPage, &StartPage::dismissed, &rest_, wait);
}

void LastPlace::remember() {
  rest_.stop();
  preferences_->set(Preference::LastPlace, capture());
}

/// Empty for the start page, and for what has no file to be opened from.
QVariantMap LastPlace::capture() const {
  if (startPage_->isVisibleTo(startPage_->window())) return {};
  ExperimentModel& experiment = models_->experiment;
  const SettingsModel& settings = experiment.settings();
  QVariantMap place{{"steps", models_->debug.isOn()},
                    {"lesson-step", static_cast<uint>(lesson_->step())},
                    {"lesson-closed", !lesson_->openAction().isChecked()}};
  const auto& request = experiment.document().request();
  if (const std::string saved = models_->saving.path(); !saved.empty()) {
    place["file"] = pathToKeep(saved);
  } else if (const auto& exercise = models_->practice->exercise()) {
    place["exercise"] = qs(exercise->id);
  } else if (!experiment.manifest().isUsersCode()) {
    place["kernel"] = qs(experiment.manifest().id);
    place["knobs"] = assignmentsOf(settings);
    place["axis"] = qs(settings.axis());
  } else if (request && !request->path.empty()) {
    place["file"] = pathToKeep(request->path);
    // A launch that the program made cannot be had again without running the program.
    if (experiment.recordedLaunch() || experiment.document().isScript()) return place;
    if (request->courseLink && request->courseLink->kernel) place["copy-of"] = linkToKeep(*request->courseLink);
    place["launch"] = launchToKeep(*request);
    place["knobs"] = assignmentsOf(settings);
  } else {
    return {};
  }
  return place;
}

bool LastPlace::restore() {
  const QVariantMap place = preferences_->get(Preference::LastPlace).toMap();
  // If going there brings the program down, the next start must not try again.
  preferences_->set(Preference::LastPlace, QVariantMap());
  try {
    goTo(place);
  } catch (const Error&) {
    startPage_->markAsFirst();
    return false;
  }
  lesson_->showStep(place.value("lesson-step").toUInt());
  lesson_->openAction().setChecked(!place.value("lesson-closed").toBool());
  models_->debug.setOn(place.value("steps").toBool());
  return true;
}

void LastPlace::goTo(const QVariantMap& place) {
  ExperimentModel& experiment = models_->experiment;
  const std::vector<std::string> knobs = textsOfList(place.value("knobs"));
  const std::string path = QFile::encodeName(place.value("file").toString()).toStdString();
  if (isSavedExperiment(path)) {
    models_->saving.open(loadSaved(path), path);
  } else if (place.contains("exercise")) {
    models_->practice->open(place.value("exercise").toString().toStdString());
  } else if (place.contains("launch")) {
    FileRequest request = withKeptLaunch(requestFor(path), place.value("launch").toMap());
    request.courseLink = keptLink(place.value("copy-of").toMap(), experiment.settings().catalogue());
    experiment.openFile(std::move(request), knobs);
  } else if (!path.empty()) {
    experiment.openFile(requestFor(path));
  } else {
    const auto kernel = findKernel(experiment.settings().catalogue(), place.value("kernel").toString().toStdString());
    if (!kernel) fail("the catalogue has no such kernel");
    Settings values = initialSettings(*kernel);
    for (const std::string& assignment : knobs) setKnob(*kernel, assignment, values);
    SettingsModel& settings = experiment.settings();
    settings.restore(kernel, values, place.value("axis").toString().toStdString());
    settings.apply(values, settings.axis());
  }
}

}  // namespace warpdial::ui
