// What most tests need: a kernel from source text or from the catalogue, and ways to run it.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/propose/open_file.h"

namespace warpdial::testing {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::Gt;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using Strings = std::vector<std::string>;

Compiler& sharedCompiler();

struct FileLaunch {
  Strings arguments{};
  Dim3 block{32};
  Dim3 grid{};
  std::string kernel{};
  uint64_t sharedBytes = 0;
};

/// The source's first line is line 1.
Plan planSource(const std::string& source, const FileLaunch& launch, const Profile& profile = defaultProfile());

std::string dataPath(std::string_view name);
/// `source` is a file's text, or its path. `given` are as for --arg, and may name block, grid and smem too.
FileRequest requestOf(const std::string& source, const std::string& kernel = {}, const Strings& given = {});
Plan planFile(const FileRequest& request, const Strings& assignments = {}, const Profile& profile = defaultProfile());

/// All that the kernel of tests/data/variables.cu takes.
inline Strings variablesLaunch() {
  return {"block=32",
          "grid=1",
          "source=f32[32]:iota",
          "box.scale=2",
          "box.data=f32[1]:3",
          "sink=f32[32]",
          "keys=i32[32]:iota",
          "table=texture(keys)",
          "pixels=f32[64]:iota",
          "image=texture(pixels, 32, 0)"};
}

std::shared_ptr<const Manifest> kernelNamed(std::string_view id);

/// `assignments` are as for --set, and may name block.x or grid.y too.
Settings settingsOf(const Manifest& manifest, const Strings& assignments);
Plan planKernel(std::string_view id, const Strings& assignments, const Profile& profile = defaultProfile());

/// The ids of the built-in kernels, for a test of each.
Strings kernelIds();

/// From tests/data/kernels: settings that reach each rung, with data that no block size divides.
std::vector<Strings> variantsOf(std::string_view id);
std::vector<std::pair<std::string, Strings>> kernelVariants();

/// A catalogue kernel with one piece of text replaced, in each source that has it.
std::shared_ptr<const Manifest> edited(std::string_view id, std::string_view from, std::string_view to);

TraceReport traceAll(const Plan& plan);

/// Every buffer after all the steps have been traced whole. A fault fails the test.
std::vector<std::vector<std::byte>> tracedBuffers(Job job);

template <typename Element>
std::vector<Element> elementsOf(const std::vector<std::byte>& bytes) {
  std::vector<Element> elements(bytes.size() / sizeof(Element));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(elements)).begin());
  return elements;
}

template <typename Element>
std::vector<Element> tracedOutput(const Plan& plan, std::string_view name = "out") {
  return elementsOf<Element>(tracedBuffers(plan.job())[plan.experiment.bufferIndex(name)]);
}

/// The sum of the rows of that space and operation.
AccessSummary totalOf(const TraceReport& report, Space space, Operation operation);

/// The message of the Error that `action` throws, or "no error".
std::string errorOf(const std::function<void()>& action);

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string operator/(std::string_view name) const { return (path_ / name).string(); }
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

}  // namespace warpdial::testing
