// Reductions, whose order the shapes alone decide, so that a result is the same on every run.
#pragma once
#include "values.cuh"

constexpr uint32_t WHOLE_WARP = 0xffffffff;

struct Sum {
  template <class T>
  INLINE T operator()(T a, T b) const { return a + b; }
};

struct Largest {
  INLINE float operator()(float a, float b) const { return fmaxf(a, b); }
};

// Each of so many neighbouring threads gets the result for them all. lanes is a power of 2, or a multiple of 32.
// The whole block must call it.
template <class Join, class T>
INLINE T reduce(T value, int lanes) {
  EACH(i, 5) if (lanes > 1 << i) value = Join()(value, __shfl_xor_sync(WHOLE_WARP, value, 1 << i));
  if (lanes <= 32) return value;
  __shared__ T of_warp[32];
  __syncthreads();
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  int first = threadIdx.x / lanes * (lanes / 32);
  value = of_warp[first];
  for (int i = 1; i < lanes / 32; i++) value = Join()(value, of_warp[first + i]);
  return value;
}

// A block is rows of so many lanes. The first row gets the sums of the columns. With several rows it has at most 256 threads.
INLINE Eight sum_columns(Eight own, int lanes) {
  __shared__ float parts[8][256];
  for (int rows = blockDim.x / lanes; rows > 1; rows = (rows + 1) / 2) {
    int row = threadIdx.x / lanes, half = (rows + 1) / 2;
    if (row >= half && row < rows) EACH(i, 8) parts[i][threadIdx.x] = own[i];
    __syncthreads();
    if (row + half < rows) EACH(i, 8) own[i] += parts[i][threadIdx.x + half * lanes];
  }
  return own;
}
