// Which parts of a file's launch count as guesses, on which a fault is only a warning.
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

GuessedParts guessedIn(const FileRequest& request) { return planFile(request).experiment.guessed; }

constexpr const char* kGather =
    "__global__ void k(const int* in, float* out, int n) {\n"
    "  int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) atomicAdd(&out[0], in[i]); }\n";

TEST(GuessedParts, AKernelWithNoLaunchIsAllGuesses) {
  const GuessedParts guessed = guessedIn(requestOf(kGather));
  EXPECT_TRUE(guessed.grid);
  EXPECT_TRUE(guessed.block);
  EXPECT_THAT(guessed.values, ElementsAre("n"));
  EXPECT_THAT(guessed.contents, ElementsAre("in", "out"));
}

TEST(GuessedParts, WhatTheFileGivesIsNoGuess) {
  const GuessedParts guessed = guessedIn(
      requestOf(std::string(kGather) + "int main() { int* in; float* out; cudaMalloc(&in, 256); cudaMalloc(&out, 4); "
                                       "cudaMemset(out, 0, 4); k<<<2, 32>>>(in, out, 64); }"));
  EXPECT_FALSE(guessed.grid);
  EXPECT_FALSE(guessed.block);
  EXPECT_THAT(guessed.values, IsEmpty());
  EXPECT_THAT(guessed.contents, ElementsAre("in"));
}

TEST(GuessedParts, WhatTheUserSetsIsNoGuess) {
  const GuessedParts given =
      guessedIn(requestOf(kGather, "k", {"block=64", "n=64", "in=i32[64]:random", "out=f32[1]"}));
  EXPECT_TRUE(given.grid);
  EXPECT_FALSE(given.block);
  EXPECT_THAT(given.values, IsEmpty());
  EXPECT_THAT(given.contents, ElementsAre("out"));

  const GuessedParts slid = planFile(requestOf(kGather), {"n=100", "block.x=64"}).experiment.guessed;
  EXPECT_FALSE(slid.block);
  EXPECT_THAT(slid.values, IsEmpty());
}

TEST(GuessedParts, MembersVariablesAndTemplateArgumentsAreNamed) {
  const GuessedParts guessed = guessedIn(requestOf(R"(struct Box { int width; };
__constant__ int step; __device__ int counter;
template <int Tile> __global__ void k(Box box, int* out) { out[threadIdx.x] = box.width + Tile + step + counter; })"));
  EXPECT_THAT(guessed.values, ElementsAre("Tile", "box", "box.width", "step"));
}

TEST(GuessedParts, ASavedGuessStaysOne) {
  FileRequest request = requestOf(kGather);
  request.settled = planFile(request).manifest->file().proposals;
  std::ranges::find(request.settled, "n", &Proposal::name)->value = "96";
  const Plan plan = planFile(request);
  EXPECT_EQ(plan.settings.knobs.at("n"), 96);
  EXPECT_TRUE(plan.experiment.guessed.block);
  EXPECT_THAT(plan.experiment.guessed.values, ElementsAre("n"));
}

}  // namespace
}  // namespace warpdial::testing
