// Graphs: captured, built node by node, changed, cloned and nested.
#include "show.h"

cudaStream_t stream, side;
int* values;

size_t nodeCount(cudaGraph_t graph) {
  size_t count = 0;
  cudaGraphGetNodes(graph, nullptr, &count);
  return count;
}

int run(cudaGraphExec_t executable) {
  cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  return valueAt(values);
}

int runOnce(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  const int result = run(executable);
  cudaGraphExecDestroy(executable);
  return result;
}

cudaStreamCaptureStatus statusOf(cudaStream_t which) {
  cudaStreamCaptureStatus status;
  cudaStreamIsCapturing(which, &status);
  return status;
}

cudaGraph_t captureSteps(int amount, int steps) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(values, 0, 4, stream);
  for (int i = 0; i < steps; ++i) add<<<1, 1, 0, stream>>>(values, amount);
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

void capturing() {
  int* pinned;
  cudaMallocHost(&pinned, 8);
  cudaEvent_t fork, join;
  cudaEventCreate(&fork);
  cudaEventCreate(&join);
  cudaGraph_t graph;
  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  cudaMemcpyAsync(values, pinned, 4, cudaMemcpyHostToDevice, stream);
  cudaEventRecord(fork, stream);
  cudaStreamWaitEvent(side, fork);
  SHOW(statusOf(side));
  times<<<1, 1, 0, side>>>(values, 3);
  add<<<1, 1, 0, stream>>>(values + 1, 1);
  cudaEventRecord(join, side);
  cudaStreamWaitEvent(stream, join);
  cudaMemcpyAsync(pinned + 1, values, 4, cudaMemcpyDeviceToHost, stream);
  cudaLaunchHostFunc(
      stream, [](void* data) { static_cast<int*>(data)[0] = static_cast<int*>(data)[1] + 1; }, pinned);
  TRY(cudaStreamEndCapture(stream, &graph));
  SHOW(statusOf(side));
  size_t count = 0;
  cudaGraphGetRootNodes(graph, nullptr, &count);
  SHOW(nodeCount(graph) * 10 + count);
  SHOW(valueAt(values + 1));
  cudaGraphExec_t executable;
  TRY(cudaGraphInstantiate(&executable, graph));
  TRY(cudaGraphDestroy(graph));
  pinned[0] = 2;
  SHOW(run(executable));
  SHOW(run(executable));
  SHOW(valueAt(values + 1));

  TRY(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
  TRY(cudaStreamEndCapture(stream, &graph));
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  TRY(cudaStreamSynchronize(stream));
  SHOW(statusOf(stream));
  TRY(add<<<1, 1, 0, stream>>>(values, 1));
  TRY(cudaStreamEndCapture(stream, &graph));
  SHOW(graph == nullptr);

  int* other;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  TRY(cudaMalloc(&other, 4));
  TRY(cudaStreamEndCapture(stream, &graph));
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  TRY(cudaMalloc(&other, 4));
  TRY(cudaStreamEndCapture(stream, &graph));
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  TRY(add<<<1, 1>>>(values, 1));
  TRY(cudaStreamEndCapture(stream, &graph));
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  TRY(cudaDeviceSynchronize());
  TRY(cudaStreamEndCapture(stream, &graph));
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  TRY(add<<<1, 2000, 0, stream>>>(values, 1));
  TRY(cudaStreamEndCapture(stream, &graph));
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaEventRecord(fork, stream);
  TRY(cudaEventQuery(fork));
  TRY(cudaStreamEndCapture(stream, &graph));
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaEventRecord(fork, stream);
  cudaStreamWaitEvent(side, fork);
  add<<<1, 1, 0, side>>>(values, 1);
  TRY(cudaStreamEndCapture(stream, &graph));
  SHOW(statusOf(stream) * 10 + statusOf(side));
  cudaStreamCreate(&stream);
  cudaStreamCreate(&side);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  TRY(cudaMallocAsync(&other, 4, stream));
  cudaMemsetAsync(other, 0, 4, stream);
  add<<<1, 1, 0, stream>>>(other, 77);
  cudaMemcpyAsync(values, other, 4, cudaMemcpyDeviceToDevice, stream);
  TRY(cudaFreeAsync(other, stream));
  cudaStreamEndCapture(stream, &graph);
  SHOW(nodeCount(graph));
  cudaGraphInstantiate(&executable, graph);
  SHOW(run(executable) + run(executable));
}

void building() {
  cudaGraph_t graph, clone, outer;
  cudaGraphCreate(&graph, 0);
  int amount = 4;
  void* arguments[] = {&values, &amount};
  cudaKernelNodeParams kernel = {reinterpret_cast<void*>(times), dim3(1), dim3(1), 0, arguments, nullptr};
  const cudaMemsetParams fill = {values, 0, 0x0102, 2, 2, 1};
  cudaGraphNode_t multiply, set, increase, empty, copy, found, child;
  // The nodes are made in another order than they must run in.
  TRY(cudaGraphAddKernelNode(&multiply, graph, nullptr, 0, &kernel));
  TRY(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
  kernel.func = reinterpret_cast<void*>(add);
  amount = 1;
  TRY(cudaGraphAddKernelNode(&increase, graph, &set, 1, &kernel));
  TRY(cudaGraphAddDependencies(graph, &increase, &multiply, nullptr, 1));
  TRY(cudaGraphAddDependencies(graph, &increase, &multiply, nullptr, 1));
  TRY(cudaGraphAddEmptyNode(&empty, graph, &multiply, 1));
  TRY(cudaGraphAddMemcpyNode1D(&copy, graph, &empty, 1, values + 2, values, 4, cudaMemcpyDeviceToDevice));
  size_t edges = 0;
  cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
  SHOW(edges);
  SHOW(runOnce(graph));
  SHOW(valueAt(values + 2));
  cudaKernelNodeParams read;
  TRY(cudaGraphKernelNodeGetParams(multiply, &read));
  SHOW(*static_cast<int*>(read.kernelParams[1]));
  TRY(cudaGraphKernelNodeGetParams(set, &read));

  TRY(cudaGraphClone(&clone, graph));
  TRY(cudaGraphNodeFindInClone(&found, increase, clone));
  amount = 2;
  TRY(cudaGraphKernelNodeSetParams(found, &kernel));
  SHOW(runOnce(clone) - runOnce(graph));

  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  amount = 10;
  TRY(cudaGraphExecKernelNodeSetParams(executable, increase, &kernel));
  TRY(cudaGraphExecKernelNodeSetParams(executable, found, &kernel));
  SHOW(run(executable));
  TRY(cudaGraphNodeSetEnabled(executable, multiply, 0));
  SHOW(run(executable));

  cudaGraphCreate(&outer, 0);
  TRY(cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, graph));
  TRY(cudaGraphAddKernelNode(&found, outer, &set, 1, &kernel));
  TRY(cudaGraphAddKernelNode(&found, outer, &child, 1, &kernel));
  cudaGraphNodeType type;
  cudaGraphNodeGetType(child, &type);
  SHOW(type);
  TRY(cudaGraphDestroyNode(copy));
  SHOW(nodeCount(graph));
  SHOW(runOnce(outer));
  TRY(cudaGraphAddDependencies(graph, &multiply, &set, nullptr, 1));
  TRY(cudaGraphInstantiate(&executable, graph));
  TRY(cudaGraphRemoveDependencies(graph, &multiply, &set, nullptr, 1));
  TRY(cudaGraphRemoveDependencies(graph, &multiply, &set, nullptr, 1));
  TRY(cudaGraphLaunch(nullptr, stream));
}

void updating() {
  cudaGraphExec_t executable;
  cudaGraphExecUpdateResultInfo result;
  cudaGraphInstantiate(&executable, captureSteps(1, 3));
  SHOW(run(executable));
  TRY(cudaGraphExecUpdate(executable, captureSteps(5, 3), &result));
  SHOW(run(executable));
  TRY(cudaGraphExecUpdate(executable, captureSteps(5, 4), &result));
  SHOW(result.result);
  SHOW(run(executable));
}

int main() {
  cudaStreamCreate(&stream);
  cudaStreamCreate(&side);
  values = deviceZeros(4);
  capturing();
  building();
  updating();
}
