// `doctor`.
#include <iostream>

#include "app/commands.h"
#include "app/json_output.h"
#include "app/session.h"
#include "engine/base/table.h"

#include "engine/platform/system.h"
#include "engine/setup/doctor.h"
#include "engine/setup/wheels.h"

namespace warpdial::app {
namespace {

Json diagnosisJson(const Diagnosis& diagnosis) {
  Json json = newDocument();
  for (const Diagnosis::Part& part : diagnosis.parts)
    json["parts"].push_back(
        {{"name", part.name}, {"found", part.found}, {"detail", part.detail}, {"remedy", part.remedy}});
  json["nvrtc"] = nullptr;
  if (hasNvrtc()) {
    json["nvrtc"] = {{"version", nvrtcInfo().version()},
                     {"path", nvrtcInfo().install.library.string()},
                     {"from", nvrtcInfo().install.origin}};
  }
  json["installs"] = Json::array();
  for (const NvrtcInstall& install : diagnosis.installs)
    json["installs"].push_back(
        {{"path", install.library.string()}, {"from", install.origin}, {"has_headers", !install.includes.empty()}});
  json["install_command"] = nullptr;
  if (diagnosis.wheelsWouldHelp) json["install_command"] = "warpdial doctor --install";
  return json;
}

void printDiagnosis(const Diagnosis& diagnosis) {
  Table table;
  for (const Diagnosis::Part& part : diagnosis.parts) {
    table.push_back({part.name, part.found ? "found" : "missing", part.detail});
    if (!part.remedy.empty()) table.push_back({"", "", part.remedy});
  }
  for (const NvrtcInstall& install : diagnosis.installs) {
    if (!hasNvrtc() || install.library != nvrtcInfo().install.library)
      table.push_back(
          {"another NVRTC", "not used", fmt::format("from {}: {}", install.origin, install.library.string())});
  }
  fmt::print("{}", alignColumns(table));
}

void install(int major) {
  fmt::print(stderr, "warpdial: fetching {}\n", describeWheels(major));
  fmt::print(stderr, "warpdial: installed them in {}\n", installWheels(major).string());
  if (environmentVariable("WARPDIAL_NVRTC"))
    fmt::print(stderr, "warpdial: they will be used once WARPDIAL_NVRTC is unset\n");
}

}  // namespace

int doctorCommand(const Options& options) {
  // Install before NVRTC is loaded, so that the report describes the new NVRTC.
  if (options.install) {
    int major = *options.install;
    if (major == 0) major = suitedWheelMajor(deviceRequest(options));
    install(major);
  }
  const Diagnosis diagnosis = diagnose(deviceRequest(options));
  if (options.json) {
    print(diagnosisJson(diagnosis));
    return kDone;
  }
  printDiagnosis(diagnosis);
  if (!diagnosis.wheelsWouldHelp || options.install) return kDone;
  fmt::print("\n'warpdial doctor --install' fetches {}. It needs no root.\n", describeWheels(diagnosis.wheelMajor));
  if (!isInteractive()) return kDone;
  fmt::print("Do that now? [y/N] ");
  std::fflush(stdout);
  if (std::string answer; std::getline(std::cin, answer) && (answer.starts_with('y') || answer.starts_with('Y')))
    install(diagnosis.wheelMajor);
  return kDone;
}

}  // namespace warpdial::app
