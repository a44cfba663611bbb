// Keeps a compiler from reading the user's files on behalf of a stranger's source.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

namespace warpdial {

/// Runs `work` on a thread that can open files only under these paths. Where the system cannot enforce that (Linux
/// before 5.13, or without Landlock), it just runs it.
void runReadingOnly(const std::vector<std::filesystem::path>& readable, const std::function<void()>& work);

}  // namespace warpdial
