#include "engine/program/runtime/graph.h"

#include <set>

#include "engine/program/runtime/allocations.h"

namespace warpdial::runtime {
namespace {

/// Each node after those that it depends on, and otherwise in the order of their making. It leaves out any in a cycle.
std::vector<cudaGraphNode_t> runningOrder(const Graph& graph) {
  std::map<cudaGraphNode_t, size_t> waitsFor;
  std::map<cudaGraphNode_t, std::vector<cudaGraphNode_t>> dependents;
  std::set<cudaGraphNode_t> ready;
  for (const auto& [handle, node] : graph.nodes) {
    waitsFor[handle] = node.dependencies.size();
    for (const cudaGraphNode_t dependency : node.dependencies) dependents[dependency].push_back(handle);
    if (node.dependencies.empty()) ready.insert(handle);
  }
  std::vector<cudaGraphNode_t> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const cudaGraphNode_t dependent : dependents[order.back()])
      if (--waitsFor[dependent] == 0) ready.insert(dependent);
  }
  return order;
}

void forgetNode(cudaGraphNode_t handle, const Node& node) {
  if (const auto* child = std::get_if<ChildWork>(&node.work)) destroyGraph(child->graph->handle);
  handles<NodePlace>().remove(handle);
}

}  // namespace

Node& Graph::at(cudaGraphNode_t node) {
  const auto found = nodes.find(node);
  require(found != nodes.end(), "the node is not one of that graph's");
  return found->second;
}

std::shared_ptr<Graph> createGraph() {
  auto graph = std::make_shared<Graph>();
  graph->handle = handles<Graph>().add(graph);
  return graph;
}

void destroyGraph(cudaGraph_t handle) {
  for (const auto& [node, contents] : graphOf(handle).nodes) forgetNode(node, contents);
  handles<Graph>().remove(handle);
}

cudaGraphNode_t addNode(Graph& graph, std::span<const cudaGraphNode_t> dependencies, Work work) {
  for (const cudaGraphNode_t dependency : dependencies) graph.at(dependency);
  require(std::set(dependencies.begin(), dependencies.end()).size() == dependencies.size(),
          "a dependency is named twice");
  if (auto* child = std::get_if<ChildWork>(&work)) child->graph = cloneOf(*child->graph);
  const cudaGraphNode_t handle =
      handles<NodePlace>().add(std::make_shared<NodePlace>(NodePlace{.graph = graph.handle}));
  graph.nodes[handle] = {.work = std::move(work), .dependencies = {dependencies.begin(), dependencies.end()}};
  return handle;
}

void destroyNode(cudaGraphNode_t node) {
  Graph& graph = graphAround(node);
  forgetNode(node, graph.at(node));
  graph.nodes.erase(node);
  for (auto& [handle, other] : graph.nodes) std::erase(other.dependencies, node);
}

cudaGraphNodeType typeOf(const Work& work) {
  // In the order of Work's alternatives.
  constexpr std::array kTypes{cudaGraphNodeTypeEmpty,     cudaGraphNodeTypeKernel, cudaGraphNodeTypeMemcpy,
                              cudaGraphNodeTypeMemset,    cudaGraphNodeTypeHost,   cudaGraphNodeTypeEventRecord,
                              cudaGraphNodeTypeWaitEvent, cudaGraphNodeTypeGraph,  cudaGraphNodeTypeMemAlloc,
                              cudaGraphNodeTypeMemFree};
  static_assert(kTypes.size() == std::variant_size_v<Work>);
  return kTypes.at(work.index());
}

std::shared_ptr<Graph> cloneOf(const Graph& graph) {
  std::shared_ptr<Graph> clone = createGraph();
  std::map<cudaGraphNode_t, cudaGraphNode_t> copies;
  for (const auto& [handle, node] : graph.nodes) copies[handle] = addNode(*clone, {}, node.work);
  for (const auto& [handle, node] : graph.nodes) {
    Node& copy = clone->at(copies[handle]);
    copy.original = handle;
    for (const cudaGraphNode_t dependency : node.dependencies) copy.dependencies.push_back(copies[dependency]);
  }
  return clone;
}

std::shared_ptr<Graph> snapshotOf(const Graph& graph) {
  require(runningOrder(graph).size() == graph.nodes.size(), "the graph has a cycle");
  auto snapshot = std::make_shared<Graph>(graph);
  for (auto& [handle, node] : snapshot->nodes)
    if (auto* child = std::get_if<ChildWork>(&node.work)) child->graph = snapshotOf(*child->graph);
  return snapshot;
}

double runGraph(const Graph& graph, protocol::Queued queued) {
  std::map<cudaGraphNode_t, double> ends;
  double last = queued.startMicroseconds;
  for (const cudaGraphNode_t handle : runningOrder(graph)) {
    const Node& node = graph.nodes.at(handle);
    double time = queued.startMicroseconds;
    for (const cudaGraphNode_t dependency : node.dependencies) time = std::max(time, ends[dependency]);
    if (node.isEnabled) time = perform(node.work, {.stream = queued.stream, .startMicroseconds = time});
    last = std::max(last, ends[handle] = time);
  }
  return last;
}

AllocateWork allocationInGraph(cudaMemAllocNodeParams& parameters) {
  parameters.dptr = allocate(parameters.bytesize, protocol::MemoryKind::Device);
  if (Allocation* allocation = allocationAt(addressOf(parameters.dptr))) allocation->belongsToGraph = true;
  return {.parameters = parameters};
}

FreeWork releaseInGraph(void* pointer) {
  const Allocation* allocation = allocationAt(addressOf(pointer));
  require(pointer == nullptr || (allocation != nullptr && allocation->belongsToGraph),
          "a graph can free only what a graph has allocated");
  return {.pointer = pointer};
}

}  // namespace warpdial::runtime
