// Kernels of PyTorch extensions, on a machine with no PyTorch.
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

Plan planWith(CompilerKind compiler, const std::string& source, const std::string& kernel, const Strings& given) {
  FileRequest request = requestOf(source, kernel, given);
  request.program.compiler = compiler;
  Plan plan = planFile(request);
  EXPECT_EQ(plan.kernel->compiler, compiler) << plan.program().whyNotNvcc;
  return plan;
}

std::string proposed(const Plan& plan, std::string_view name) {
  const auto& proposals = plan.manifest->file().proposals;
  const auto found = std::ranges::find(proposals, name, &Proposal::name);
  if (found == proposals.end()) return "nothing";
  return fmt::format("{}: {}", kBasisNames[found->basis], found->value);
}

class TorchTypes : public ::testing::TestWithParam<CompilerKind> {};
INSTANTIATE_TEST_SUITE_P(Either, TorchTypes, ::testing::Values(CompilerKind::Nvrtc, CompilerKind::Nvcc));

TEST_P(TorchTypes, ComputeAsPyTorchDoes) {
  const std::string source = R"(#include <torch/extension.h>
#include <ATen/cuda/Atomic.cuh>
#include <ATen/native/cuda/block_reduce.cuh>
using namespace torch;
using namespace torch::indexing;
C10_HOST_DEVICE inline float twice(float x) { return 2 * x; }
C10_LAUNCH_BOUNDS_1(64) __global__ void k(float* out, Half* h, c10::BFloat16* b, int64_t* l, uint8_t* bytes, double* d) {
  static_assert(std::is_same<at::acc_type<at::Half, true>, float>::value && std::is_same<acc_type<int, true>, int64_t>::value);
  static_assert(std::is_same<decltype(*h * 2), Half>::value && std::is_same<decltype(*h * 2.f), float>::value);
  __shared__ float partial[2];
  const float sum = at::native::cuda_utils::BlockReduceSum(float(threadIdx.x), partial);
  gpuAtomicAdd(h + 1, 1);
  atomicAdd(b + 1, BFloat16(2));
  gpuAtomicAdd(l, 3);
  gpuAtomicAdd(bytes + 1, 2);
  gpuAtomicMax(d, threadIdx.x);
  __syncthreads();
  if (threadIdx.x != 0) return;
  Half rounded = 2048.f;
  rounded += 1;
  const c10::complex<float> product = c10::complex<float>(1, 2) * c10::complex<float>(3, 4);
  const float all[] = {sum, h[1], b[1], float(*l), float(bytes[1] + bytes[0] + bytes[2]), float(*d), rounded, rounded + 1.f,
                       BFloat16(257.f), std::numeric_limits<Half>::max(), twice(-h[1] < h[1]), float(at::ceil_div(7, 2)),
                       product.imag(), c10::cuda::compat::max(1.f, 5.f), __half2float(h[1]), sqrt(h[1])};
  for (int i = 0; i < 16; ++i) out[i] = all[i];
}
void launch(torch::Tensor t) { TORCH_CHECK(t.is_cuda(), "not on a GPU"); })";
  const Plan plan = planWith(GetParam(), source, "k",
                             {"block=64", "grid=1", "out=f32[16]", "h=f16[2]:zeros", "b=bf16[2]:zeros",
                              "l=i64[1]:zeros", "bytes=u8[4]:zeros", "d=f64[1]:zeros"});
  EXPECT_THAT(tracedOutput<float>(plan),
              ElementsAre(2016, 64, 128, 192, 128, 63, 2048, 2049, 256, 65504, 2, 4, 10, 5, 64, 8));
  EXPECT_THAT(traceAll(plan).findings, Not(::testing::Contains(::testing::Property(&Finding::isError, true))));
  EXPECT_EQ(plan.kernel->parameters[1].element, ElementType::F16);
  EXPECT_EQ(plan.kernel->parameters[2].element, ElementType::BF16);
  EXPECT_THAT(plan.manifest->knobs, IsEmpty());
}

constexpr const char* kTurn = R"(#include <ATen/ATen.h>
template <typename T> using Matrix = at::PackedTensorAccessor64<T, 2, at::RestrictPtrTraits>;
template <typename scalar_t, typename sum_t>
__global__ void turn(const Matrix<scalar_t> in, torch::PackedTensorAccessor32<sum_t, 3> out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int column = 0; row < in.size(0) && column < in.size(1); ++column)
    out[1][column][row] = in[row][column];
}
void launch(at::Tensor a, at::Tensor b) {
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(a.scalar_type(), "turn", [&] {
    turn<scalar_t, at::acc_type<scalar_t, true>><<<2, 32>>>(a.packed_accessor64<scalar_t, 2, at::RestrictPtrTraits>(), b.packed_accessor32<float, 3>());
  });
})";

TEST_P(TorchTypes, AnAccessorsStridesFollowItsSizes) {
  const Plan plan = planWith(
      GetParam(), kTurn, "turn<at::Half, float>",
      {"in.size0=2", "in.size1=3", "in.data=f16[6]:iota", "out.size1=3", "out.size2=2", "out.data=f32[12]:zeros"});
  EXPECT_THAT(tracedOutput<float>(plan, "out.data"), ElementsAre(0, 0, 0, 0, 0, 0, 0, 3, 1, 4, 2, 5));
  EXPECT_THAT(traceAll(plan).accesses, ::testing::Each(Field(&AccessSummary::site, Field(&Site::line, 7))));
}

TEST(Torch, ADispatchedKernelGetsGuessedShapesAndKeepsItsLaunch) {
  const Plan plan = planFile(requestOf(kTurn));
  EXPECT_EQ(plan.kernel->name, "turn<float, float>");
  EXPECT_EQ(proposed(plan, "block"), "file: 32");
  EXPECT_EQ(proposed(plan, "in.size1"), "guess: 64");
  EXPECT_EQ(proposed(plan, "out.stride0"), "guess: out.size1 * out.size2");
  EXPECT_THAT(plan.manifest->file().notes, ElementsAre(HasSubstr("stand-ins for PyTorch's headers")));
  const TraceReport narrow = traceAll(planFile(requestOf(kTurn), {"in.size1=1"}));
  EXPECT_EQ(totalOf(narrow, Space::Global, Operation::Load).requests, 2);
  EXPECT_THAT(narrow.findings, IsEmpty());
}

TEST(Torch, RowsThatAreNeverMeasuredAreAsLongAsTheBlock) {
  const std::string source =
      "#include <torch/torch.h>\n__global__ void k(torch::PackedTensorAccessor32<float, 2> x) { "
      "x[blockIdx.x][threadIdx.x] += 1; }";
  EXPECT_THAT(traceAll(planFile(requestOf(source), {"block.x=1024"})).findings, IsEmpty());
}

TEST(Torch, TensorInfoIsAContiguousMatrix) {
  const std::string source = R"(#include <ATen/cuda/detail/TensorInfo.cuh>
#include <ATen/cuda/detail/KernelUtils.h>
using namespace at::cuda::detail;
__global__ void k(TensorInfo<int, int64_t> out, int n) {
  CUDA_KERNEL_LOOP(i, n) out.data[IndexToOffset<int, int64_t, -1>::get(i, out)] = i + 1;
})";
  const Plan plan = planFile(requestOf(source, "k", {"n=4", "out.size1=2", "out.stride0=3", "out.data=i32[6]:zeros"}));
  EXPECT_THAT(tracedOutput<int>(plan, "out.data"), ElementsAre(1, 2, 0, 3, 4, 0));
}

TEST(Torch, AProgramKeepsItsOwnNamesAndHeaders) {
  const TemporaryFolder folder;
  std::filesystem::create_directories(folder / "torch");
  folder.write("torch/own.h", "#define OWN 4\n");
  const std::string path = folder.write("k.cu", R"(#include <torch/extension.h>
#include "torch/own.h"
struct Half { int whole; };
template <class T> __device__ T WARP_SHFL(T value, int lane, int width = 32, unsigned mask = 0) { return value + 1; }
template <class T> __device__ T gpuAtomicAdd(T* to, T value) { return *to = value; }
__global__ void k(int* out, Half half) { gpuAtomicAdd(out, WARP_SHFL(half.whole, 0) + OWN); })");
  EXPECT_THAT(tracedOutput<int>(planFile(requestOf(path, "k", {"block=1", "half.whole=2", "out=i32[1]"}))),
              ElementsAre(7));
}

TEST(Torch, WhatTheStandInsLackIsSaidToBeSo) {
  const std::string source = "#include <ATen/ATen.h>\n__global__ void k(at::Unheard* out) {}";
  EXPECT_THAT(errorOf([&] { planFile(requestOf(source)); }), AllOf(HasSubstr("Unheard"), HasSubstr("stand-ins")));
}

TEST(Torch, ASavedExperimentOpensAgain) {
  const TemporaryFolder folder;
  const std::string path = folder.write("k.cu", R"(#include <torch/extension.h>
__global__ void k(torch::PackedTensorAccessor32<float, 2> x) { for (int i = 0; i < ROWS; ++i) x[i][threadIdx.x] = 1; })");
  const auto first = warpdial({"trace", path, "--json", "--compiler", "nvrtc", "--save", folder / "k.warpdial"});
  ASSERT_EQ(first.status, 0) << first.err;
  std::filesystem::remove(path);
  const auto again = warpdial({"trace", folder / "k.warpdial", "--json"});
  ASSERT_EQ(again.status, 0) << again.err;
  EXPECT_EQ(again.json()["accesses"], first.json()["accesses"]);
  EXPECT_EQ(again.json()["proposals"], first.json()["proposals"]);
}

}  // namespace
}  // namespace warpdial::testing
