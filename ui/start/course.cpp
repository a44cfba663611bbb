#include "ui/start/course.h"

namespace warpdial::ui {
namespace {

struct ChapterRow {
  std::string_view title;
  std::string_view kernels;
};

constexpr std::array kChapters{
    ChapterRow{.title = "Threads, warps and blocks", .kernels = "daxpy, divergence, waves"},
    ChapterRow{.title = "Global memory", .kernels = "copy, scatter, cache, latency"},
    ChapterRow{.title = "Shared memory", .kernels = "banks, transpose, stencil, reduction"},
    ChapterRow{.title = "The other memories, and atomics", .kernels = "lookup, rotate, spill, histogram"},
    ChapterRow{.title = "The whole machine", .kernels = "intensity, matmul, transfer, streams"},
};

}  // namespace

std::vector<Chapter> chaptersOf(const Catalogue& catalogue) {
  Catalogue others = catalogue;
  std::erase_if(others, [](const auto& kernel) { return kernel->isUsersCode(); });
  std::vector<Chapter> chapters;
  for (const ChapterRow& row : kChapters) {
    Chapter chapter{.title = std::string(row.title)};
    for (const std::string_view id : split(row.kernels, ',')) {
      const auto kernel = findKernel(others, id);
      if (!kernel) continue;
      chapter.kernels.push_back(kernel);
      std::erase(others, kernel);
    }
    if (!chapter.kernels.empty()) chapters.push_back(std::move(chapter));
  }
  if (!others.empty()) chapters.push_back({.title = "More kernels", .kernels = std::move(others)});
  return chapters;
}

}  // namespace warpdial::ui
