// Runs the real program, with no display and no GPU.
#pragma once

#include <QCoreApplication>
#include <QProcess>

#include "engine/experiment/json.h"
#include "tests/support/support.h"

namespace warpdial::testing {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  Json json() const { return Json::parse(out); }
};

inline Outcome runProgram(const QString& program, const Strings& arguments, const std::string& folder = {}) {
  QProcess process;
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) environment.remove(name);
  environment.insert("CUDA_VISIBLE_DEVICES", "-1");
  process.setProcessEnvironment(environment);
  process.setWorkingDirectory(QString::fromStdString(folder));
  QStringList list;
  for (const std::string& argument : arguments) list << QString::fromStdString(argument);
  process.start(program, list);
  process.waitForFinished(120'000);
  return {.status = process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
          .out = process.readAllStandardOutput().toStdString(),
          .err = process.readAllStandardError().toStdString()};
}

inline Outcome warpdial(const Strings& arguments) {
  return runProgram(QCoreApplication::applicationDirPath() + "/warpdial", arguments);
}

/// `prefix` is a command that starts it, such as `env` with its settings.
inline Outcome warpdialUnder(Strings prefix, const Strings& arguments, const std::string& folder = {}) {
  prefix.push_back(QCoreApplication::applicationDirPath().toStdString() + "/warpdial");
  prefix.insert(prefix.end(), arguments.begin(), arguments.end());
  return runProgram("env", prefix, folder);
}

/// For --runner: a GPU that the tracer stands in for.
inline std::string standInRunner() {
  return "'" + QCoreApplication::applicationDirPath().toStdString() + "/warpdial-stand-in-runner'";
}

}  // namespace warpdial::testing
