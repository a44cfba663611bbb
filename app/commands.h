// The commands. Each returns its exit status, and throws an Error where it cannot serve the request.
#pragma once

#include "app/options.h"

namespace warpdial::app {

int listCommand(const Options& options);
int devicesCommand(const Options& options);
int traceCommand(const Options& options);
int runCommand(const Options& options);
int validateCommand(const Options& options);
int calibrateCommand(const Options& options);
int sweepCommand(const Options& options);
int bestCommand(const Options& options);
int lessonCommand(const Options& options);
int recordCommand(const Options& options);
int plotCommand(const Options& options);
int reportCommand(const Options& options);
int doctorCommand(const Options& options);
int inspectCommand(const Options& options);
int gradeCommand(const Options& options);
int execCommand(const Options& options);
/// The arguments are nvcc's.
int nvccCommand(const std::vector<std::string>& arguments);
int windowCommand(const Options& options);

}  // namespace warpdial::app
