#include "engine/trace/ops/tensor_maps.h"

#include "engine/base/error.h"
#include "engine/experiment/tensor_map_argument.h"
#include "engine/trace/access.h"

namespace warpdial::trace {
namespace {

constexpr uint64_t kMapAlignment = 64;

/// A parameter's copy is in local memory too, but in no region. A debug build puts even a grid constant on the stack.
bool isOnStack(const Warp& warp, Location location) {
  return warp.code->hasStack && location.space == Space::Local &&
         std::ranges::any_of(warp.memory->regions(), [&](const Region& region) {
           return region.space == Space::Local && location.address - region.base < region.bytes;
         });
}

/// The region that holds that global address, or null.
const Region* bufferHolding(const Memory& memory, uint64_t address) {
  const int near = memory.regionNear({.space = Space::Global, .address = address});
  if (near == kNoRegion || address - memory.regions()[near].base >= memory.regions()[near].bytes) return nullptr;
  return &memory.regions()[near];
}

TensorMapBytes bytesOfMap(const Op& op, Warp& warp, unsigned lane, Location location) {
  TensorMapBytes bytes{};
  if (!warp.memory->read(location, warp.thread(lane), bytes))
    refuseCopy(
        op, warp, lane,
        fmt::format("names a tensor map at {} address {:#x}, where there are not 128 bytes to read. A map in the "
                    "host's memory must be passed by value, or copied to the device.",
                    kSpaceNames[location.space], location.address));
  if (location.address % kMapAlignment != 0)
    refuseCopy(op, warp, lane, "names a tensor map whose address is not a multiple of 64.", Fault::Kind::Misaligned);
  return bytes;
}

[[noreturn]] void stopAtMap(const Op& op, const Warp& warp, unsigned lane, const std::string& why) {
  warp.observer->onFault({.kind = Fault::Kind::UnknownInstruction,
                          .site = {.line = op.line},
                          .position = op.position,
                          .thread = warp.thread(lane),
                          .deed = "uses a tensor map that the tracer does not have. Nothing after that was checked."});
  throw Untraceable(fmt::format("line {} {}", op.line, why));
}

TensorMap decodedMap(const Op& op, const Warp& warp, unsigned lane, const TensorMapBytes& bytes) {
  const TensorMap map = decodeTensorMap(bytes);
  if (isMissingTensorMap(map)) {
    const Region* argument = bufferHolding(*warp.memory, map.address);
    stopAtMap(op, warp, lane,
              "needs a tensor map. " + howToGiveTensorMap(argument != nullptr ? argument->name : "NAME"));
  }
  if (hasTensorMapLayout(bytes)) return map;
  // A driver's map starts with the tensor's address too.
  if (bufferHolding(*warp.memory, map.address) != nullptr)
    stopAtMap(op, warp, lane,
              "uses a tensor map that a GPU's driver has made, and its layout is not published. Run the program with "
              "'warpdial exec'");
  refuseCopy(op, warp, lane, "names 128 bytes that are not a tensor map. Make one with cuTensorMapEncodeTiled.");
}

Location locationIn(std::optional<Space> space, uint64_t address) {
  if (!space) return fromGeneric(address);
  return {.space = *space, .address = *space == Space::Global ? address : static_cast<uint32_t>(address)};
}

void writeMap(const Op& op, Warp& warp, unsigned lane, Location location, const TensorMapBytes& bytes) {
  if (!warp.memory->write(location, warp.thread(lane), bytes))
    refuseCopy(op, warp, lane,
               fmt::format("writes a tensor map to {} address {:#x}, where there are not 128 bytes to write.",
                           kSpaceNames[location.space], location.address));
  if (location.space != Space::Global) return;
  const int region = warp.memory->regionNear(location);
  const uint64_t start = location.address - warp.memory->regions()[region].base;
  if (UnwrittenBytes* unwritten = warp.memory->device().unwritten(region))
    unwritten->noteWrite({.start = start, .end = start + bytes.size()});
}

/// In the order of their names in decodeTensorMapChange.
enum class MapField : uint8_t { Address, Rank, Box, Extent, Stride, ElementStride, Type, Interleave, Swizzle, Fill };

/// PTX numbers the types otherwise than the driver does.
constexpr std::array kTypesOfPtx{TensorMap::Type::U8,     TensorMap::Type::U16,  TensorMap::Type::U32,
                                 TensorMap::Type::I32,    TensorMap::Type::U64,  TensorMap::Type::I64,
                                 TensorMap::Type::F16,    TensorMap::Type::F32,  TensorMap::Type::F32Ftz,
                                 TensorMap::Type::F64,    TensorMap::Type::BF16, TensorMap::Type::TF32,
                                 TensorMap::Type::TF32Ftz};
constexpr std::array kSwizzlesOfPtx{TileSwizzle::None, TileSwizzle::Bytes32, TileSwizzle::Bytes64,
                                    TileSwizzle::Bytes128};

void setMapField(TensorMap& map, MapField field, size_t axis, uint64_t value) {
  const auto low = static_cast<uint32_t>(value);
  switch (field) {
    case MapField::Address: map.address = value; break;
    case MapField::Rank: map.rank = low % 8 + 1; break;
    case MapField::Box: map.box[axis] = low; break;
    case MapField::Extent: map.extents[axis] = low; break;
    case MapField::Stride:
      if (axis < map.strides.size()) map.strides[axis] = value;
      break;
    case MapField::ElementStride: map.elementStrides[axis] = low; break;
    case MapField::Type: map.type = kTypesOfPtx[low]; break;
    case MapField::Interleave: map.interleaveBytes = 16 * low; break;
    case MapField::Swizzle: map.swizzle = kSwizzlesOfPtx[low]; break;
    case MapField::Fill: map.fillsWithNan = low != 0; break;
  }
}

void reportMapAccess(const Op& op, Warp& warp, LaneMask lanes, Operation operation, unsigned bytes, uint64_t offset) {
  Access access(op, warp, operation, bytes);
  access.request.instruction += toBits(operation == Operation::Store);
  access.forEachSpace(warp[op.in[0]], offset, op.space, lanes, [&] { access.report(); });
}

/// ptxas makes plain loads and stores of a replacement. A field that is less than a word is read first.
void reportReplacement(const Op& op, Warp& warp, LaneMask lanes) {
  const auto field = static_cast<MapField>(op.variant);
  const uint64_t offset = 8 * op.variant;
  if (field != MapField::Address && field != MapField::Extent)
    reportMapAccess(op, warp, lanes, Operation::Load, 4, offset);
  reportMapAccess(op, warp, lanes, Operation::Store, field == MapField::Address ? 8 : 4, offset);
  if (field == MapField::Stride) reportMapAccess(op, warp, lanes, Operation::Store, 4, offset + 4);
}

/// Sets the field `variant`, of the dimension `offset`, in the map at in[0] to in[1].
void runReplace(const Op& op, Warp& warp, LaneMask lanes) {
  reportReplacement(op, warp, lanes);
  forEachLane(lanes, [&](unsigned lane) {
    try {
      const Location location = locationIn(op.space, warp[op.in[0]][lane]);
      TensorMap map = decodedMap(op, warp, lane, bytesOfMap(op, warp, lane, location));
      setMapField(map, static_cast<MapField>(op.variant), op.offset, warp[op.in[1]][lane]);
      writeMap(op, warp, lane, location, encodeTensorMap(map));
    } catch (const RefusedCopy& refused) {
      warp.observer->onFault(refused.fault);
    }
  });
}

/// The warp together copies the map at the shared address in[1] to the global address in[0].
void runPublish(const Op& op, Warp& warp, LaneMask lanes) {
  const unsigned lane = firstLane(lanes);
  Register words{};
  for (unsigned each = 0; each < kWarpSize; ++each) words[each] = warp[op.in[1]][lane] + 4 * each;
  Access load(op, warp, Operation::Load, 4);
  load.forEachSpace(words, 0, Space::Shared, lanes, [&] { load.report(); });
  try {
    const TensorMapBytes bytes = bytesOfMap(op, warp, lane, locationIn(Space::Shared, warp[op.in[1]][lane]));
    writeMap(op, warp, lane, locationIn(Space::Global, warp[op.in[0]][lane]), bytes);
  } catch (const RefusedCopy& refused) {
    warp.observer->onFault(refused.fault);
  }
}

void emitMapChange(Builder& b, Handler run, const Op& op) {
  b.emitAccess(run, op);
  b.code().ops.back().role = Role::Acts;
}

/// The only instruction that writes the register, or null.
const ptx::Instruction* onlyWriterOf(const Frame& frame, const std::string& name) {
  const auto writes = frame.written.find(name);
  if (writes == frame.written.end() || writes->second != 1) return nullptr;
  const auto& all = frame.function->instructions;
  const auto writer = std::ranges::find_if(
      all, [&](const ptx::Instruction& one) { return !one.operands.empty() && one.operands[0].name == name; });
  return writer == all.end() ? nullptr : &*writer;
}

}  // namespace

void refuseCopy(const Op& op, const Warp& warp, unsigned lane, std::string deed, Fault::Kind kind) {
  throw RefusedCopy{.fault = {.kind = kind,
                              .site = {.line = op.line, .via = Via::BulkCopy},
                              .position = op.position,
                              .thread = warp.thread(lane),
                              .deed = std::move(deed)}};
}

TensorMap readTensorMap(const Op& op, Warp& warp, unsigned lane, uint64_t address) {
  const Location location = fromGeneric(address);
  if (location.space == Space::Shared)
    refuseCopy(op, warp, lane,
               "names a tensor map in shared memory, which the copy engine cannot read. Copy it to global memory with "
               "tensormap.cp_fenceproxy.");
  if (isOnStack(warp, location))
    refuseCopy(op, warp, lane,
               "names a tensor map on its own stack, which the copy engine cannot read. Declare the parameter const "
               "__grid_constant__, and hand it on by reference.");
  const TensorMapBytes bytes = bytesOfMap(op, warp, lane, location);
  if (bytes == TensorMapBytes{}) refuseCopy(op, warp, lane, "names a tensor map that holds only zeros.");
  const TensorMap map = decodedMap(op, warp, lane, bytes);
  if (const std::string why = whyIllegal(map); !why.empty())
    refuseCopy(op, warp, lane, fmt::format("names a tensor map that is not legal: {}.", why));
  return map;
}

std::optional<TensorMap> tensorMapAmongArguments(const Builder& b, const ptx::Operand& address) {
  constexpr int kMostSteps = 8;
  const ptx::Operand* source = &address.parts.front();
  uint64_t offset = address.bits;
  for (int step = 0; step < kMostSteps && source->kind == ptx::Operand::Kind::Register; ++step) {
    const ptx::Instruction* writer = onlyWriterOf(b.frame(), source->name);
    if (writer == nullptr) return std::nullopt;
    const bool addsLiteral = writer->opcode == "add" && writer->operands.size() == 3 && writer->operands[2].isLiteral();
    const bool moves = (writer->opcode == "mov" || writer->opcode == "cvta") && writer->operands.size() == 2;
    if (!addsLiteral && !moves) return std::nullopt;
    if (addsLiteral) offset += writer->operands[2].bits;
    source = &writer->operands[1];
  }
  const auto parameter = b.frame().kernelParameters.find(source->name);
  if (parameter == b.frame().kernelParameters.end()) return std::nullopt;
  const auto bytes = b.memory().parameters().subspan(parameter->second);
  offset += source->bits;
  if (offset > bytes.size() || !isMarkedTensorMap(bytes.subspan(offset))) return std::nullopt;
  return decodeTensorMap(bytes.subspan(offset).first<TensorMap::kBytes>());
}

void decodeTensorMapChange(Builder& b) {
  if (b.take("cp_fenceproxy")) {
    b.takeAll();
    emitMapChange(b, runPublish, {.in = {addressOf(b, b.operand(0)), addressOf(b, b.operand(1))}});
    return;
  }
  b.needOneOf({"replace"});
  b.ignore({"tile", "b1024"});
  const auto field = static_cast<MapField>(
      b.needOneOf({"global_address", "rank", "box_dim", "global_dim", "global_stride", "element_stride", "elemtype",
                   "interleave_layout", "swizzle_mode", "fill_mode"}));
  const std::optional<Space> space = takeAddressSpace(b, b.operand(0));
  const uint64_t axis = b.operandCount() > 2 ? b.operand(1).bits : 0;
  const ptx::Operand& value = b.operand(b.operandCount() - 1);
  const auto isBelow = [&](size_t count) { return value.isLiteral() && value.bits < count; };
  if (axis >= TensorMap::kMaxRank || (field == MapField::Type && !isBelow(kTypesOfPtx.size())) ||
      (field == MapField::Swizzle && !isBelow(kSwizzlesOfPtx.size())))
    throw Undecodable{"that value is not one of Hopper's"};
  emitMapChange(b, runReplace,
                {.in = {addressOf(b, b.operand(0)), b.source(value, b.takeType())},
                 .variant = static_cast<uint8_t>(field),
                 .space = space,
                 .offset = axis});
}

}  // namespace warpdial::trace
