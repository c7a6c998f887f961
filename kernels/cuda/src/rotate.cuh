// RoPE, after the norm of each head if there is a weight. A thread takes eight pairs of a few heads of a row, which share their angles.
#pragma once
#include "reduce.cuh"

struct Rotation {
  uint16_t heads, half, lanes, unused;  // lanes have a head between them
};

// A thread's eight pairs of one head.
struct Halves {
  Fetched a, b;

  INLINE float inverse_rms(Rotation r, float epsilon) const {
    float squares = 0;
    EACH(i, 8) squares += a[i] * a[i] + b[i] * b[i];
    return rsqrtf(reduce<Sum>(squares, min(int(r.lanes), 32)) / (2 * r.half) + epsilon);
  }
};

// Where a thread's pairs of so many heads lie.
template <int HEADS>
struct Pairs {
  Rotation r;
  int row, col, first_head, left;  // left is how many pairs a head has from col on, or 0 past the last row

  INLINE Pairs(Rotation r, uint32_t thread, int rows) : r(r) {
    uint32_t teams = (r.heads + HEADS - 1) / HEADS, team = thread / r.lanes;
    row = team / teams, first_head = team % teams * HEADS, col = thread % r.lanes * 8, left = row < rows ? r.half - col : 0;
  }

  // These count through a tensor's heads.
  INLINE int64_t head(int n) const { return int64_t(row) * r.heads + first_head + n; }
  INLINE bool has(int n) const { return first_head + n < r.heads; }

  INLINE Halves load(Values from, int64_t head, bool exists) const {
    return {from.load(head * 2 * r.half + col, exists ? left : 0), from.load((head * 2 + 1) * r.half + col, exists ? left : 0)};
  }

  INLINE void store(Values to, int n, Eight a, Eight b) const {
    if (has(n)) to.store(head(n) * 2 * r.half + col, left, a), to.store((head(n) * 2 + 1) * r.half + col, left, b);
  }
};

INLINE void turn(Eight& a, Eight& b, const Halves& angles, float sign) {
  EACH(i, 8) {
    float old = a[i], cosine = angles.a[i], sine = sign * angles.b[i];
    a[i] = old * cosine - b[i] * sine, b[i] = b[i] * cosine + old * sine;
  }
}

KERNEL(rotate, (256, 2), Values y, Values x, Values weight, Values angles, int rows, Rotation r, float epsilon) {
  Pairs<4> p(r, thread_number(), rows);
  Halves in[4], w = p.load(weight.as_float32(), 0, weight.exists()), angle = p.load(angles.as_float32(), p.row, true);
  EACH(n, 4) in[n] = p.load(x.as_bfloat16(), p.head(n), p.has(n));
  EACH(n, 4) {
    Eight a, b;
    EACH(i, 8) a[i] = in[n].a[i], b[i] = in[n].b[i];
    if (weight.exists()) {
      float scale = in[n].inverse_rms(r, epsilon);
      EACH(i, 8) a[i] *= scale * w.a[i], b[i] *= scale * w.b[i];
    }
    turn(a, b, angle, 1);
    p.store(y.as_bfloat16(), n, a, b);
  }
}

// The grid goes round until it has done so many threads' work. Each block writes its part of the weight's gradient as a row of parts.
KERNEL(rotate_back, (128, 3), Values dy, Values parts, Values x, Values weight, Values angles, int rows, Rotation r, float epsilon, int threads) {
  Eight dweight[2] = {};
  for (int first = blockIdx.x * blockDim.x; first < threads; first += gridDim.x * blockDim.x) {
    Pairs<2> p(r, first + threadIdx.x, rows);
    Halves d[2], in[2], w = p.load(weight.as_float32(), 0, weight.exists()), angle = p.load(angles.as_float32(), p.row, true);
    EACH(n, 2) d[n] = p.load(dy.as_bfloat16(), p.head(n), p.has(n)), in[n] = p.load(x.as_bfloat16(), p.head(n), p.has(n) && weight.exists());
    EACH(n, 2) {
      Eight a, b;
      EACH(i, 8) a[i] = d[n].a[i], b[i] = d[n].b[i];
      turn(a, b, angle, -1);
      if (weight.exists()) {
        float scale = in[n].inverse_rms(r, epsilon), along = 0;
        EACH(i, 8) {
          dweight[0][i] += a[i] * in[n].a[i] * scale, dweight[1][i] += b[i] * in[n].b[i] * scale;
          a[i] *= w.a[i] * scale, b[i] *= w.b[i] * scale;
          along += a[i] * in[n].a[i] + b[i] * in[n].b[i];
        }
        along = reduce<Sum>(along, min(int(r.lanes), 32)) * scale * scale / (2 * r.half);
        EACH(i, 8) a[i] -= in[n].a[i] * along, b[i] -= in[n].b[i] * along;
      }
      p.store(dy.as_bfloat16(), n, a, b);
    }
  }
  if (!parts.exists()) return;
  EACH(half, 2) {
    __syncthreads();
    Eight sums = sum_columns(dweight[half], r.lanes);
    if (int col = threadIdx.x * 8; threadIdx.x < r.lanes) parts.store((blockIdx.x * 2 + half) * r.half + col, r.half - col, sums);
  }
}
