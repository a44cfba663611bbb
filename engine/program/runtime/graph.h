// Graphs of work, and the executable copies that are made of them.
#pragma once

#include "engine/program/runtime/handles.h"
#include "engine/program/runtime/work.h"

namespace warpdial::runtime {

struct Node {
  Work work{};
  std::vector<cudaGraphNode_t> dependencies{};
  cudaGraphNode_t original = nullptr;  ///< The node that it was cloned from.
  bool isEnabled = true;
  std::vector<void*> argumentPointers{};  ///< Into a kernel's arguments, once the program has asked for them.
};

struct Graph {
  using Handle = cudaGraph_t;
  static constexpr const char* kName = "graph";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  cudaGraph_t handle = nullptr;
  std::map<cudaGraphNode_t, Node> nodes{};  ///< Handles count up, so these are in the order of their making.

  /// Fails for a node of another graph.
  Node& at(cudaGraphNode_t node);
};

/// What a node's handle stands for.
struct NodePlace {
  using Handle = cudaGraphNode_t;
  static constexpr const char* kName = "graph node";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  cudaGraph_t graph = nullptr;
};

struct Executable {
  using Handle = cudaGraphExec_t;
  static constexpr const char* kName = "executable graph";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  std::shared_ptr<Graph> graph{};  ///< Its nodes go by the handles of those that it was made from.
  uint64_t flags = 0;
};

inline Graph& graphOf(cudaGraph_t handle) { return *handles<Graph>().at(handle); }
inline Graph& graphAround(cudaGraphNode_t node) { return graphOf(handles<NodePlace>().at(node)->graph); }
inline Node& nodeOf(cudaGraphNode_t node) { return graphAround(node).at(node); }

std::shared_ptr<Graph> createGraph();
void destroyGraph(cudaGraph_t handle);
cudaGraphNode_t addNode(Graph& graph, std::span<const cudaGraphNode_t> dependencies, Work work);
void destroyNode(cudaGraphNode_t node);
cudaGraphNodeType typeOf(const Work& work);

/// A copy with handles of its own.
std::shared_ptr<Graph> cloneOf(const Graph& graph);

/// A copy to launch, which later changes to the graph leave alone. Fails if the graph has a cycle.
std::shared_ptr<Graph> snapshotOf(const Graph& graph);

/// The result is when its last node ends.
double runGraph(const Graph& graph, protocol::Queued queued);

/// Sets the address in `parameters`.
AllocateWork allocationInGraph(cudaMemAllocNodeParams& parameters);
FreeWork releaseInGraph(void* pointer);

}  // namespace warpdial::runtime
