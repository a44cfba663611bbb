// Plays the capture library's part, with memory of its own, so that Warpdial's side can be tested with no GPU.
#pragma once

#include <cstring>
#include <future>

#include "engine/program/gpu_watch.h"
#include "tests/support/support.h"
#include "tests/support/traced_gpu.h"

namespace warpdial::testing {

template <typename... Values>
std::string packed(const Values&... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

class PlayedProcess {
 public:
  explicit PlayedProcess(ProgramRequest wanted = {}, bool poolsMemory = false)
      : request_(withProfile(std::move(wanted))), channel_(Channel::connect(folder_ / "socket")) {
    served_ = std::async(std::launch::async, [this] { watch_.serve(*listener_.accept(std::chrono::seconds(10))); });
    tell(injection::Hello{.poolsMemory = poolsMemory});
    holds_ = protocol::decode<injection::Welcome>(channel_->receive().value()).holds;
  }
  PlayedProcess(const PlayedProcess&) = delete;
  PlayedProcess& operator=(const PlayedProcess&) = delete;
  ~PlayedProcess() { channel_->close(); }

  void tell(const injection::Event& event) const { channel_->send(protocol::encode(event)); }

  uint32_t addKernel(const std::string& name, injection::CodeOrigin origin) {
    tell(injection::AddKernel{.name = name});
    kernels_.push_back({.origin = std::move(origin), .isHeld = holds_});
    return kernels_.size() - 1;
  }

  /// The source's only kernel, as PTX that the program loaded from its memory.
  uint32_t addKernel(const std::string& source) {
    const auto compiled =
        sharedCompiler().get({.fileName = "kernel.cu", .source = source}, request_.profile.architecture);
    return addKernel(compiled->entryName, {.image = compiled->ptx});
  }

  template <typename Element>
  uint64_t allocate(const std::vector<Element>& elements, const std::string& variable = {}) {
    const uint64_t address = kFirstAddress + (memory_.size() << 24);
    memory_[address].assign(reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element));
    variables_[variable] = address;
    return address;
  }

  template <typename Element>
  void store(uint64_t address, const Element& value) {
    auto& [start, bytes] = *std::prev(memory_.upper_bound(address));
    std::memcpy(&bytes[address - start], &value, sizeof value);
  }

  /// Queues a launch of one block, which takes 2 µs. `effect` stands for the kernel.
  void launch(uint32_t kernel, uint32_t threads, const std::string& arguments,
              const std::function<void()>& effect = {}) {
    const uint32_t correlation = queue(kernel, threads, arguments, effect);
    tell(injection::Finished{.work = {{.correlation = correlation, .start = clock, .end = clock + 2000}}});
    clock += 5000;
  }

  /// The same, but its time is left to the caller. Returns its correlation.
  uint32_t queue(uint32_t kernel, uint32_t threads, const std::string& arguments,
                 const std::function<void()>& effect = {}) {
    const injection::LaunchShape shape{.grid = {blocks, 1, 1}, .block = {threads, 1, 1}};
    injection::Resume resume;
    if (kernels_[kernel].isHeld) {
      ++holdCount;
      tell(injection::Launching{.kernel = kernel, .shape = shape});
      resume = hold(kernel, arguments);
      kernels_[kernel].isHeld = resume.holdsNext;
    }
    if (effect) effect();
    tell(injection::Launched{
        .kernel = kernel, .shape = shape, .correlation = ++correlation_, .isHeld = resume.holdsAfter});
    if (resume.holdsAfter) hold(kernel, arguments);
    return correlation_;
  }

  ProgramRun finish() {
    channel_->close();
    served_.get();
    ProgramRun run = log_.finish(0, /*crashed=*/false, "");
    watch_.conclude(run, [] { return std::make_shared<TracedGpu>(); }, {});
    return run;
  }

  uint64_t clock = 1'000'000;
  uint32_t blocks = 1;
  unsigned holdCount = 0;
  injection::Waited waited{.isIdle = true};

 private:
  static constexpr uint64_t kFirstAddress = 0x7F12'0000'0000;

  struct Kernel {
    injection::CodeOrigin origin{};
    bool isHeld = false;
  };

  static ProgramRequest withProfile(ProgramRequest request) {
    request.files = {"program"};
    request.profile = defaultProfile();
    request.gpu = 0;
    return request;
  }

  template <typename Reply>
  void reply(const Reply& value) const {
    channel_->send(protocol::encode(value));
  }

  std::vector<injection::Allocation> allocationsWith(const std::vector<uint64_t>& addresses) const {
    std::vector<injection::Allocation> found;
    for (const auto& [start, bytes] : memory_) {
      const injection::Allocation allocation{.address = start, .bytes = bytes.size()};
      if (std::ranges::any_of(addresses, [&](uint64_t at) { return at - allocation.address < allocation.bytes; }))
        found.push_back(allocation);
    }
    return found;
  }

  std::vector<injection::Allocation> variablesNamed(const std::vector<std::string>& names) const {
    std::vector<injection::Allocation> found(names.size());
    for (size_t i = 0; i < names.size(); ++i) {
      if (variables_.contains(names[i])) found[i] = allocationsWith({variables_.at(names[i])}).front();
    }
    return found;
  }

  injection::Resume hold(uint32_t kernel, const std::string& arguments) {
    using namespace injection;
    while (true) {
      const auto query = protocol::decode<Query>(channel_->receive().value());
      if (const auto* resume = std::get_if<Resume>(&query)) return *resume;
      if (std::holds_alternative<DescribeCode>(query)) reply(kernels_[kernel].origin);
      if (std::holds_alternative<ReadArguments>(query)) reply(std::optional(arguments));
      if (std::holds_alternative<Wait>(query)) reply(waited);
      if (std::holds_alternative<ReadTexture>(query)) reply(std::optional<Texture>());
      if (std::holds_alternative<ListMappings>(query))
        reply(std::vector<Allocation>{{.address = kFirstAddress, .bytes = uint64_t{1} << 32}});
      if (const auto* find = std::get_if<FindAllocations>(&query)) reply(allocationsWith(find->addresses));
      if (const auto* find = std::get_if<FindVariables>(&query)) reply(variablesNamed(find->names));
      if (const auto* read = std::get_if<ReadMemory>(&query)) {
        const auto& [start, bytes] = *std::prev(memory_.upper_bound(read->address));
        reply(bytes.substr(read->address - start, read->bytes));
      }
    }
  }

  ProgramRequest request_;
  RunLog log_{request_};
  GpuWatch watch_{request_, sharedCompiler(), log_, "", {}};
  TemporaryFolder folder_;
  ChannelListener listener_{folder_ / "socket"};
  std::unique_ptr<Channel> channel_;
  std::future<void> served_;
  bool holds_ = false;
  uint32_t correlation_ = 0;
  std::vector<Kernel> kernels_;
  std::map<uint64_t, std::string> memory_;
  std::map<std::string, uint64_t> variables_;
};

}  // namespace warpdial::testing
