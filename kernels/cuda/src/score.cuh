// From logits to their targets' log-probabilities, and back to their gradient. No probability is ever stored.
#pragma once
#include "reduce.cuh"

// A row's probabilities are 2^((logit - top) * scale - log_total).
struct alignas(8) Denominator {
  float top, log_total;
};

// A block takes a row. scale is log2(e) over the temperature.
KERNEL(score, (512, 2), float* log_probs, Denominator* denominators, Values logits, const int* targets, int cols, float scale) {
  int64_t row = int64_t(blockIdx.x) * cols;
  float top = -3e38f, total = 0;
  for (int col = threadIdx.x * 8; col < cols; col += blockDim.x * 8) {
    Fetched f = logits.load(row + col, cols - col);
    float before = top;
    EACH(i, 8) if (col + i < cols) top = fmaxf(top, f[i]);
    total *= power_of_2((before - top) * scale);
    EACH(i, 8) if (col + i < cols) total += power_of_2((f[i] - top) * scale);
  }
  Denominator d = {reduce<Largest>(top, blockDim.x)};
  d.log_total = log2f(reduce<Sum>(total * power_of_2((top - d.top) * scale), blockDim.x));
  if (threadIdx.x > 0) return;
  at(denominators + blockIdx.x) = d;
  at(log_probs + blockIdx.x) = ((logits.load(row + at(targets + blockIdx.x), 1)[0] - d.top) * scale - d.log_total) * LN_2;
}

// The grid's second dimension is the row.
KERNEL(score_back, (256, 6), Values dlogits, Values logits, const Denominator* denominators, const int* targets,
       const float* slopes, int cols, float scale) {
  int col = thread_number() * 8;
  int64_t index = int64_t(blockIdx.y) * cols + col;
  Fetched f = logits.load(index, cols - col);
  Denominator d = at(denominators + blockIdx.y);
  int target = at(targets + blockIdx.y);
  float slope = at(slopes + blockIdx.y);
  Eight out;
  EACH(i, 8) out[i] = slope * ((col + i == target) - power_of_2((f[i] - d.top) * scale - d.log_total));
  dlogits.store(index, cols - col, out);
}
