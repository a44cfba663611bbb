#include "engine/exercise/grading.h"

#include <atomic>
#include <future>

#include "engine/base/encoding.h"
#include "engine/exercise/marking_scheme.h"
#include "engine/platform/files.h"

namespace warpdial {
namespace {

/// Each has a compiler that may take gigabytes.
constexpr unsigned kMostGradingThreads = 8;

std::string readSubmission(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (std::ranges::count(split(".ptx .cubin .fatbin .warpdial .py .ipynb .zip", ' '), extension) > 0)
    throw AnswerFault(fmt::format("It is a {} file. An answer is CUDA C++ source, as in a .cu file.", extension));
  std::error_code error;
  // Reading a pipe could wait for ever.
  const bool isFile = std::filesystem::is_regular_file(path, error);
  if (error) throw AnswerFault(fmt::format("It cannot be read: {}.", error.message()));
  if (!isFile) throw AnswerFault("It cannot be read: it is not a plain file.");
  std::string text;
  try {
    text = decodeText(readFile(path, kMostAnswerBytes));
  } catch (const Error& problem) {
    throw AnswerFault(fmt::format("It cannot be read: {}.", problem.what()));
  }
  if (text.find('\0') != std::string::npos) throw AnswerFault("It is not a text file.");
  return text;
}

Judgement gradeFile(const MarkingScheme& scheme, const std::string& path, const KernelCompiler& compile) {
  try {
    return scheme.mark(readSubmission(path), compile);
  } catch (const AnswerFault& fault) {
    return scheme.refuse(fault);
  } catch (const std::exception& error) {
    return scheme.refuse(AnswerFault(fmt::format("It cannot be checked: {}.", error.what())));
  }
}

}  // namespace

std::vector<Judgement> gradeFiles(const Exercise& exercise, const std::vector<std::string>& paths,
                                  CompileLimits limits) {
  LimitedCompiler first;
  const MarkingScheme scheme(exercise, std::bind_front(&LimitedCompiler::compile, &first));
  std::vector<Judgement> judgements(paths.size());
  std::atomic<size_t> next = 0;
  const auto gradeSome = [&] {
    LimitedCompiler compiler(limits);
    for (size_t i = next++; i < paths.size(); i = next++)
      judgements[i] = gradeFile(scheme, paths[i], std::bind_front(&LimitedCompiler::compile, &compiler));
  };
  std::vector<std::future<void>> workers(std::clamp(std::thread::hardware_concurrency(), 1U, kMostGradingThreads));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, gradeSome);
  for (std::future<void>& worker : workers) worker.get();
  return judgements;
}

}  // namespace warpdial
