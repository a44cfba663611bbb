// The calls that make a graph, join its nodes, and launch it.
#include "engine/program/runtime/graph.h"
#include "engine/program/runtime/versions.h"

namespace warpdial::runtime {
namespace {

/// With no list to fill, CUDA's calls give the count alone. A list that is too long is padded with nulls.
void giveNodes(std::span<const cudaGraphNode_t> nodes, cudaGraphNode_t* list, size_t* count) {
  const size_t room = std::exchange(given(count), nodes.size());
  if (list == nullptr) return;
  *count = std::min(room, nodes.size());
  std::fill(std::copy_n(nodes.begin(), *count, list), list + room, nullptr);
}

template <typename Wanted>
std::vector<cudaGraphNode_t> nodesWhere(const Graph& graph, Wanted wanted) {
  std::vector<cudaGraphNode_t> found;
  for (const auto& [handle, node] : graph.nodes)
    if (wanted(node)) found.push_back(handle);
  return found;
}

/// Every edge is a full dependency here, which is all that a weaker one may be.
void giveEdgeData(cudaGraphEdgeData* edges, size_t count) {
  if (edges != nullptr) std::fill_n(edges, count, cudaGraphEdgeData{});
}

cudaGraphExec_t instantiate(cudaGraph_t graph, uint64_t flags) {
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) lack("a graph that is launched from the device");
  return handles<Executable>().add(
      std::make_shared<Executable>(Executable{.graph = snapshotOf(graphOf(graph)), .flags = flags}));
}

/// Nodes are paired in the order of their making.
cudaGraphExecUpdateResultInfo compareGraphs(const Graph& old, const Graph& fresh) {
  if (old.nodes.size() != fresh.nodes.size()) return {.result = cudaGraphExecUpdateErrorTopologyChanged};
  std::map<cudaGraphNode_t, cudaGraphNode_t> pairs;
  auto next = old.nodes.begin();
  for (const auto& [handle, node] : fresh.nodes) pairs[handle] = (next++)->first;
  for (const auto& [handle, node] : fresh.nodes) {
    const Node& before = old.nodes.at(pairs[handle]);
    if (!std::ranges::equal(node.dependencies, before.dependencies, {},
                            [&](cudaGraphNode_t one) { return pairs[one]; }))
      return {.result = cudaGraphExecUpdateErrorTopologyChanged, .errorNode = handle};
    if (node.work.index() != before.work.index())
      return {.result = cudaGraphExecUpdateErrorNodeTypeChanged, .errorNode = handle};
  }
  return {.result = cudaGraphExecUpdateSuccess};
}

}  // namespace
}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return call([&] {
    require(flags == 0, "the flags must be 0");
    given(graph) = createGraph()->handle;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call([&] { destroyGraph(graph); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return call([&] { given(clone) = cloneOf(graphOf(graph))->handle; });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t clone) {
  return call([&] {
    const auto found = nodesWhere(graphOf(clone), [&](const Node& one) { return one.original == original; });
    require(original != nullptr && !found.empty(), "the graph has no clone of that node");
    given(node) = found.front();
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return call([&] { destroyNode(node); });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return call([&] { given(type) = typeOf(nodeOf(node).work); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return call([&] { giveNodes(nodesWhere(graphOf(graph), [](const Node&) { return true; }), nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  const auto isRoot = [](const Node& node) { return node.dependencies.empty(); };
  return call([&] { giveNodes(nodesWhere(graphOf(graph), isRoot), nodes, count); });
}

cudaError_t WARPDIAL_LATEST(cudaGraphGetEdges, _v2)(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                                    cudaGraphEdgeData* edges, size_t* count) {
  return call([&] {
    std::vector<cudaGraphNode_t> sources;
    std::vector<cudaGraphNode_t> targets;
    for (const auto& [handle, node] : graphOf(graph).nodes) {
      sources.insert(sources.end(), node.dependencies.begin(), node.dependencies.end());
      targets.resize(sources.size(), handle);
    }
    size_t room = given(count);
    giveEdgeData(edges, room);
    giveNodes(sources, from, &room);
    giveNodes(targets, to, count);
  });
}

cudaError_t WARPDIAL_LATEST(cudaGraphNodeGetDependencies, _v2)(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                               cudaGraphEdgeData* edges, size_t* count) {
  return call([&] {
    giveEdgeData(edges, given(count));
    giveNodes(nodeOf(node).dependencies, nodes, count);
  });
}

cudaError_t WARPDIAL_LATEST(cudaGraphNodeGetDependentNodes, _v2)(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                                 cudaGraphEdgeData* edges, size_t* count) {
  const auto follows = [&](const Node& other) { return std::ranges::count(other.dependencies, node) != 0; };
  return call([&] {
    giveEdgeData(edges, given(count));
    giveNodes(nodesWhere(graphAround(node), follows), nodes, count);
  });
}

cudaError_t WARPDIAL_LATEST(cudaGraphAddDependencies, _v2)(cudaGraph_t handle, const cudaGraphNode_t* from,
                                                           const cudaGraphNode_t* to,
                                                           const cudaGraphEdgeData* /*edges*/, size_t count) {
  return call([&] {
    Graph& graph = graphOf(handle);
    for (size_t i = 0; i < count; ++i) {
      graph.at(listOf(from, count)[i]);
      auto& dependencies = graph.at(listOf(to, count)[i]).dependencies;
      require(from[i] != to[i] && std::ranges::count(dependencies, from[i]) == 0,
              "the edge exists already, or is a loop");
      dependencies.push_back(from[i]);
    }
  });
}

cudaError_t WARPDIAL_LATEST(cudaGraphRemoveDependencies, _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                              const cudaGraphNode_t* to,
                                                              const cudaGraphEdgeData* /*edges*/, size_t count) {
  return call([&] {
    for (size_t i = 0; i < count; ++i) {
      auto& dependencies = graphOf(graph).at(listOf(to, count)[i]).dependencies;
      require(std::erase(dependencies, listOf(from, count)[i]) != 0, "there is no such edge");
    }
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return call([&] { given(executable) = instantiate(graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return call([&] { given(executable) = instantiate(graph, flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return call([&] {
    given(parameters).errNode_out = nullptr;
    parameters->result_out = cudaGraphInstantiateError;
    given(executable) = instantiate(graph, parameters->flags);
    parameters->result_out = cudaGraphInstantiateSuccess;
  });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return call([&] { given(flags) = handles<Executable>().at(executable)->flags; });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result) {
  return call([&] {
    Graph& old = *handles<Executable>().at(executable)->graph;
    const std::shared_ptr<Graph> fresh = snapshotOf(graphOf(graph));
    given(result) = compareGraphs(old, *fresh);
    // Programs try an update first, and instantiate afresh if it fails, so this is no finding.
    if (result->result != cudaGraphExecUpdateSuccess) throw Failure{.code = cudaErrorGraphExecUpdateFailure};
    auto next = fresh->nodes.begin();
    for (auto& [handle, node] : old.nodes) node.work = (next++)->second.work;
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t /*stream*/) {
  return call([&] { handles<Executable>().at(executable); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  const cudaError_t result =
      call([&] { submit(stream, ChildWork{.graph = handles<Executable>().at(executable)->graph}); });
  if (result != cudaSuccess) markRefusalSeen();
  return result;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return call([&] { handles<Executable>().remove(executable); });
}

/// A graph's memory is not kept in a pool, so there is none to give back.
cudaError_t cudaDeviceGraphMemTrim(int device) {
  return call([&] { checkDevice(device); });
}

}  // extern "C"
