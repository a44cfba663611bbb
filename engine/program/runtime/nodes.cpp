#include "engine/program/runtime/nodes.h"

#include <cstring>

#include "engine/program/runtime/copy_shapes.h"
#include "engine/program/runtime/modules.h"

namespace warpdial::runtime {
namespace {

void checkSameType(const Node& node, const Work& work) {
  require(node.work.index() == work.index(), "the node is of another type");
}

cudaPitchedPtr pitchedPointerOf(const protocol::Box& box) {
  const size_t rows = box.slices > 1 && box.rowPitch != 0 ? box.slicePitch / box.rowPitch : box.rows;
  return {.ptr = pointerTo(box.address), .pitch = box.rowPitch, .xsize = box.rowBytes, .ysize = rows};
}

}  // namespace

void setWork(cudaGraphNode_t node, Work work) {
  checkSameType(nodeOf(node), work);
  if (auto* child = std::get_if<ChildWork>(&work)) child->graph = cloneOf(*child->graph);
  nodeOf(node).work = std::move(work);
}

void setWork(cudaGraphExec_t executable, cudaGraphNode_t node, Work work) {
  Node& copy = handles<Executable>().at(executable)->graph->at(node);
  checkSameType(copy, work);
  if (auto* child = std::get_if<ChildWork>(&work)) child->graph = snapshotOf(*child->graph);
  copy.work = std::move(work);
}

#if CUDART_VERSION >= 12020
Work workOf(cudaGraphNodeParams& parameters) {
  const auto& kernel = parameters.kernel;
  const auto& fill = parameters.memset;
  switch (parameters.type) {
    case cudaGraphNodeTypeEmpty: return {};
    case cudaGraphNodeTypeKernel:
      return kernelWork({.func = kernel.func,
                         .gridDim = kernel.gridDim,
                         .blockDim = kernel.blockDim,
                         .sharedMemBytes = kernel.sharedMemBytes,
                         .kernelParams = kernel.kernelParams,
                         .extra = kernel.extra});
    case cudaGraphNodeTypeMemcpy: return volumeCopy(parameters.memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
      return elementFill({.dst = fill.dst,
                          .pitch = fill.pitch,
                          .value = fill.value,
                          .elementSize = fill.elementSize,
                          .width = fill.width,
                          .height = fill.height});
    case cudaGraphNodeTypeHost: return hostWork({.fn = parameters.host.fn, .userData = parameters.host.userData});
    case cudaGraphNodeTypeGraph: return childWork(parameters.graph.graph);
    case cudaGraphNodeTypeWaitEvent: return WaitWork{.event = parameters.eventWait.event};
    case cudaGraphNodeTypeEventRecord: return RecordWork{.event = parameters.eventRecord.event};
    case cudaGraphNodeTypeMemFree: return releaseInGraph(parameters.free.dptr);
    case cudaGraphNodeTypeMemAlloc: {
      cudaMemAllocNodeParams wanted{.poolProps = parameters.alloc.poolProps, .bytesize = parameters.alloc.bytesize};
      const AllocateWork work = allocationInGraph(wanted);
      parameters.alloc.dptr = wanted.dptr;
      return work;
    }
    default: lack("a graph node that is conditional, or for an external semaphore");
  }
}
#endif

cudaKernelNodeParams kernelParametersOf(Node& node) {
  auto& work = workIn<KernelWork>(node);
  node.argumentPointers.clear();
  for (const auto& [offset, bytes] : kernelOf(work.function).facts.value().parameters)
    node.argumentPointers.push_back(&work.request.arguments[offset]);
  const protocol::KernelShape& shape = work.request.shape;
  return {.func = const_cast<void*>(work.function),
          .gridDim = dim3(shape.grid[0], shape.grid[1], shape.grid[2]),
          .blockDim = dim3(shape.block[0], shape.block[1], shape.block[2]),
          .sharedMemBytes = static_cast<unsigned>(shape.sharedBytes),
          .kernelParams = node.argumentPointers.data()};
}

cudaMemcpy3DParms parametersOf(const CopyWork& copy) {
  return {.srcPtr = pitchedPointerOf(copy.from),
          .dstPtr = pitchedPointerOf(copy.to),
          .extent = {.width = copy.to.rowBytes, .height = copy.to.rows, .depth = copy.to.slices},
          .kind = copy.direction};
}

cudaMemsetParams parametersOf(const FillWork& fill) {
  cudaMemsetParams parameters{.dst = pointerTo(fill.to.address),
                              .pitch = fill.to.rowPitch,
                              .elementSize = static_cast<unsigned>(fill.pattern.size()),
                              .width = fill.to.rowBytes / fill.pattern.size(),
                              .height = fill.to.rows};
  std::memcpy(&parameters.value, fill.pattern.data(), fill.pattern.size());
  return parameters;
}

}  // namespace warpdial::runtime
