#include "tests/support/snippets.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

namespace warpdial::testing {
namespace {

constexpr uint64_t f32(float value) { return std::bit_cast<uint32_t>(value); }
constexpr uint64_t f64(double value) { return std::bit_cast<uint64_t>(value); }
constexpr uint64_t s32(int32_t value) { return static_cast<uint32_t>(value); }
constexpr uint64_t s64(int64_t value) { return static_cast<uint64_t>(value); }
constexpr uint64_t kOnes = ~uint64_t{0};

constexpr std::array<uint64_t, 40> kEdgeCases{0,
                                              1,
                                              2,
                                              7,
                                              31,
                                              32,
                                              33,
                                              64,
                                              255,
                                              0x8000,
                                              0x3C00BC00,
                                              0x7BFF0001,
                                              0x3F813F80,
                                              0x7FFFFFFF,
                                              0x80000000,
                                              0xFFFFFFFF,
                                              s64(-5),
                                              kOnes,
                                              kOnes >> 1,
                                              ~(kOnes >> 1),
                                              0x123456789ABCDEF0,
                                              0xFEDCBA9876543211,
                                              f32(0.5F),
                                              f32(1),
                                              f32(-1.5F),
                                              f32(2.5F),
                                              f32(1e-39F),
                                              f32(0.1F),
                                              f32(-3e9F),
                                              f32(1e30F),
                                              f32(INFINITY),
                                              f32(65520),
                                              f64(0.1),
                                              f64(-2.5),
                                              f64(1),
                                              f64(1e300),
                                              f64(5e9),
                                              f64(-1e19),
                                              f64(1e-310),
                                              f64(INFINITY)};

constexpr std::string_view kPrologue =
    ".reg .b64 A,B,C,D,T; .reg .b32 a,b,c,d,t; .reg .b16 x,y,z,w; .reg .pred p,q; mov.b64 A,%1; mov.b64 B,%2; mov.b64 "
    "C,%3; "
    "cvt.u32.u64 a,A; cvt.u32.u64 b,B; cvt.u32.u64 c,C; cvt.u16.u64 x,A; cvt.u16.u64 y,B; cvt.u16.u64 z,C; "
    "mov.b64 D,0; mov.b32 d,0; mov.b16 w,0; setp.ne.b32 p,0,0; setp.ne.b32 q,c,0;";
constexpr std::string_view kEpilogue =
    "cvt.u64.u32 T,d; or.b64 D,D,T; cvt.u64.u16 T,w; or.b64 D,D,T; selp.b64 T,1,0,p; or.b64 %0,D,T;";

}  // namespace

const std::vector<Snippet>& snippets() {
  static const std::vector<Snippet> all{
      {"add.s32 d,a,b", {s32(-1), 2}, 1},
      {"add.sat.s32 d,a,b", {0x7FFFFFFF, 2}, 0x7FFFFFFF},
      {"sub.s64 D,A,B", {0, 1}, kOnes},
      {"add.cc.u32 t,a,b; addc.u32 d,c,0", {0xFFFFFFFF, 1, 5}, 6},
      {"sub.cc.u64 T,A,B; subc.u64 D,C,0", {0, 1, 5}, 4},
      {"sub.cc.u32 t,a,b; addc.u32 d,0,0", {2, 1}, 1},
      {"mad.lo.cc.u32 t,a,b,c; madc.hi.u32 d,a,b,0", {0xFFFFFFFF, 2, 2}, 2},
      {"mul.lo.s16 w,x,y", {300, 300}, 90000 % 65536},
      {"mul.hi.s32 d,a,b", {s32(-2), 3}, s32(-1)},
      {"mul.hi.u64 D,A,B", {kOnes, 16}, 15},
      {"mul.wide.s32 D,a,b", {s32(-2), 3}, s64(-6)},
      {"mul.wide.u16 d,x,y", {0xFFFF, 0xFFFF}, 0xFFFE0001},
      {"mad.wide.u32 D,a,b,C", {0x80000000, 4, 1}, 0x200000001},
      {"mul24.lo.s32 d,a,b", {0xFFFFFF, 5}, s32(-5)},
      {"mul24.hi.u32 d,a,b", {0x800000, 4}, 0x200},
      {"or.b32 t,b,1; div.s32 d,a,t", {s32(-7), 3}, s32(-2)},
      {"or.b32 t,b,1; rem.s32 d,a,t", {s32(-7), 3}, s32(-1)},
      {"or.b64 T,B,1; div.u64 D,A,T", {kOnes, 3}, kOnes / 3},
      {"div.u32 d,a,b", {7, 0}, 0xFFFFFFFF},
      {"abs.s32 d,a", {s32(-9)}, 9},
      {"neg.s64 D,A", {9}, s64(-9)},
      {"min.s32 d,a,b", {s32(-1), 1}, s32(-1)},
      {"max.u32 d,a,b", {s32(-1), 1}, s32(-1)},
      {"sad.u32 d,a,b,c", {3, 10, 100}, 107},
      {"dp4a.s32.u32 d,a,b,c", {0x01FF0203, 0x02020202, 1}, 11},
      {"dp2a.hi.u32.s32 d,a,b,c", {0x00020003, 0xFF050000, 0}, 13},
      {"shl.b32 d,a,b", {1, 32}, 0},
      {"shr.s32 d,a,b", {s32(-8), 99}, s32(-1)},
      {"shr.u64 D,A,b", {kOnes, 60}, 15},
      {"shr.s16 w,x,b", {0x8000, 15}, 0xFFFF},
      {"shf.l.wrap.b32 d,a,b,c", {0x80000000, 1, 33}, 3},
      {"shf.r.clamp.b32 d,a,b,c", {1, 2, 40}, 2},
      {"not.b32 t,a; xor.b32 t,t,b; and.b32 d,t,c", {0xF0, 0x11, 0xFF}, 0x1E},
      {"cnot.b32 d,a", {0}, 1},
      {"lop3.b32 d,a,b,c,0xE8", {0b1100, 0b1010, 0b0110}, 0b1110},
      {"popc.b64 d,A", {kOnes}, 64},
      {"clz.b32 d,a", {1}, 31},
      {"brev.b32 d,a", {1}, 0x80000000},
      {"bfind.s32 d,a", {s32(-9)}, 3},
      {"bfind.shiftamt.u64 d,A", {1}, 63},
      {"bfe.s32 d,a,b,c", {0x80, 4, 4}, s32(-8)},
      {"and.b32 b,b,255; and.b32 c,c,255; bfe.u64 D,A,b,c", {kOnes, 60, 8}, 15},
      {"bfi.b32 d,a,b,c,4", {0xA, 0xFFFF, 4}, 0xFFAF},
      {"prmt.b32 d,a,b,c", {0x80221100, 0x77665544, 0xB741}, 0xFF774411},
      {"and.b32 t,b,31; fns.b32 d,a,t,2", {0b101100, 0}, 3},
      {"mov.b64 D,{b,a}", {1, 2}, 0x100000002},
      {"mov.b32 {_,w},a", {0x12345678}, 0x1234},
      {"setp.lt.s32 p,a,b", {s32(-1), 0}, 1},
      {"setp.hs.u64 p,A,B", {kOnes, 0}, 1},
      {"setp.ltu.f32 p,a,b", {0x7FC00000, 0}, 1},
      {"setp.ne.f64 p,A,B", {kOnes, 0}, 0},
      {"setp.eq.and.s32 q|p,a,b,!q", {1, 2, 0}, 1},
      {"set.gt.f32.s32 d,a,b", {2, 1}, f32(1)},
      {"set.le.u32.f16x2 d,a,b", {0x3C004000, 0x40003C00}, 0xFFFF0000},
      {"selp.b32 d,a,b,q", {1, 2, 0}, 2},
      {"slct.b32.s32 d,a,b,c", {1, 2, s32(-1)}, 2},
      {"testp.subnormal.f32 p,a", {1}, 1},
      {"add.rn.f32 d,a,b", {f32(1), f32(0x1p-24F)}, f32(1)},
      {"add.rp.f32 d,a,b", {f32(1), f32(0x1p-30F)}, f32(1) + 1},
      {"sub.rm.f64 D,A,B", {f64(1), f64(0x1p-60)}, f64(1) - 1},
      {"mul.rn.ftz.f32 d,a,b", {1, f32(1e30F)}, 0},
      {"mul.rn.sat.f32 d,a,b", {f32(2), f32(3)}, f32(1)},
      {"fma.rn.f32 d,a,b,c", {f32(1 + 0x1p-23F), f32(1 - 0x1p-23F), f32(-1)}, f32(-0x1p-46F)},
      {"fma.rz.f64 D,A,B,C", {f64(2), f64(3), f64(-0x1p-60)}, f64(6) - 1},
      {"div.rn.f32 d,a,b", {f32(1), f32(3)}, f32(1.0F / 3)},
      {"div.rz.f64 D,A,B", {f64(1), f64(10)}, f64(0.1) - 1},
      {"sqrt.rn.f32 d,a", {f32(9)}, f32(3)},
      {"rcp.rn.f64 D,A", {f64(4)}, f64(0.25)},
      {"min.f32 d,a,b", {0x7FC00000, f32(2)}, f32(2)},
      {"max.f64 D,A,B", {f64(-0.0), f64(0)}, 0},
      {"neg.f32 t,a; abs.f32 d,t", {f32(2)}, f32(2)},
      {"copysign.f32 d,a,b", {f32(-1), f32(2)}, f32(-2)},
      {"add.rn.f16 w,x,y", {0x3C00, 0x3C00}, 0x4000},
      {"fma.rn.f16x2 d,a,b,c", {0x40003C00, 0x40004200, 0x3C003C00}, 0x45004400},
      {"cvt.s64.s32 D,a", {s32(-2)}, s64(-2)},
      {"cvt.u64.s16 D,x", {0xFFFF}, kOnes},
      {"cvt.s32.s8 d,a", {0x180}, s32(-128)},
      {"cvt.u16.s8 d,a", {0x80}, 0xFF80},
      {"cvt.sat.u8.s32 d,a", {300}, 255},
      {"cvt.sat.s32.u64 d,A", {kOnes}, 0x7FFFFFFF},
      {"cvt.rn.f32.s32 d,a", {16777217}, f32(16777216)},
      {"cvt.rp.f32.u64 d,A", {16777217}, f32(16777218)},
      {"cvt.rm.f64.u64 D,A", {kOnes}, f64(0x1p64) - 1},
      {"cvt.rzi.s32.f32 d,a", {f32(-3e9F)}, 0x80000000},
      {"cvt.rni.u32.f32 d,a", {f32(2.5F)}, 2},
      {"cvt.rmi.s64.f64 D,A", {f64(-2.5)}, s64(-3)},
      {"cvt.rzi.u64.f32 D,a", {f32(-1)}, 0},
      {"cvt.rpi.s32.f64 d,A", {f64(2.1)}, 3},
      {"cvt.rni.f32.f32 d,a", {f32(3.5F)}, f32(4)},
      {"cvt.sat.f32.f32 d,a", {f32(-3)}, 0},
      {"cvt.rz.f32.f64 d,A", {f64(0.1)}, f32(0.1F) - 1},
      {"cvt.f64.f32 D,a", {f32(0.5F)}, f64(0.5)},
      {"cvt.rn.f16.f32 w,a", {f32(65520)}, 0x7C00},
      {"cvt.rz.f16.f32 w,a", {f32(65520)}, 0x7BFF},
      {"cvt.f32.f16 d,x", {0x0001}, f32(0x1p-24F)},
      {"cvt.rn.f16.s32 w,a", {2049}, 0x6800},
  };
  return all;
}

Plan planSnippets(bool edgeCases, const Profile& profile) {
  std::string source = "typedef unsigned long long u64;\n__constant__ u64 edges[] = {";
  for (const uint64_t value : kEdgeCases) source += fmt::format("{}ULL,", value);
  source += "};\n__constant__ u64 own[] = {";
  for (const Snippet& snippet : snippets())
    source += fmt::format("{}ULL,{}ULL,{}ULL,", snippet.inputs[0], snippet.inputs[1], snippet.inputs[2]);
  source += fmt::format(
      "}};\n__global__ void run(u64* out, int useEdges) {{\n"
      "const int t = blockIdx.x * blockDim.x + threadIdx.x, count = gridDim.x * blockDim.x;\n"
      "const u64 A = edges[threadIdx.x], B = edges[blockIdx.x], C = edges[(threadIdx.x * 7 + blockIdx.x * 3) % {}];\n",
      kEdgeCases.size());
  for (size_t s = 0; s < snippets().size(); ++s) {
    source += fmt::format(R"(asm("{{ {0} {1}; {2} }}" : "=l"(out[{3} * count + t]) : "l"(useEdges ? A : own[{4}]), )"
                          R"("l"(useEdges ? B : own[{4} + 1]), "l"(useEdges ? C : own[{4} + 2]));)"
                          "\n",
                          kPrologue, snippets()[s].ptx, kEpilogue, s, 3 * s);
  }
  const auto side = static_cast<uint32_t>(edgeCases ? kEdgeCases.size() : 1);
  return planSource(
      source + "}\n",
      {{fmt::format("out=u64[{}]:poison", snippets().size() * side * side), fmt::format("useEdges={}", edgeCases)},
       {side},
       {side}},
      profile);
}

const std::vector<Program96>& programs() {
  static const std::vector<Program96> all{
      {"NestedLoopsWithBreaks",
       "KERNEL { unsigned n = t + 1, steps = 0; while (true) { if (n == 1) break; ++steps; if (n % 2) { n = 3 * n + 1; "
       "continue; }"
       " do { n /= 2; } while (n % 4 == 0); } out[t] = steps; }",
       [](unsigned t) {
         unsigned steps = 0;
         for (unsigned n = t + 1; n != 1; ++steps) {
           if (n % 2 == 1) {
             n = 3 * n + 1;
           } else {
             for (n /= 2; n % 4 == 0;) n /= 2;
           }
         }
         return steps;
       }},
      {"Switch",
       "KERNEL { switch (t % 5) { case 0: out[t] = t * t; break; case 1: out[t] = 7; return; case 3: out[t] = t + 1; "
       "break; default: out[t] = 0; } }",
       [](unsigned t) {
         return std::array{t * t, 7U, 0U, t + 1, 0U}[t % 5];
       }},
      {"SharedAndBarrier", "KERNEL { __shared__ unsigned s[96]; s[t] = t; __syncthreads(); out[t] = s[95 - t]; }",
       [](unsigned t) { return 95 - t; }},
      {"ExitBeforeBarrier",
       "KERNEL { __shared__ unsigned s[96]; out[t] = 0; if (t >= 40) return; s[t] = t; __syncthreads(); out[t] = s[39 "
       "- t]; }",
       [](unsigned t) { return t < 40 ? 39 - t : 0; }},
      {"BarrierReductions",
       "KERNEL { out[t] = __syncthreads_count(t % 3 == 0) + 100 * __syncthreads_and(t < 95) + 1000 * "
       "__syncthreads_or(t == 95); }",
       [](unsigned /*t*/) { return 1032U; }},
      {"NamedBarrier",
       R"(KERNEL { __shared__ unsigned s[32]; out[t] = 0; if (t >= 64) { s[t - 64] = t; asm volatile("bar.arrive 1, 64;" ::: "memory"); })"
       R"( else if (t < 32) { asm volatile("bar.sync 1, 64;" ::: "memory"); out[t] = s[t]; } })",
       [](unsigned t) { return t < 32 ? t + 64 : 0; }},
      {"Shuffles",
       "KERNEL { out[t] = __shfl_down_sync(~0u, t, 3, 8) + 100 * __shfl_up_sync(~0u, t, 1) + 10000 * "
       "__shfl_xor_sync(~0u, t, 5)"
       " + 1000000 * __shfl_sync(~0u, t, 2, 16); }",
       [](unsigned t) {
         return (t % 8 < 5 ? t + 3 : t) + 100 * (t % 32 > 0 ? t - 1 : t) + 10000 * (t ^ 5) +
                1000000 * (t / 16 * 16 + 2);
       }},
      {"Votes",
       "KERNEL { out[t] = __ballot_sync(~0u, t % 32 < 4) + 16 * __any_sync(~0u, t == 40) + 32 * __all_sync(~0u, t < "
       "70) + (__match_any_sync(~0u, t / 2) << 8); }",
       [](unsigned t) { return 15 + (t / 32 == 1 ? 16 : 0) + (t < 64 ? 32 : 0) + (3U << (t % 32 / 2 * 2) << 8); }},
      {"SyncwarpInBothBranches",
       "KERNEL { __shared__ volatile unsigned s[96]; if (t % 2) { s[t] = 1; __syncwarp(); out[t] = s[t - 1]; }"
       " else { s[t] = t * 3; __syncwarp(); out[t] = s[t + 1] + 10; } }",
       [](unsigned t) { return t % 2 == 1 ? 3 * (t - 1) : 11; }},
      {"Atomics",
       "KERNEL { __shared__ int s[3]; __shared__ float f; if (t < 3) s[t] = 0; if (t == 0) f = 0; __syncthreads(); "
       "atomicAdd(s, t); atomicMin(s + 1, -int(t));"
       " atomicCAS(s + 2, 0, 5); atomicAdd(&f, 0.5f); __syncthreads(); out[t] = s[0] - s[1] + s[2] + f; }",
       [](unsigned /*t*/) { return 4560U + 95 + 5 + 48; }},
      {"ConstantAndDeviceTables",
       "__constant__ short table[2][2] = {{1, -2}, {3, 4}}; __device__ unsigned more[3] = {100, 200}; __device__ "
       "unsigned* pointer = more + 1;"
       " KERNEL { out[t] = table[t / 2 % 2][t % 2] + more[t % 3] + *pointer; }",
       [](unsigned t) {
         return std::array{201U, 198U, 203U, 204U}[t % 4] + std::array{100U, 200U, 0U}[t % 3];
       }},
      {"LocalArray",
       "KERNEL { unsigned a[40]; for (int i = 0; i < 40; ++i) a[(i + t) % 40] = i; out[t] = a[(t * t) % 40]; }",
       [](unsigned t) { return (t * t % 40 + 120 - t) % 40; }},
      {"CallsAndGenericPointers",
       "struct Two { char a; double b; }; __device__ __noinline__ Two read(const unsigned* p, Two k) { return "
       "{char(k.a + 1), *p * k.b}; }"
       " KERNEL { __shared__ unsigned s[96]; s[t] = 2 * t; out[t] = t; unsigned own = 5; const unsigned* p = t % 3 == "
       "0 ? s + t : t % 3 == 1 ? out + t : &own;"
       " const Two r = read(p, {1, 2.0}); out[t] = r.a + r.b; }",
       [](unsigned t) {
         return 2 + 2 * std::array{2 * t, t, 5U}[t % 3];
       }},
      {"VectorsAndBytes",
       "KERNEL { __shared__ uint4 s[96]; s[t] = {t, 0x80u << 8, 2, 3}; __syncthreads(); const uint2 v = ((uint2*)s)[2 "
       "* t + 1];"
       " out[t] = v.x + v.y + ((signed char*)s)[16 * t + 5] + s[t ^ 1].x; }",
       [](unsigned t) { return 5 - 128 + (t ^ 1); }},
      {"MathLibrary",
       "KERNEL { out[t] = lrint(1000 * (sin(t * 1e6) + 1)) + lrintf(10 * expf(t / 32.f)) + lrint(pow(t, 1.5)) + "
       "lrintf(50 * logf(t + 1.f)); }",
       [](unsigned t) {
         return static_cast<unsigned>(std::lrint(1000 * (std::sin(t * 1e6) + 1)) + std::lrint(10 * std::exp(t / 32.0)) +
                                      std::lrint(std::pow(t, 1.5)) + std::lrint(50 * std::log(t + 1.0)));
       }},
      {"WideDivision",
       "KERNEL { typedef unsigned __int128 Wide; const Wide x = Wide(0x9E3779B97F4A7C15 * (t + 1)) * (~0ull - t), y = "
       "x >> "
       "(t + 7) | 1; out[t] = x / y * 3 + x % y * 5 + (x / y >> 64) + __int128(x) / -__int128(y); }",
       [](unsigned t) {
         __extension__ using Wide = unsigned __int128;
         __extension__ using Signed = __int128;
         const Wide x = Wide{uint64_t{0x9E3779B97F4A7C15} * (t + 1)} * (kOnes - t);
         const Wide y = x >> (t + 7) | 1;
         return static_cast<unsigned>(x / y * 3 + x % y * 5 + (x / y >> 64) +
                                      static_cast<Signed>(x) / -static_cast<Signed>(y));
       }},
      {"InlinePtxWithLabels",
       R"(__device__ unsigned sum(unsigned n) { unsigned r; asm("{ .reg .pred p; .reg .u32 i; mov.u32 i, %1; mov.u32 %0, 0; again: add.u32 %0, %0, i; )"
       R"(setp.gt.u32 p, i, 1; sub.u32 i, i, 1; @p bra again; }" : "=r"(r) : "r"(n)); return r; })"
       R"( KERNEL { unsigned lane; asm("mov.u32 %0, %%laneid;" : "=r"(lane)); out[t] = sum(t) + sum(lane); })",
       [](unsigned t) { return t * (t + 1) / 2 + t % 32 * (t % 32 + 1) / 2; }},
  };
  return all;
}

Plan planProgram(const Program96& program, const Profile& profile) {
  return planSource("#define KERNEL __global__ void run(unsigned* out)\n#define t threadIdx.x\n" + program.source,
                    {{"out=u32[96]:poison"}, {96}}, profile);
}

}  // namespace warpdial::testing
