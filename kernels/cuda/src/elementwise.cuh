// Kernels in which each value stands alone.
#pragma once
#include "reduce.cuh"

// Copies bits, 16 bytes a thread.
KERNEL(copy, (256, 1), uint4* to, const uint4* from, int count) {
  if (int64_t i = thread_number(); i < count) at(to + i) = at(from + i);
}

// y = keep*y + scale*x, which also converts, uploads and downloads. With no x it clears y.
KERNEL(add, (256, 6), Values y, Values x, int64_t count, float keep, float scale) {
  int64_t first = thread_number() * 8, left = count - first;
  Fetched from = x.load(first, x.exists() ? left : 0), old = y.load(first, keep != 0 ? left : 0);
  Eight out;
  EACH(i, 8) out[i] = keep != 0 ? keep * old[i] + scale * from[i] : scale * from[i];
  y.store(first, left, out);
}

KERNEL(gate, (256, 6), Values y, Values gates, Values ups, int64_t count) {
  int64_t first = thread_number() * 8, left = count - first;
  Fetched g = gates.load(first, left), up = ups.load(first, left);
  Eight out;
  EACH(i, 8) out[i] = g[i] * sigmoid(g[i]) * up[i];
  y.store(first, left, out);
}

KERNEL(gate_back, (256, 4), Values gates, Values ups, Values dy, int64_t count) {
  int64_t first = thread_number() * 8, left = count - first;
  Fetched g = gates.load(first, left), up = ups.load(first, left), d = dy.load(first, left);
  Eight dgate, dup;
  EACH(i, 8) {
    float s = sigmoid(g[i]);
    dgate[i] = d[i] * up[i] * s * (1 + g[i] * (1 - s));
    dup[i] = d[i] * g[i] * s;
  }
  gates.store(first, left, dgate);
  ups.store(first, left, dup);
}

// Each block gives a part of the sum.
KERNEL(sum_squares, (256, 4), double* parts, Values x, int64_t count) {
  double sum = 0;
  for (int64_t first = thread_number() * 8; first < count; first += gridDim.x * blockDim.x * 8) {
    Fetched f = x.load(first, count - first);
    EACH(i, 8) sum += double(f[i]) * f[i];
  }
  sum = reduce<Sum>(sum, blockDim.x);
  if (threadIdx.x == 0) at(parts + blockIdx.x) = sum;
}

// rounded, if it exists, is the copy of the weights that products read.
KERNEL(adamw, (256, 3), Values weights, Values rounded, Values gradient, Values mean, Values variance, int64_t count, float rate,
       float beta1, float beta2, float epsilon, float decay, float gradient_scale, float correction1, float correction2) {
  int64_t first = thread_number() * 8, left = count - first;
  Fetched w = weights.load(first, left), g = gradient.load(first, left), m = mean.load(first, left), v = variance.load(first, left);
  Eight new_w, new_m, new_v;
  EACH(i, 8) {
    float clipped = g[i] * gradient_scale;
    new_m[i] = beta1 * m[i] + (1 - beta1) * clipped;
    new_v[i] = beta2 * v[i] + (1 - beta2) * clipped * clipped;
    new_w[i] = w[i] - rate * (new_m[i] / correction1 / (sqrtf(new_v[i] / correction2) + epsilon) + decay * w[i]);
  }
  weights.store(first, left, new_w);
  if (rounded.exists()) rounded.store(first, left, new_w);
  gradient.store(first, left, {});
  mean.store(first, left, new_m);
  variance.store(first, left, new_v);
}
