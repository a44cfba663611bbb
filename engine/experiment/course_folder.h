// Finds the kernels and the exercises in a teacher's folder, and reads the files of one.
#pragma once

#include <filesystem>

#include "engine/experiment/manifest.h"

namespace warpdial {

constexpr std::string_view kExerciseName = "exercise.json";
constexpr std::string_view kCommonHeader = "grid.cuh";

struct CourseFolder {
  std::vector<std::filesystem::path> kernels{};
  std::vector<std::filesystem::path> exercises{};
  std::vector<std::filesystem::path> headers{};  ///< Those beside the kernels' folders, which all of them share.
};

/// The folder may itself be one kernel's or one exercise's. Exercises may also stand in its `exercises`.
CourseFolder listCourseFolder(const std::filesystem::path& folder);

/// The files of one kernel or exercise, with the shared `headers` and `grid.cuh`.
KernelFiles readCourseFolder(const std::filesystem::path& folder, const std::vector<std::filesystem::path>& headers);

}  // namespace warpdial
