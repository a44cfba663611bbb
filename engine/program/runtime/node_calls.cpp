// The calls that add a node to a graph, and that read one back.
#include "engine/program/runtime/copy_shapes.h"
#include "engine/program/runtime/modules.h"
#include "engine/program/runtime/nodes.h"
#include "engine/program/runtime/versions.h"

using namespace warpdial::runtime;

extern "C" {

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* parameters) {
  return call([&] { given(node) = addNode(graphOf(graph), listOf(after, count), kernelWork(given(parameters))); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* parameters) {
  return call([&] { given(node) = addNode(graphOf(graph), listOf(after, count), volumeCopy(given(parameters))); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, void* to, const void* from, size_t bytes, cudaMemcpyKind direction) {
  return call(
      [&] { given(node) = addNode(graphOf(graph), listOf(after, count), plainCopy(to, from, bytes, direction)); });
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                           size_t count, const void* symbol, const void* from, size_t bytes,
                                           size_t offset, cudaMemcpyKind direction) {
  return call([&] {
    given(node) = addNode(graphOf(graph), listOf(after, count), copyToSymbol(symbol, from, bytes, offset, direction));
  });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                             size_t count, void* to, const void* symbol, size_t bytes, size_t offset,
                                             cudaMemcpyKind direction) {
  return call([&] {
    given(node) = addNode(graphOf(graph), listOf(after, count), copyFromSymbol(to, symbol, bytes, offset, direction));
  });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* parameters) {
  return call([&] { given(node) = addNode(graphOf(graph), listOf(after, count), elementFill(given(parameters))); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* parameters) {
  return call([&] { given(node) = addNode(graphOf(graph), listOf(after, count), hostWork(given(parameters))); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                        size_t count, cudaEvent_t event) {
  return call([&] { given(node) = addNode(graphOf(graph), listOf(after, count), RecordWork{.event = event}); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                      size_t count, cudaEvent_t event) {
  return call([&] { given(node) = addNode(graphOf(graph), listOf(after, count), WaitWork{.event = event}); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       size_t count, cudaGraph_t child) {
  return call([&] { given(node) = addNode(graphOf(graph), listOf(after, count), childWork(child)); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, cudaMemAllocNodeParams* parameters) {
  return call(
      [&] { given(node) = addNode(graphOf(graph), listOf(after, count), allocationInGraph(given(parameters))); });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                    size_t count, void* pointer) {
  return call([&] { given(node) = addNode(graphOf(graph), listOf(after, count), releaseInGraph(pointer)); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count) {
  return call([&] { given(node) = addNode(graphOf(graph), listOf(after, count), {}); });
}

#if CUDART_VERSION >= 12020
cudaError_t WARPDIAL_LATEST(cudaGraphAddNode, _v2)(cudaGraphNode_t* node, cudaGraph_t graph,
                                                   const cudaGraphNode_t* after, const cudaGraphEdgeData* /*edges*/,
                                                   size_t count, cudaGraphNodeParams* parameters) {
  return call([&] { given(node) = addNode(graphOf(graph), listOf(after, count), workOf(given(parameters))); });
}
#endif

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
  return call([&] { given(parameters) = kernelParametersOf(nodeOf(node)); });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
  return call([&] { given(parameters) = parametersOf(workIn<CopyWork>(nodeOf(node))); });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
  return call([&] { given(parameters) = parametersOf(workIn<FillWork>(nodeOf(node))); });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
  return call([&] { given(parameters) = workIn<HostWork>(nodeOf(node)).function; });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return call([&] { given(event) = workIn<RecordWork>(nodeOf(node)).event; });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return call([&] { given(event) = workIn<WaitWork>(nodeOf(node)).event; });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* graph) {
  return call([&] { given(graph) = workIn<ChildWork>(nodeOf(node)).graph->handle; });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* parameters) {
  return call([&] { given(parameters) = workIn<AllocateWork>(nodeOf(node)).parameters; });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return call([&] { given(static_cast<void**>(pointer)) = workIn<FreeWork>(nodeOf(node)).pointer; });
}

}  // extern "C"
