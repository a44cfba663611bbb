#include "engine/analysis/access_faults.h"

#include "engine/source/guessed_macros.h"

#include <fmt/core.h>
#include <cstring>

namespace warpdial {
namespace {

Finding findingAt(FindingKind kind, const FaultSummary& summary, const FindingContext& context) {
  const Fault& fault = summary.first;
  const Site& site = fault.site;
  Finding finding{.kind = kind,
                  .line = site.line,
                  .message = {},
                  .threads = {fault.thread},
                  .block = summary.block,
                  .region = site.region,
                  .space = site.space};
  // Each build lays the stack out in its own way, so an offset there names nothing.
  if (site.region != kNoRegion && site.space != Space::Local) {
    finding.examples.push_back({.block = summary.block,
                                .thread = fault.thread,
                                .line = site.line,
                                .operation = site.operation,
                                .offset = context.offsetIn(site.region, fault.address)});
  }
  return finding;
}

std::string howOften(uint64_t count) {
  if (count < 2) return "";
  return fmt::format(" It happens {} times in the traced blocks.", grouped(count));
}

/// Some real input meets a test of the data, or of the edge of the grid, so those do not excuse an index that is
/// wrong in itself. A buffer's end, though, is just what the edge is tested for.
Guesses guessesBehindAccess(const Fault& fault, FindingContext& context) {
  Guesses guesses = context.guesses().behindAddress(fault.position);
  GuessFlow::Conditions conditions = context.guesses().behindBranches(fault.position);
  // Where launches are timed together, the data is an earlier one's output, and no other input can stand in for it.
  if (!context.job.experiment.timesAllSteps) conditions.others.contents.clear();
  guesses += conditions.loops;
  guesses += conditions.others;
  if (fault.site.space == Space::Global) guesses += conditions.edges;
  // A macro that was guessed is compiled in, and may be the size of any array.
  const Experiment& experiment = context.job.experiment;
  for (const std::string& name : source::guessedMacros(experiment.shownModule())) {
    if (experiment.guessed.values.contains(name)) guesses.values.insert(name);
  }
  return guesses;
}

/// Of the first element that the access touches outside its array.
uint64_t firstOutside(const Fault& fault, const NamedArray& array) {
  if (fault.address < array.bounds.base) return fault.address;
  return std::max(fault.address, array.bounds.base + array.bounds.bytes);
}

/// The index that would have come out in 64 bits, if the index wrapped at 32 and that one is in bounds.
std::optional<uint64_t> unwrappedIndex(const Fault& fault, const NamedArray& array) {
  const auto offset = static_cast<int64_t>(fault.address - array.bounds.base);
  if (offset >= 0 || array.elementBytes == 0) return std::nullopt;
  for (const uint64_t unit : {array.elementBytes, uint64_t{fault.site.bytes}, uint64_t{1}}) {
    const uint64_t unwrapped = offset + (unit << 32);
    if (unwrapped < array.bounds.bytes && unwrapped / unit > INT32_MAX) return unwrapped / array.elementBytes;
  }
  return std::nullopt;
}

/// "byte 40 of row 2 of image"
std::string placeInSurface(const Fault& fault, const FindingContext& context) {
  if (fault.site.region == kNoRegion) return fmt::format("through the handle {:#x}", fault.address);
  const auto [x, y, z] = fault.coordinates;
  std::string place = fmt::format("byte {}", x);
  if (y != 0 || fault.extent[1] > 1) place += fmt::format(" of row {}", y);
  if (z != 0 || fault.extent[2] > 1) place += fmt::format(" of slice {}", z);
  return fmt::format("{} of {}", place, context.report.regions[fault.site.region].name);
}

std::string explainSurface(const Fault& fault) {
  if (fault.site.region == kNoRegion) return ", which is not that of a surface object.";
  if (fault.expected != 0)
    return fmt::format(" as if it were {}-D, but it is {}-D. A GPU then reads 0, and writes nothing.", fault.arrived,
                       fault.expected);
  std::string size = counted(fault.extent[0], "byte") + " wide";
  if (fault.extent[1] > 1) size += fmt::format(" and {} high", grouped(fault.extent[1]));
  if (fault.extent[2] > 1) size += fmt::format(", and has {}", counted(fault.extent[2], "slice"));
  return fmt::format(", but that surface is {}. With cudaBoundaryModeTrap, that stops the kernel.", size);
}

/// "reads c[1000]"
std::string deedOf(const Fault& fault, const FindingContext& context) {
  const std::string_view verb = verbOf(fault.site.operation);
  if (fault.site.via == Via::Surface) return fmt::format("{} {}", verb, placeInSurface(fault, context));
  if (fault.site.region == kNoRegion)
    return fmt::format("{} {} address {:#x}", verb, kSpaceNames[fault.site.space], fault.address);
  const NamedArray array = context.names.ofFault(fault);
  std::string deed = fmt::format("{} {}", verb, array.at(firstOutside(fault, array)));
  if (fault.rank) deed += fmt::format(" of the block of rank {}", *fault.rank);
  return deed;
}

bool isFreed(const Fault& fault, const FindingContext& context) {
  const std::vector<Buffer>& buffers = context.job.experiment.buffers;
  const auto index = static_cast<size_t>(fault.site.region);
  return index < buffers.size() && buffers[index].freed;
}

/// Whether a program's launch has used an address that its host code could have.
bool isHostAddress(const Fault& fault, const FindingContext& context) {
  constexpr uint64_t kLowest = 4 << 20;
  constexpr uint64_t kEnd = uint64_t{1} << 47;
  return fault.site.region == kNoRegion && fault.site.space == Space::Global && fault.address >= kLowest &&
         fault.address < kEnd && !isProgramAddress(fault.address) &&
         std::holds_alternative<ArgumentBytes>(context.job.experiment.shown().arguments);
}

/// The pointer among the arguments that such an address was most likely computed from. Null if none is near.
const Parameter* hostParameterOf(const Fault& fault, const FindingContext& context) {
  if (!isHostAddress(fault, context)) return nullptr;
  const auto& arguments = std::get<ArgumentBytes>(context.job.experiment.shown().arguments);
  const Parameter* nearest = nullptr;
  uint64_t distance = uint64_t{1} << 32;
  for (const Parameter& parameter : context.job.shownKernel().parameters) {
    for (const Parameter& leaf : parameter.leaves()) {
      uint64_t value = 0;
      if (leaf.kind != Parameter::Kind::Pointer || leaf.offset + sizeof value > arguments.bytes.size()) continue;
      std::memcpy(&value, &arguments.bytes[leaf.offset], sizeof value);
      if (value != 0 && fault.address - value < distance)
        std::tie(nearest, distance) = std::pair(&leaf, fault.address - value);
    }
  }
  return nearest;
}

FindingKind kindOfOverrun(const Fault& fault, const FindingContext& context) {
  constexpr uint64_t kUsualHostAddresses = uint64_t{5} << 44;
  if (isFreed(fault, context)) return FindingKind::UseAfterFree;
  const bool looksLikeHosts = isHostAddress(fault, context) && fault.address >= kUsualHostAddresses;
  if (looksLikeHosts || hostParameterOf(fault, context) != nullptr) return FindingKind::HostPointer;
  return FindingKind::OutOfBounds;
}

/// What follows the deed.
std::string explain(const Fault& fault, const FindingContext& context) {
  if (isFreed(fault, context)) return ", which the program has freed.";
  if (fault.site.via == Via::Surface) return explainSurface(fault);
  if (const Parameter* parameter = hostParameterOf(fault, context))
    return fmt::format(
        ", through {}, which is a pointer to the host's memory. Give the kernel memory from cudaMalloc or "
        "cudaMallocManaged.",
        parameter->name);
  if (kindOfOverrun(fault, context) == FindingKind::HostPointer)
    return ", which is not in the device's memory. Copying a struct or a table of pointers does not copy what they "
           "point to.";
  if (fault.site.region == kNoRegion) {
    if (fault.address < 1 << 20 && fault.site.space == Space::Global) return ", through a null pointer.";
    return ", which is in no buffer.";
  }
  const NamedArray array = context.names.ofFault(fault);
  std::string text = fmt::format(", but {} has {}.", array.isInSource ? array.name : "that", array.size());
  if (const auto index = unwrappedIndex(fault, array))
    text += fmt::format(" A 32-bit index has wrapped: in 64 bits it would be {}. Compute it as size_t or long long.",
                        grouped(*index));
  return text;
}

bool haveOneCause(const FaultSummary& one, const FaultSummary& other, const FindingContext& context) {
  const Fault& first = one.first;
  const Fault& second = other.first;
  if (kindOfOverrun(first, context) != kindOfOverrun(second, context)) return false;
  if (one.block != other.block || first.thread != second.thread) return false;
  if (first.site.region == kNoRegion || second.site.region == kNoRegion) return first.site.line == second.site.line;
  const auto indexOf = [&](const Fault& fault) {
    const NamedArray array = context.names.ofFault(fault);
    return static_cast<int64_t>(fault.address - array.bounds.base) /
           static_cast<int64_t>(std::max<uint64_t>(array.elementBytes, 1));
  };
  return first.site.space == second.site.space && indexOf(first) == indexOf(second);
}

Finding describeOverrun(const std::vector<FaultSummary>& group, FindingContext& context) {
  const FaultSummary& first = group.front();
  Finding finding = findingAt(kindOfOverrun(first.first, context), first, context);
  std::vector<std::string> others;
  uint64_t count = first.count;
  for (const FaultSummary& other : std::span(group).subspan(1)) {
    const int line = other.first.site.line;
    std::string deed = deedOf(other.first, context);
    if (line != finding.line) deed += fmt::format(" on line {}", line);
    if (std::ranges::count(others, deed) == 0) others.push_back(deed);
    finding.moreLines.push_back(line);
    count += other.count;
  }
  finding.message = fmt::format("Thread {} {}{}", context.who(first.first.thread, first.block),
                                deedOf(first.first, context), explain(first.first, context));
  if (!others.empty()) finding.message += fmt::format(" It also {}.", join(others, ", and "));
  finding.message += howOften(count);
  return finding;
}

}  // namespace

std::vector<Finding> describeOverruns(std::vector<FaultSummary> overruns, FindingContext& context) {
  struct Group {
    std::vector<FaultSummary> faults;
    Guesses guesses;
  };
  std::ranges::stable_sort(overruns, {},
                           [](const FaultSummary& one) { return std::pair(one.first.site.line, one.first.position); });
  std::vector<Group> groups;
  for (const FaultSummary& overrun : overruns) {
    const Guesses guesses = guessesBehindAccess(overrun.first, context);
    auto group = std::ranges::find_if(groups, [&](const Group& known) {
      return known.guesses.empty() == guesses.empty() && haveOneCause(known.faults.front(), overrun, context);
    });
    if (group == groups.end()) group = groups.emplace(group);
    group->faults.push_back(overrun);
    group->guesses += guesses;
  }
  std::vector<Finding> findings;
  findings.reserve(groups.size());
  for (const Group& group : groups)
    blameGuesses(findings.emplace_back(describeOverrun(group.faults, context)), group.guesses);
  return findings;
}

Finding describeMisaligned(const FaultSummary& summary, FindingContext& context) {
  const Fault& fault = summary.first;
  const Site& site = fault.site;
  Finding finding = findingAt(FindingKind::Misaligned, summary, context);
  const NamedArray array = context.names.ofFault(fault);
  std::string where = context.report.describeAddress(site, fault.address);
  if (array.elementBytes > 1 && (fault.address - array.bounds.base) % array.elementBytes == 0)
    where = fmt::format("{}, {}", array.at(fault.address), where);
  finding.message =
      fmt::format("Thread {} makes {} {}-byte {} {} at {}, and that address is not a multiple of {}.{}",
                  context.who(fault.thread, summary.block), site.bytes == 8 ? "an" : "a", site.bytes,
                  kSpaceNames[site.space], kOperationNames[site.operation], where, site.bytes, howOften(summary.count));
  if (site.via == Via::Surface) {
    finding.message = fmt::format(
        "Thread {} {}, which is not a multiple of {}. A surface's x counts bytes, not elements.{}",
        context.who(fault.thread, summary.block), deedOf(fault, context), site.bytes, howOften(summary.count));
  }
  blameGuesses(finding, context.guesses().behindAddress(fault.position));
  return finding;
}

}  // namespace warpdial
