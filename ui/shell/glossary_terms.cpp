#include "ui/shell/glossary.h"

namespace warpdial::ui {
namespace {

/// One term a line: its name, perhaps its pattern in braces, a colon, and its meaning. A line that starts with a space
/// goes on from the one before.
constexpr const char* kGlossaryText = R"(
Thread: One run of the kernel, with its own index and variables.
Block: A group of up to 1,024 threads that run on one SM. They can share memory, and wait for each other at a barrier.
Grid: All the blocks of one launch.
Kernel: A function that the GPU runs once for every thread.
Launch: One call of a kernel, with its grid, its block and its arguments.
Guard {guards?}: A test such as if (i < n), which stops the threads that have no element of their own.
Row-major {row-major}: Of a picture or a matrix: stored row after row, so that element (x, y) has the index
  y * width + x.
Warp {warps?}: 32 threads of a block that run each instruction together.
Lane {lanes?}: One thread's place in its warp, from 0 to 31.
Idle lane {idle lanes?}: A place in a block's last warp that has no thread, since the block is no multiple of 32.
Inactive lane {inactive}: A lane that sits an instruction out, because its thread took another path or has ended.
Divergence {diverge(s|d|nt|nce)?}: The lanes of a warp take different paths. The warp then runs each path in turn.
Barrier {barriers?}: A call of __syncthreads(). No thread of the block goes on until all have come to it.
Shuffle {shuffles?}: An instruction by which the lanes of a warp read each other's registers.
Atomic {atomics?}: A read, change and write of one word that no other thread can come between. Atomics on one word
  take turns.
SM {SMs?}: A streaming multiprocessor: one of the GPU's cores. Each block runs on one.
Occupancy {occupancy}: The warps that an SM holds at once, as a share of the most that it could. More of them hide
  more waiting.
Wave {waves?}: The blocks that the whole GPU holds at once. A larger grid runs in several waves.
Idle SMs {idle SMs}: The time that is lost at a launch's end, when the last wave does not fill the GPU.
Starting blocks {starting blocks}: The GPU starts blocks at a limited rate, which holds back a grid of very many short
  ones.
Launch overhead {launch overhead}: The few microseconds that any launch takes, even with nothing to do.
Instruction issue {instruction issue}: An SM starts at most four warps' instructions in a cycle, of whatever kind.
Cycle: One tick of an SM's clock: about half a nanosecond.
Latency {latency}: The time from asking for a value to having it. An SM hides it by running other warps meanwhile.
In flight {in flight}: Of a load: asked for, and not yet answered. More bytes in flight hide more latency.
Cache {cache[sd]?}: A small, fast memory that keeps a copy of what was used lately, so that using it again is cheap.
Array of structs {array of structs|AoS}: A layout in which each item's fields lie together. A warp that reads one field
  also moves the others.
Struct of arrays {struct of arrays|SoA}: A layout with one array for each field, so that a warp's reads of a field
  coalesce.
Stencil: A kernel in which each output is a weighted sum of the inputs around it.
Convolution: A stencil whose weights, the filter, are a small matrix that slides over a picture.
Reduction: Combining many values into one, such as their sum.
Scan {prefix sums?|scan}: Running totals: each output is the sum of the inputs up to its place. It is also called a prefix
  sum.
Softmax: Turns a row of scores into weights that sum to 1: each one's exponential, over the sum of them all.
Attention: Scores each query against every key, and sums the values with the softmax of those scores as weights.
Fusion {fus(ion|ed?|es|ing)}: Doing the work of several kernels in one, so that what lies between them stays off global
  memory.
Sparse matrix {sparse( matrix)?|SpMV}: A matrix that is mostly zeros, so that only the other elements are stored. SpMV multiplies one
  by a vector.
CSR {CSR}: Compressed sparse rows: a sparse matrix's values and their columns, row after row, and where each row starts.
ELL {ELL}: A sparse matrix with every row filled up to the longest and stored column by column, so that neighbouring
  rows' reads coalesce.
Rung {rungs?}: One of a kernel's versions, from the plain one to the tuned one. The knobs choose which of them runs.
General form {general form}: The version of a kernel that is right in any block and grid. It runs where the shorter
  one would be wrong.
Prediction: A lesson's question, which you answer before you see what happens.
Exercise: A kernel for you to write, mend or make fast. It is checked as you type.
Tensor core {tensor cores?}: A unit of an SM that multiplies small matrices for a whole warp.
Fragment {fragments?}: A lane's share of a matrix that a tensor core multiplies. It lies in that lane's registers.
mma {w?mma}: The instruction by which one warp multiplies fragments on a tensor core. wmma is an older form, which does
  not say which lane holds which element.
ldmatrix {(ld|st)matrix}: Loads up to four 8×8 tiles from shared memory as fragments. stmatrix stores them.
Warpgroup {warpgroups?}: Four warps in a row, of which the first has a number that divides by four.
wgmma {wgmma}: The instruction by which a warpgroup multiplies tiles straight from shared memory. The warps go on while
  it runs, and must wait for it before they use the sums.
cp.async {cp.async}: Copies up to 16 bytes a lane from global to shared memory, while the warp goes on.
TMA {TMA}: The tensor memory accelerator. One thread asks it to copy a whole tile between global and shared memory.
Tensor map {tensor maps?}: Tells the TMA an array's shape, the box that one copy moves, and its swizzle.
mbarrier {mbarriers?}: A barrier in shared memory that counts arrivals and the bytes of copies. When all have come, one
  phase ends and the next begins.
Stage {stages?}: One of the places in shared memory that a pipeline fills in turn, so that some fill while one is read.
  In Step, a stage is one row of the picture of memory.
Producer {producers?|consumers?}: A warp that only starts copies. The consumers are the warps that compute on them.
Cluster {clusters?}: A few blocks that run at once on neighbouring SMs, and can reach each other's shared memory.
Multicast {multicasts?}: A copy that reads global memory once, and writes the shared memory of several blocks of a
  cluster.
Host: The CPU and its memory.
Device: The GPU and its memory.
Stream {streams?}: A queue of copies and launches that run in order. Work in different streams may overlap.
Bus {bus}: The link between the host and the device. It is far slower than the device's own memory.
Pinned memory {pinned (memory|transfers)}: Host memory that the GPU can copy from directly.
Pageable memory {pageable}: Ordinary host memory. The driver copies it into pinned memory before it can cross the bus.
Global memory: The GPU's large memory, which all threads can reach. It lies in DRAM, behind the L2 and the L1.
Shared memory: A small, fast memory on the SM. Each block has its own part, which all of its threads can reach.
Local memory {local memory}: Global memory that is private to one thread. It holds what does not fit in registers.
Constant memory {constant (memory|cache)}: A small read-only memory that is quick when all lanes of a warp want the
  same word.
Texture {textures?}: A read-only view of global memory. Its hardware can clamp coordinates and blend neighbours.
Register: The fastest place for a value, private to one thread. The more that a thread needs, the fewer warps fit on
  an SM.
Spill {spill(s|ed)?}: A value that the compiler keeps in local memory, for lack of registers.
DRAM {DRAM}: The memory chips beside the GPU, which hold global memory.
DRAM page {DRAM pages?|scattered DRAM}: About 1 KiB that DRAM opens at once. It can open only so many a second, so
  scattered reads are slow.
L1 {L1}: The cache on each SM. It is the same hardware as shared memory.
L2 {L2}: The cache that all SMs share, in front of DRAM. It is cold if it was emptied before a timing, and otherwise
  warm.
Cache line {cache lines?}: 128 aligned bytes, or four sectors. The L1 serves one line in a cycle.
Sector {sectors?}: 32 aligned bytes: the least that global memory moves. A request pays for every sector that it
  touches, used or not.
Coalesced {(un)?coalesce[sd]?}: Of a warp's global access: its lanes use the whole of each sector that it moves.
Word: 4 bytes, such as one float or one int.
Load: A read from memory.
Store: A write to memory.
Request {requests?}: One load or store by one warp: up to 32 addresses, one for each active lane.
Iteration: Which time round a loop it is. A warp's requests on one line are counted from 0.
Stride: The distance between the elements that neighbouring lanes use.
Bank {banks?}: One of the 32 slices of shared memory. Neighbouring 4-byte words lie in neighbouring banks, and a bank
  serves one word at a time.
Bank conflict {conflicts?|[0-9]+-way}: Lanes of one request want different words of one bank. In an 8-way conflict the
  request takes 8 passes where one would do.
Pass {pass(es)?}: One turn of shared memory at a request, in which each bank serves one word. In Step, a pass of a
  loop is one time round it.
Wavefront {wavefronts?}: NVIDIA's name for one pass of a warp's request through shared memory. Lanes that want
  different words of one bank need a pass each: that is a bank conflict.
Broadcast {broadcasts?}: Several lanes want the very same word, and all get it in one pass.
Tile: The part of an array that one block works on, often copied to shared memory first.
Halo {halos?}: The elements beyond a tile's edge that its threads also need.
Padding {padding}: Unused elements after each row of an array, which move the next row to other banks.
Swizzle {swizzl(e|es|ed|ing)}: Keeping each row's elements in another order, such as column x XOR y, so that a column
  spreads over the banks.
Bandwidth: Useful bytes over time, in GB/s. A GB is 10⁹ bytes.
Useful bytes {useful bytes?}: The bytes that the problem must read and write, however many the kernel really moves.
Peak {peak}: The most that the GPU's DRAM could move: its clock times the width of its bus. No kernel quite reaches
  it.
FLOP {G?FLOP}: One floating-point operation. A multiply-add counts as two, and a GFLOP is 10⁹.
FP32 {FP32}: Arithmetic on floats, of 32 bits. FP64 is on doubles.
Intensity {intensity}: The FLOP that a kernel does for each byte that it moves.
Roofline {roof(s|line)?}: A chart of the most arithmetic that a GPU can do at each intensity. A sloping roof is a
  memory's limit, and the flat one is arithmetic's.
Ridge {ridge}: Where a sloping roof meets the flat one. To its left a kernel waits for memory, and to its right for
  arithmetic.
Measured: Timed just now, on a real GPU.
Recorded {recorded}: Timed earlier on a real GPU, with the same code and settings, and stored.
Estimated {estimated?}: Worked out by a model from the trace, and not timed. It is marked ≈.
Calibrated {calibrated}: Of a profile: its speeds were measured on that GPU, and not taken from data sheets.
Profile: The limits and speeds of one GPU. A stored one stands in for a GPU that is not there.
Counter: A count that the GPU's hardware keeps while a kernel runs.
Trace {trace[dr]?}: A run of the kernel's own instructions on the CPU, which notes every access. The pictures and the
  findings come from it.
Sample: The few blocks that are traced at once. The whole grid is checked afterwards.
Knob: A number or a choice of the kernel that a control sets.
Curve: The speed at each value of the control that was last moved.
Sweep {sweeps?}: The speed at every pair of values of two controls.
Pin: Keeps the present run as the "before", to set later runs against.
Finding: An error or a waste that the trace shows, with its line. Clicking one goes to its block, thread and moment.
Verdict: What can be said of the whole launch: right, wrong, or what was not checked.
Reference: Code or an array that says what a kernel's output should be.
Race {races?}: Two threads use one word, at least one of them writes, and nothing puts them in order. The result may
  differ from run to run.
Fault: Something that a GPU forbids, such as an access out of bounds or at a misaligned address.
Out of bounds {out of bounds}: An access before the start of an array, or past its end.
Misaligned {misaligned}: Of an address: not a multiple of the size of what is read or written there.
Uninitialised {uninitiali[sz]ed|unwritten}: Of memory: read before anything has written to it.
Hang: Threads wait for something that can never happen, so the launch does not end.
Mask: The lanes that a shuffle or a vote names. All of them must take part.
Guess: A part of a launch that your file does not state, so Warpdial chose it. The Launch page changes it.
Explore: The mode that shows what the whole launch costs, as the controls move.
Step: The mode that runs one block line by line, forward and back, and shows each thread's values.
Breakpoint {breakpoints?}: A mark on a line. Play stops when a thread comes to it.
Watch: An expression, such as s[t + gap], whose value the table of threads shows for each thread.
Timeline: In Explore, when each copy and kernel ran. In Step, the bar that shows how far the block has come, with a
  tick at each barrier.
Debug build {debug build}: A second compilation with no optimisation, which says where each variable is. Step runs it,
  and no cost comes from it.
CUDA: NVIDIA's dialect of C++ for its GPUs.
PTX {PTX}: The assembly language that CUDA C++ is compiled to. The tracer runs it.
SASS {SASS}: The machine code of one kind of GPU, made from PTX.
nvcc {nvcc}: NVIDIA's compiler, which builds the code that you ship.
NVRTC {NVRTC}: NVIDIA's compiler as a library. It is quicker than nvcc, and its code may differ a little.
ptxas {ptxas}: The part of NVIDIA's compilers that turns PTX into machine code, and chooses the registers.
Triton: A language for GPU kernels inside Python.
Runner: A small program that runs kernels for the window, on this machine's GPU or on another's.
Access: A load, a store or an atomic, at one place in the source.
Ideal {ideal}: The fewest passes or sectors that could serve a request's bytes.
Traffic {traffic}: The bytes that move between the threads and one kind of memory.
Dynamic shared memory {dynamic shared memory}: Shared memory whose size the launch gives, and not the source.
Managed memory {managed memory}: Memory that both the host and the device can use at one address.
Fence {fences?|__threadfence}: Makes a thread's earlier writes visible to others before its later ones. It waits for
  no thread.
Asynchronous copy {asynchronous cop(y|ies)}: A copy into shared memory that goes on while the thread does. The thread
  must wait for it before it reads.
Trap {traps?}: An instruction that stops the whole launch, as a failed assert does.
Overrun {overruns?}: An access past the end of an array.
threadIdx {threadIdx}: A thread's position in its block, along x, y and z. The block's size is blockDim.
blockIdx {blockIdx}: A block's position in the grid, along x, y and z. The grid's size is gridDim.
Made-up data {made-up}: Buffers that Warpdial filled, since no program did. Where a kernel's work depends on its data,
  yours may differ.
Throttled {throttled}: The GPU lowered its clock during the timing, for heat or power.
Error band {error band}: The range in which nine in ten real times lay, when estimates were tried against a GPU.
OpenMP {OpenMP}: A way to run a loop on all of a CPU's cores. The CPU's side of a comparison uses it.
Find best: Tries other blocks and knobs for the same problem, and moves the controls to the fastest.
Experiment: A kernel with its settings, data and timings. A .warpdial file holds one.
Catalogue: The kernels that can be picked: the built-in ones, and those of a teacher's folders.
Play: In Step, goes on by itself until a breakpoint or the block's end.
Memory in motion: The view of Step that shows arrays with their values, and lines from what was read to what was
  written.
Not set yet {not set yet}: The variable is declared, but this thread has not given it a value.
Out of scope {out of scope}: The variable does not exist at the line where this thread stands.
)";

std::vector<Term> readGlossary() {
  std::vector<Term> terms;
  for (const QString& line : QString(kGlossaryText).replace("\n  ", " ").split('\n', Qt::SkipEmptyParts)) {
    const QString head = line.section(": ", 0, 0);
    Term term{.name = head.section(" {", 0, 0), .meaning = line.section(": ", 1)};
    if (head.endsWith('}')) {
      const QString pattern = QString("\\b(%1)\\b").arg(head.section(" {", 1).chopped(1));
      term.pattern = QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption);
    }
    terms.push_back(std::move(term));
  }
  std::ranges::sort(terms, {}, [](const Term& term) { return term.name.toLower(); });
  return terms;
}

}  // namespace

const std::vector<Term>& glossaryTerms() {
  static const std::vector<Term> kTerms = readGlossary();
  return kTerms;
}

}  // namespace warpdial::ui
