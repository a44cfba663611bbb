#include "engine/program/runtime/connection.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <filesystem>
#include <mutex>
#include <set>

#include "engine/platform/channel.h"

namespace warpdial::runtime {
namespace {

thread_local bool isExchanging = false;
bool isForkedChild = false;

struct ScriptLine {
  std::string file;
  int line = 0;
};
thread_local ScriptLine* scriptLine = nullptr;

[[noreturn]] void endProgram() {
  std::fflush(nullptr);
  _exit(2);
}

std::string sendAndReceive(const Channel& channel, const protocol::Request& request) {
  std::optional<std::string> reply;
  isExchanging = true;
  if (channel.send(protocol::encode(request))) reply = channel.receive();
  isExchanging = false;
  if (!reply) endProgram();
  return std::move(*reply);
}

struct Connection {
  std::mutex mutex;
  std::unique_ptr<Channel> channel;
  protocol::Welcome welcome;

  Connection() {
    if (const char* path = std::getenv(protocol::kSocketVariable)) channel = Channel::connect(path);
    if (!channel) {
      std::fputs("warpdial: this program cannot reach the simulated GPU. Start it with `warpdial exec`.\n", stderr);
      endProgram();
    }
    welcome = protocol::decode<protocol::Welcome>(sendAndReceive(*channel, protocol::Hello{}));
    pthread_atfork(nullptr, nullptr, [] { isForkedChild = true; });
  }
};

struct KnownSites {
  std::mutex mutex;
  std::map<std::pair<const char*, std::vector<void*>>, uint32_t> byStack;
  std::map<std::tuple<const char*, std::string, int>, uint32_t> byLine;
};

uint32_t siteInScript(KnownSites& known, const char* function) {
  const auto [entry, isNew] = known.byLine.try_emplace({function, scriptLine->file, scriptLine->line});
  if (isNew) {
    const CallSite site{.function = function, .file = scriptLine->file, .line = scriptLine->line};
    entry->second = ask(protocol::AddSite{.site = site});
  }
  return entry->second;
}

}  // namespace

std::string exchange(const protocol::Request& request) {
  auto& connection = lasting<Connection>();
  const std::scoped_lock lock(connection.mutex);
  return sendAndReceive(*connection.channel, request);
}

const protocol::Welcome& welcome() { return lasting<Connection>().welcome; }

bool canAsk() { return !isExchanging && !isForkedChild; }

StackFrame locate(const void* address) {
  Dl_info info{};
  link_map* object = nullptr;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) return {};
  // The loader has no name for the executable itself.
  const std::string name = object->l_name;
  std::error_code ignored;
  return {.object = std::filesystem::canonical(name.empty() ? "/proc/self/exe" : name, ignored),
          .offset = reinterpret_cast<uint64_t>(address) - object->l_addr};
}

uint32_t siteOf(const char* function, const void* instruction) {
  // Thrust's calls lie some 30 frames below the program's own line.
  constexpr int kMostFrames = 64;
  // A recursive program can call from any number of stacks.
  constexpr size_t kMostSites = 20'000;
  auto& known = lasting<KnownSites>();
  const std::scoped_lock lock(known.mutex);
  if (scriptLine != nullptr) return siteInScript(known, function);

  std::pair key(function, std::vector<void*>(kMostFrames));
  key.second.resize(backtrace(key.second.data(), kMostFrames));
  if (const auto faulted = std::ranges::find(key.second, instruction); faulted != key.second.end()) {
    // A frame is taken to be a return address, which lies just after its instruction.
    *faulted = static_cast<char*>(*faulted) + 1;
    key.second.erase(key.second.begin(), faulted);
  }
  if (const auto found = known.byStack.find(key); found != known.byStack.end()) return found->second;
  if (known.byStack.size() >= kMostSites) return 0;

  const std::string library = locate(&isForkedChild).object;
  CallSite site{.function = function};
  for (const void* address : key.second) {
    StackFrame frame = locate(address);
    if (!frame.object.empty() && frame.object != library) site.frames.push_back(std::move(frame));
  }
  return known.byStack[std::move(key)] = ask(protocol::AddSite{.site = std::move(site)});
}

void setScriptLine(std::string file, int line) {
  if (scriptLine == nullptr) scriptLine = new ScriptLine();
  *scriptLine = {.file = std::move(file), .line = line};
}

void note(const std::string& text) {
  struct Sent {
    std::mutex mutex;
    std::set<std::string> texts;
  };
  auto& sent = lasting<Sent>();
  const std::scoped_lock lock(sent.mutex);
  if (sent.texts.insert(text).second) ask(protocol::Note{.text = text});
}

}  // namespace warpdial::runtime
