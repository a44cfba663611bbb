// A node's work, from the parameters that CUDA's calls give for it, and back.
#pragma once

#include "engine/program/runtime/graph.h"

namespace warpdial::runtime {

/// Fails for a node of another type.
template <typename Kind>
Kind& workIn(Node& node) {
  require(std::holds_alternative<Kind>(node.work), "the node is of another type");
  return std::get<Kind>(node.work);
}

/// Each fails where the node's type would change.
void setWork(cudaGraphNode_t node, Work work);
void setWork(cudaGraphExec_t executable, cudaGraphNode_t node, Work work);

inline ChildWork childWork(cudaGraph_t graph) { return {.graph = handles<Graph>().at(graph)}; }

#if CUDART_VERSION >= 12020
Work workOf(cudaGraphNodeParams& parameters);
#endif

/// Its pointers to the arguments last until the node changes.
cudaKernelNodeParams kernelParametersOf(Node& node);
cudaMemcpy3DParms parametersOf(const CopyWork& copy);
cudaMemsetParams parametersOf(const FillWork& fill);

}  // namespace warpdial::runtime
