#include "engine/program/capture/activity.h"

#include <pthread.h>

#include <csignal>
#include <cstdlib>
#include <set>
#include <thread>

#include "engine/program/capture/link.h"

namespace warpdial::injection {
namespace {

constexpr size_t kRecordBufferBytes = 1 << 20;
constexpr std::chrono::milliseconds kFlushPeriod{50};

/// CUPTI hands records over on a thread of its own, which must never wait for the turn.
struct Records {
  std::mutex mutex;
  std::vector<Work> unsent;
  std::multiset<uint32_t> keptBack;
  std::set<uint32_t> defaultStreams;
  std::set<uint32_t> ownStreams;

  std::mutex flushing;
  bool hasExited = false;
};

Records& records() {
  static auto* const records = new Records;
  return *records;
}

template <typename Record>
Work workOf(const Record& record, Work::Kind kind) {
  return {.kind = kind,
          .correlation = record.correlationId,
          .stream = record.streamId,
          .start = record.start,
          .end = record.end};
}

Work kernelWork(const CUpti_ActivityKernel9& record) {
  Work work = workOf(record, Work::Kind::Kernel);
  if (record.graphId == 0) return work;
  const auto extent = [](uint32_t x, uint32_t y, uint32_t z) { return protocol::Extent{x, y, z}; };
  if (record.name != nullptr) work.kernel = record.name;
  work.shape = {.grid = extent(record.gridX, record.gridY, record.gridZ),
                .block = extent(record.blockX, record.blockY, record.blockZ),
                .sharedBytes = static_cast<uint64_t>(record.dynamicSharedMemory)};
  if (record.clusterX != 0) work.shape.cluster = extent(record.clusterX, record.clusterY, record.clusterZ);
  return work;
}

Work::Kind kindOfCopy(unsigned kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return Work::Kind::ToDevice;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return Work::Kind::ToHost;
    default: return Work::Kind::OnDevice;
  }
}

std::optional<Work> readRecord(const CUpti_Activity* record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
    return kernelWork(*reinterpret_cast<const CUpti_ActivityKernel9*>(record));
  Work work;
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = *reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
    work = workOf(copy, kindOfCopy(copy.copyKind));
    work.bytes = copy.bytes;
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& fill = *reinterpret_cast<const CUpti_ActivityMemset4*>(record);
    work = workOf(fill, Work::Kind::Fill);
    work.bytes = fill.bytes;
  }
  if (work.end == 0) return std::nullopt;
  return work;
}

void lendBuffer(uint8_t** buffer, size_t* bytes, size_t* mostRecords) {
  *buffer = static_cast<uint8_t*>(std::malloc(kRecordBufferBytes));
  *bytes = kRecordBufferBytes;
  *mostRecords = 0;
}

void takeBuffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*bytes*/, size_t usedBytes) {
  CUpti_Activity* record = nullptr;
  while (isConnected() && api().cuptiActivityGetNextRecord(buffer, usedBytes, &record) == CUPTI_SUCCESS) {
    std::optional<Work> work = readRecord(record);
    const std::scoped_lock lock(records().mutex);
    if (!work || records().ownStreams.contains(work->stream)) continue;
    if (records().defaultStreams.contains(work->stream)) work->stream = 0;
    records().unsent.push_back(std::move(*work));
  }
  std::free(buffer);
}

std::vector<Work> takeUnsent() {
  const std::scoped_lock lock(records().mutex);
  std::vector<Work> ready;
  for (Work& work : std::exchange(records().unsent, {})) {
    std::vector<Work>& list = records().keptBack.contains(work.correlation) ? records().unsent : ready;
    list.push_back(std::move(work));
  }
  return ready;
}

void flushPeriodically() {
  // The program's signals are for its own threads.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  while (isConnected()) {
    std::this_thread::sleep_for(kFlushPeriod);
    sendFinishedWork(Flush::Finished);
  }
}

void flushAtExit() {
  if (!isConnected()) return;
  sendFinishedWork(Flush::Everything);
  const std::scoped_lock lock(records().flushing);
  records().hasExited = true;
}

void noteStream(CUcontext context, CUstream stream, std::set<uint32_t>& streams) {
  uint32_t id = 0;
  if (api().cuptiGetStreamIdEx(context, stream, 0, &id) != CUPTI_SUCCESS) return;
  const std::scoped_lock lock(records().mutex);
  streams.insert(id);
}

}  // namespace

void startTiming() {
  checkCupti(api().cuptiActivityRegisterCallbacks(lendBuffer, takeBuffer), "cuptiActivityRegisterCallbacks");
  for (const auto kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET})
    checkCupti(api().cuptiActivityEnable(kind), "cuptiActivityEnable");
  std::atexit(flushAtExit);
  std::thread(flushPeriodically).detach();
}

void sendFinishedWork(Flush flush) {
  {
    const std::scoped_lock lock(records().flushing);
    // After the exit handlers, CUPTI may be gone.
    if (records().hasExited) return;
    api().cuptiActivityFlushAll(flush == Flush::Everything ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  }
  const Turn turn = takeTurn();
  if (std::vector<Work> work = takeUnsent(); !work.empty()) tell(turn, Finished{.work = std::move(work)});
}

void keepBack(uint32_t correlation) {
  const std::scoped_lock lock(records().mutex);
  records().keptBack.insert(correlation);
}

void release(uint32_t correlation) {
  const std::scoped_lock lock(records().mutex);
  records().keptBack.extract(correlation);
}

void noteDefaultStream(CUcontext context) { noteStream(context, nullptr, records().defaultStreams); }

void ignoreStream(CUstream stream) {
  CUcontext context = nullptr;
  api().cuCtxGetCurrent(&context);
  noteStream(context, stream, records().ownStreams);
}

}  // namespace warpdial::injection
