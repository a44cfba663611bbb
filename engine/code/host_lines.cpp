#include "engine/code/host_lines.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/code/elf_file.h"
#include "engine/code/source_paths.h"
#include "engine/platform/process.h"

namespace warpdial {
namespace {

struct HostLine {
  std::string function{};
  std::string file{};
  int line = 0;
};

/// For each return address in one file: the inlined calls that lead to it, the innermost first.
using LinesByOffset = std::map<uint64_t, std::vector<HostLine>>;

/// `place` is "/home/ada/main.cu:12", perhaps with " (discriminator 3)".
HostLine readLine(std::string_view function, std::string_view place) {
  place = place.substr(0, place.rfind(" (discriminator "));
  const size_t colon = place.rfind(':');
  return {.function = std::string(function),
          .file = std::string(place.substr(0, colon)),
          .line = static_cast<int>(parseInteger(place.substr(colon + 1)).value_or(0))};
}

void lookUp(const std::string& addr2line, const std::string& object, LinesByOffset& lines) {
  constexpr Seconds kLookUpLimit{30};
  const ElfFile file(object);
  if (!file.has(".debug_line")) return;
  std::vector<std::string> command{addr2line, "--addresses", "--functions", "--inlines", "--exe=" + object};
  std::map<uint64_t, std::vector<HostLine>*> byAddress;
  for (auto& [offset, found] : lines) {
    // A return address may be on the line after the call's.
    const uint64_t address = file.addressOf(offset) - 1;
    command.push_back(fmt::format("{:#x}", address));
    byAddress[address] = &found;
  }
  const ToolRun run = runTool(command, kLookUpLimit);
  const auto output = split(run.messages, '\n');
  std::vector<HostLine>* current = nullptr;
  for (size_t at = 0; at + 1 < output.size(); ++at) {
    if (output[at].starts_with("0x")) {
      current = byAddress[parseInteger(output[at]).value_or(0)];
    } else if (current != nullptr && !output[at].starts_with(addr2line)) {
      current->push_back(readLine(output[at], output[at + 1]));
      ++at;
    }
  }
}

bool mayHoldUsersCode(const std::string& object) {
  return object.find("/libwarpdial-") == std::string::npos && !isSystemPath(object);
}

/// A launch goes through a host function with the kernel's name and line, and then through nvcc's stubs.
const HostLine* usersLine(const CallSite& site, const std::map<std::string, LinesByOffset>& objects) {
  bool followsStub = false;
  for (const StackFrame& frame : site.frames) {
    for (const HostLine& line : objects.at(frame.object).at(frame.offset)) {
      const bool isStub = line.function.find("__device_stub_") != std::string::npos;
      if (std::exchange(followsStub, isStub) || isStub || line.line == 0 || line.file.ends_with(".stub.c")) continue;
      if (line.file.starts_with('/') && !isSystemPath(line.file)) return &line;
    }
  }
  return nullptr;
}

}  // namespace

void findHostLines(std::span<CallSite> sites) {
  std::map<std::string, LinesByOffset> objects;
  for (const CallSite& site : sites) {
    if (site.line != 0) continue;
    for (const StackFrame& frame : site.frames) objects[frame.object].try_emplace(frame.offset);
  }
  const auto addr2line = findOnPath("addr2line");
  if (!addr2line) return;
  for (auto& [object, lines] : objects) {
    if (mayHoldUsersCode(object)) lookUp(addr2line->string(), object, lines);
  }
  for (CallSite& site : sites) {
    if (site.line != 0) continue;
    if (const HostLine* line = usersLine(site, objects)) {
      site.file = pathAsTyped(line->file);
      site.line = line->line;
    }
  }
}

}  // namespace warpdial
