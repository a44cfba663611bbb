#include "engine/platform/process_usage.h"

#include <unistd.h>

#include <ctime>
#include <fstream>

namespace warpdial {

ProcessUsage usageOfProcess(int id) {
  ProcessUsage usage;
  clockid_t clock = 0;
  timespec used{};
  if (id == 0 || clock_getcpuclockid(id, &clock) != 0 || clock_gettime(clock, &used) != 0) return usage;
  usage.processorTime = std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
  uint64_t mappedPages = 0;
  uint64_t residentPages = 0;
  std::ifstream("/proc/" + std::to_string(id) + "/statm") >> mappedPages >> residentPages;
  usage.residentBytes = residentPages * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  return usage;
}

}  // namespace warpdial
