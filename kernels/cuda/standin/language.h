// What the shipped kernels need on the host: CUDA C's own words, and what hardware.cuh has, as the PTX manual defines them.
#pragma once
#include <vector_types.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <tuple>

#include "threads.h"

namespace standin {

template <class T>
T argument(uint64_t bits) {
  static_assert(sizeof(T) <= sizeof bits, "gorgonia.org/cu passes 8 bytes");
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

template <auto FUNCTION, class... Parameters>
bool enrol(const char* name, std::pair<unsigned, unsigned> bounds, void (*)(Parameters...)) {
  auto call = [](const uint64_t* bits) { std::apply(FUNCTION, std::tuple<Parameters...>{argument<Parameters>(*bits++)...}); };
  return add_kernel({name, bounds.first, sizeof...(Parameters), call});
}

}  // namespace standin

#define STAND_IN
#define KERNEL(name, bounds, ...)                                                                          \
  void name##_kernel(__VA_ARGS__);                                                                         \
  bool name##_enrolled = standin::enrol<name##_kernel>(#name, std::pair<unsigned, unsigned> bounds, name##_kernel); \
  void name##_kernel(__VA_ARGS__)
#define INLINE inline
#undef __shared__
#define __shared__ static
#define threadIdx standin::thread_index
#define blockIdx standin::block_index
#define blockDim standin::block_size
#define gridDim standin::grid_size
#define __syncthreads standin::meet_block

namespace {

using std::max;
using std::min;

float __uint_as_float(uint32_t bits) { return std::bit_cast<float>(bits); }
float __fdividef(float a, float b) { return a / b; }
float rsqrtf(float x) { return 1 / sqrtf(x); }
float power_of_2(float x) { return x < -126 ? 0 : exp2f(x); }

template <class T>
void atomicAdd(T* to, T value) { *to += value; }

template <class T>
T& at(T* address) { return *(T*)standin::reach(address, sizeof(T), alignof(T)); }

template <class T>
T shuffle(T value, unsigned from) {
  struct Part {
    T own, other;
    unsigned from;
  } part = {value, value, from};
  standin::meet_warp([](void* const* parts) {
    for (int lane = 0; lane < 32; lane++) ((Part*)parts[lane])->other = ((Part*)parts[((Part*)parts[lane])->from])->own;
  }, &part);
  return part.other;
}

template <class T>
T __shfl_xor_sync(uint32_t, T value, int mask) { return shuffle(value, threadIdx.x % 32 ^ mask); }

template <class T>
T __shfl_up_sync(uint32_t, T value, unsigned by) { return shuffle(value, threadIdx.x % 32 - (threadIdx.x % 32 >= by ? by : 0)); }

uint32_t shared_base() { return standin::SHARED_BASE; }
float4 load_shared(uint32_t address) { return *(float4*)standin::reach_shared(address, 16); }
float4 reload_shared(uint32_t address) { return load_shared(address); }

uint32_t pack(float low, float high) { return standin::narrow(low) | standin::narrow(high) << 16; }

// Until the copy lands, its target is NaN.
template <int BYTES>
void start_copy(uint32_t to, const void* from, bool exists) {
  void* target = memset(standin::reach_shared(to, BYTES), 0xff, BYTES);
  standin::copies().push_back({target, exists ? standin::reach(from, BYTES, BYTES) : nullptr, BYTES});
}

void finish_copies() {
  for (standin::Copy c : standin::copies()) c.from ? memcpy(c.to, c.from, c.bytes) : memset(c.to, 0, c.bytes);
  standin::copies().clear();
}

template <bool TRANSPOSED>
void load_matrices(uint32_t* m, uint32_t row) {
  struct Part {
    uint32_t* m;
    const uint16_t* row;
  } part = {m, (const uint16_t*)standin::reach_shared(row, 16)};
  standin::meet_warp([](void* const* parts) {
    for (int lane = 0; lane < 32; lane++) {
      for (int i = 0; i < 4; i++) {
        auto value = [&](int col) -> uint32_t {
          return TRANSPOSED ? ((Part*)parts[8 * i + col])->row[lane / 4] : ((Part*)parts[8 * i + lane / 4])->row[col];
        };
        ((Part*)parts[lane])->m[i] = value(lane % 4 * 2) | value(lane % 4 * 2 + 1) << 16;
      }
    }
  }, &part);
}

void multiply_16x8(float* sums, const uint32_t* a, const uint32_t* b) {
  struct Part {
    float* sums;
    const uint32_t *a, *b;
  } part = {sums, a, b};
  standin::meet_warp([](void* const* parts) {
    float left[16][16], right[16][8], product[16][8] = {};
    for (int lane = 0; lane < 32; lane++) {
      const Part& p = *(Part*)parts[lane];
      for (int i = 0; i < 8; i++) left[lane / 4 + i / 2 % 2 * 8][lane % 4 * 2 + i % 2 + i / 4 * 8] = standin::widen(p.a[i / 2] >> i % 2 * 16);
      for (int i = 0; i < 4; i++) right[lane % 4 * 2 + i % 2 + i / 2 * 8][lane / 4] = standin::widen(p.b[i / 2] >> i % 2 * 16);
    }
    for (int row = 0; row < 16; row++) {
      for (int k = 0; k < 16; k++) {
        for (int col = 0; col < 8; col++) product[row][col] += left[row][k] * right[k][col];
      }
    }
    for (int lane = 0; lane < 32; lane++) {
      for (int i = 0; i < 4; i++) ((Part*)parts[lane])->sums[i] += product[lane / 4 + i / 2 * 8][lane % 4 * 2 + i % 2];
    }
  }, &part);
}

}  // namespace
