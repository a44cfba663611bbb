// Variables of every kind. The tests find a line by the comment at its end.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define WIDTH 4
#define AT(y, x) ((y)*WIDTH + (x))

enum Colour { Red = -1, Green = 5 };
enum { kUnnamed = 11 };
constexpr int kRows = 2;
__constant__ float weights[3] = {0.5f, 1.5f, 2.5f};
namespace totals {
__device__ int count = 40;
}

struct Flags {
  int low : 3;
  unsigned high : 5;
};
struct Point : Flags {
  float x;
  short path[2];
  __device__ float scaled(float by) const {
    float result = x * by;
    return result;  // in a member function
  }
};

__device__ int factorial(int n) {
  if (n <= 1) return 1;
  int below = factorial(n - 1);  // before the recursion
  return n * below;              // after the recursion
}

__device__ __forceinline__ int twice(int value, int& also) {
  int doubled = 2 * value;  // first inlined line
  also = doubled;
  return doubled;  // last inlined line
}

template <int Step, typename T>
__device__ T stepped(T from) {
  T parts[2];
  parts[0] = from + Step;  // in a template
  parts[1] = parts[0];
  return parts[1];
}

__global__ void kinds(const float* in, float* out, int n, float2 corner) {
  __shared__ float tile[kRows][WIDTH];
  extern __shared__ char pool[];
  int t = threadIdx.x;  // first line
  bool isLate = t > 2;
  char letter = 'a' + t;
  unsigned char small = 254 + t;
  long long large = -(1LL << 40) - t;
  double third = t / 3.0;
  Colour colour = t == 0 ? Red : Green;
  __half half = __float2half(t + 0.5f);
  __nv_bfloat16 brain = __float2bfloat16(t + 0.25f);
  __half2 pair = __floats2half2_rn(t, -1.0f);
  float4 quad = make_float4(1, 2, 3, t);
  constexpr float kScale = 2.5f;
  const float* next = in + t + 1;
  float* nothing = nullptr;
  float& mine = tile[t / WIDTH][t % WIDTH];
  int* words = reinterpret_cast<int*>(pool);
  Point point;
  point.low = -2;
  point.high = 17;
  point.x = kScale * t;
  point.path[1] = -t;
  Point* where = &point;
  if (t < 6) mine = in[t];
  words[t] = 100 + t;
  n += t;
  __syncthreads();
  int late = 1;  // all set

  int choice = 0;
  if (t % 2 == 1) {
    choice = 1;
  } else {
    choice += 2;  // other branch
  }
  bool isOdd = false;
  for (int i = 0; i < 3; ++i) {
    int once;  // no code
    float own[2];
    int fresh = 10 * i;  // top of the loop
    if (i == 0) once = own[1] = 7;
    isOdd = i % 2 == 1;
    late += fresh;  // end of the loop
  }
  {
    late += t;  // before the shadow
    int t = 99;
    late += t;  // in the shadow
  }
  int copy;
  int sum = twice(t, copy);
  sum += twice(sum, copy);
  auto add = [&](int more) {
    return sum + more;  // in a lambda
  };
  sum = add(5) + factorial(3);
  for (int pass = 0; pass < 2; ++pass) sum += stepped<3>(pass);
  if (t == 7) return;
  out[t] = sum + where->scaled(2) + weights[1] + totals::count + kUnnamed + choice + late + corner.y;  // last line
}
