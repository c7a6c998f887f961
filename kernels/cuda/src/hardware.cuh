// The instructions that plain CUDA C lacks.
#pragma once
#include <stdint.h>

// bounds is (most threads of a block, blocks that must fit on a multiprocessor).
#define KERNEL(name, bounds, ...) extern "C" __global__ void __launch_bounds__ bounds name(__VA_ARGS__)
#define INLINE __device__ __forceinline__

// Every access to global memory goes through here, so that the stand-in can check it.
template <class T>
INLINE T& at(T* address) {
  __builtin_assume(__isGlobal(address));
  return *address;
}

// The address of the block's dynamic shared memory, in the shared space.
INLINE uint32_t shared_base() {
  extern __shared__ __align__(1024) char dynamic[];
  return __cvta_generic_to_shared(dynamic);
}

INLINE float4 load_shared(uint32_t address) {
  float4 v;
  asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];" : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w) : "r"(address));
  return v;
}

// The same, where keeping an earlier load's result would take more registers than there are.
INLINE float4 reload_shared(uint32_t address) {
  float4 v;
  asm volatile("ld.volatile.shared.v4.f32 {%0, %1, %2, %3}, [%4];" : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w) : "r"(address));
  return v;
}

// Rounds two values to bfloat16.
INLINE uint32_t pack(float low, float high) {
  uint32_t pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

INLINE float power_of_2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// Starts to copy 8 or 16 bytes to shared memory, or zeros if the source does not exist.
template <int BYTES>
INLINE void start_copy(uint32_t to, const void* from, bool exists) {
  if (BYTES == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(exists ? 16 : 0));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(to), "l"(from), "r"(exists ? 8 : 0));
  }
}

// Waits for this thread's copies.
INLINE void finish_copies() {
  asm volatile("cp.async.wait_all;" ::: "memory");
#if __CUDA_ARCH__ == 900
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

// Loads four 8x8 matrices. Each lane gives the address of one row.
template <bool TRANSPOSED>
INLINE void load_matrices(uint32_t* m, uint32_t row) {
  if (TRANSPOSED) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
                 : "r"(row));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
                 : "r"(row));
  }
}

// A warp adds the product of a 16x16 and a 16x8 matrix to sums.
INLINE void multiply_16x8(float* sums, const uint32_t* a, const uint32_t* b) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
