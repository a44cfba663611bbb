// Each access tries the quickest way first: as rows, then in bulk, then with care.
#include "engine/trace/ops/loads_and_stores.h"

#include "engine/trace/bulk_access.h"
#include "engine/trace/ops/row_access.h"

namespace warpdial::trace {
namespace {

template <typename T>
void gather(const Op& op, Warp& warp, const Access& access) {
  for (size_t i = 0; i < op.count; ++i) {
    forActiveLanes(access.request.lanes, [&, out = warp[op.out[i]].data()](unsigned lane) {
      out[lane] = toBits(valueAt<T>(access.at[lane] + i * sizeof(T)));
    });
  }
}

/// Returns the lanes that wrote what was there already, if the observer will ask.
template <typename T>
LaneMask scatter(const Op& op, Warp& warp, const Access& access) {
  LaneMask changing = 0;
  for (size_t i = 0; i < op.count; ++i) {
    const auto store = [&, in = warp[op.in[i + 1]].data()](unsigned lane) {
      std::memcpy(access.at[lane] + i * sizeof(T), &in[lane], sizeof(T));
    };
    if (!warp.reports) {
      forActiveLanes(access.request.lanes, store);
      continue;
    }
    forEachLane(access.request.lanes, [&, in = warp[op.in[i + 1]].data()](unsigned lane) {
      changing |= LaneMask{valueAt<T>(access.at[lane] + i * sizeof(T)) != static_cast<T>(in[lane])} << lane;
      store(lane);
    });
  }
  return access.request.lanes & ~changing;
}

/// For a store down the columns of a matrix, as in a transpose. The warps of a block mostly share those lines.
void prefetchColumns(const Op& op, const Warp& warp, const Access& access) {
  if (access.site.space != Space::Global || access.request.lanes != kAllLanes || warp.index % 4 != 0) return;
  const uintptr_t stride = strideOf(op, warp, access.at[0]);
  for (const std::byte* place : access.at) prefetch(place, stride);
}

/// Tells the observer of an access that has been made.
[[gnu::noinline]] void report(const Op& op, Warp& warp, Access& access, LaneMask silent) {
  if (op.variant == kCallParameter) return;
  access.site.readOnly = op.variant == kReadOnly;
  if (op.variant == kAsynchronous) access.site.via = Via::Remote;
  const Request& request = access.request;
  if (!warp.detailed && access.site.space == Space::Global && request.step == access.site.bytes &&
      op.merging == Merging::None && !op.order.isStrong() && access.site.region != kNoRegion) {
    warp.observer->onRun(
        access.site, {.warp = warp.index, .instruction = op.target, .first = request.addresses[0], .silent = silent});
    return;
  }
  access.report();
  LaneMask clears = 0;
  if (op.order.isStrong() && access.site.operation == Operation::Store) {
    forEachLane(request.lanes, [&](unsigned lane) {
      clears |= LaneMask{extend(warp[op.in[1]][lane], ptx::sizeOf(op.type), false) == 0} << lane;
    });
  }
  access.touch(silent, 0, clears);
}

/// For an access with a fault, one to several spaces, or one to the heap.
template <typename T, Operation Kind>
[[gnu::noinline]] void runWithCare(const Op& op, Warp& warp, LaneMask lanes) {
  Access access(op, warp, Kind, sizeof(T) * op.count);
  access.site.readOnly = op.variant == kReadOnly;
  access.anyAlignment = op.variant == kCallParameter;
  access.forEachSpace(warp[op.in[0]], op.offset, op.space, lanes, [&] {
    access.locate();
    LaneMask silent = 0;
    if constexpr (Kind == Operation::Load) {
      gather<T>(op, warp, access);
    } else {
      silent = scatter<T>(op, warp, access);
    }
    report(op, warp, access, silent);
  });
}

template <typename T>
void runLoad(const Op& op, Warp& warp, LaneMask lanes) {
  BulkAccess access(op, warp, Operation::Load, sizeof(T) * op.count, lanes);
  if (const std::byte* run = access.locateRun()) {
    const uint64_t step = access.step();
    if (step == sizeof(T) && op.count == 1) {
      loadRun<T>(run, warp[op.out[0]], lanes);
    } else if (step == 0) {
      for (size_t i = 0; i < op.count; ++i) broadcast(toBits(valueAt<T>(run + i * sizeof(T))), warp[op.out[i]], lanes);
    } else {
      const unsigned lead = firstLane(lanes);
      for (size_t i = 0; i < op.count; ++i, run += sizeof(T)) {
        forActiveLanes(lanes, [&, out = warp[op.out[i]].data()](unsigned lane) {
          out[lane] = toBits(valueAt<T>(run + (lane - lead) * step));
        });
      }
    }
  } else if (access.locateAll()) {
    gather<T>(op, warp, access);
  } else {
    runWithCare<T, Operation::Load>(op, warp, lanes);
    return;
  }
  if (!warp.reports && !op.order.isStrong()) return;
  access.findRegion();
  report(op, warp, access, 0);
}

template <typename T>
void runStore(const Op& op, Warp& warp, LaneMask lanes) {
  if (op.place != 0 && warp.code->hasBarrier) warp.noteStore(op, lanes);
  BulkAccess access(op, warp, Operation::Store, sizeof(T) * op.count, lanes);
  LaneMask silent = 0;
  if (std::byte* run = access.step() == sizeof(T) && op.count == 1 ? access.locateRun() : nullptr) {
    if (warp.reports) silent = lanesHeldBy<T>(run, warp[op.in[1]], lanes);
    storeRun<T>(run, warp[op.in[1]], lanes);
  } else if (access.locateAll()) {
    prefetchColumns(op, warp, access);
    silent = scatter<T>(op, warp, access);
  } else {
    runWithCare<T, Operation::Store>(op, warp, lanes);
    return;
  }
  if (!warp.reports && !op.order.isStrong()) return;
  access.findRegion();
  report(op, warp, access, silent);
}

template <Handler Run>
const Handler kFastest = fastest<Run>();

/// For an access that was made as Rows. Its `step` is that of the whole warp.
void reportRows(const Op& op, Warp& warp, Operation operation, unsigned bytes, uint32_t step, LaneMask silent) {
  Access access(op, warp, operation, bytes);
  access.site.space = op.space.value();
  const uint64_t kept = op.space == Space::Global ? ~uint64_t{0} : 0xFFFF'FFFF;
  const Register& base = warp[op.in[0]];
  const uint64_t offset = op.offset - warp.memory->rankBits(access.site.space);
  acrossLanes([&](unsigned lane) { access.request.addresses[lane] = (base[lane] + offset) & kept; });
  access.request.lanes = kAllLanes;
  access.request.step = step;
  access.site.region = op.array;
  if (op.array == kNoRegion)
    access.site.region = warp.memory->regionNear({.space = access.site.space, .address = access.request.addresses[0]});
  report(op, warp, access, silent);
}

const auto kReportRows = fastest<reportRows>();

template <typename T, Space Which>
void loadAsRows(const Op& op, Warp& warp, LaneMask lanes) {
  Rows<T, Which> rows(op, warp);
  uint32_t step = sizeof(T);
  bool done = false;
  if (lanes == kAllLanes && rows.template riseBy<sizeof(T)>()) {
    done = loadRows<sizeof(T)>(rows, warp[op.out[0]]);
  } else if (lanes == kAllLanes && rows.template riseBy<0>()) {
    step = 0;
    done = loadRows<0>(rows, warp[op.out[0]]);
  }
  if (!done) {
    kFastest<runLoad<T>>(op, warp, lanes);
  } else if (warp.reports) {
    kReportRows(op, warp, Operation::Load, sizeof(T), rows.areOne(step) ? step : Request::kUneven, 0);
  }
}

template <typename T, Space Which>
void storeAsRows(const Op& op, Warp& warp, LaneMask lanes) {
  Rows<T, Which> rows(op, warp);
  std::byte* run = nullptr;
  if (lanes == kAllLanes && rows.areOne(sizeof(T)) && rows.template riseBy<sizeof(T)>())
    run = rows.template locate<kWarpSize>(0, true);
  if (run == nullptr) {
    kFastest<runStore<T>>(op, warp, lanes);
    return;
  }
  if (op.place != 0 && warp.code->hasBarrier) warp.noteStore(op, kAllLanes);
  LaneMask silent = 0;
  if (warp.reports) silent = lanesHeldBy<T>(run, warp[op.in[1]], kAllLanes);
  storeRun<T>(run, warp[op.in[1]], kAllLanes);
  if (warp.reports) kReportRows(op, warp, Operation::Store, sizeof(T), sizeof(T), silent);
}

/// Access::touch must see every strong access, even where nothing is reported.
bool mayBeRows(const Op& op, Space space) {
  if (op.space != space || op.count != 1 || op.out[0] == op.in[0] || op.order.isStrong()) return false;
  return space == Space::Shared || op.bounds.bytes == 0;
}

template <typename T>
Handler loaderOf(const Op& op) {
  if constexpr (sizeof(T) >= sizeof(uint32_t)) {
    if (mayBeRows(op, Space::Global)) return fastest<loadAsRows<T, Space::Global>>();
    if (mayBeRows(op, Space::Shared)) return fastest<loadAsRows<T, Space::Shared>>();
  }
  return fastest<runLoad<T>>();
}

template <typename T>
Handler storerOf(const Op& op) {
  if constexpr (sizeof(T) >= sizeof(uint32_t)) {
    if (mayBeRows(op, Space::Global)) return fastest<storeAsRows<T, Space::Global>>();
    if (mayBeRows(op, Space::Shared)) return fastest<storeAsRows<T, Space::Shared>>();
  }
  return fastest<runStore<T>>();
}

template <typename Signed>
Handler extendingLoader(const Op& op) {
  if (ptx::isSigned(op.type)) return loaderOf<Signed>(op);
  return loaderOf<std::make_unsigned_t<Signed>>(op);
}

}  // namespace

Handler loader(const Op& op) {
  switch (ptx::sizeOf(op.type)) {
    case 1: return extendingLoader<int8_t>(op);
    case 2: return extendingLoader<int16_t>(op);
    case 4: return extendingLoader<int32_t>(op);
    default: return loaderOf<uint64_t>(op);
  }
}

Handler storer(const Op& op) {
  switch (ptx::sizeOf(op.type)) {
    case 1: return storerOf<uint8_t>(op);
    case 2: return storerOf<uint16_t>(op);
    case 4: return storerOf<uint32_t>(op);
    default: return storerOf<uint64_t>(op);
  }
}

}  // namespace warpdial::trace
