// The gate of attention's output.
#pragma once
#include "values.cuh"

KERNEL(damp, (256, 6), Values y, Values gates, Values x, int64_t count) {
  int64_t first = thread_number() * 8, left = count - first;
  Fetched g = gates.load(first, left), from = x.load(first, left);
  Eight out;
  EACH(i, 8) out[i] = sigmoid(g[i]) * from[i];
  y.store(first, left, out);
}

KERNEL(damp_back, (256, 4), Values gates, Values dy, Values x, int64_t count) {
  int64_t first = thread_number() * 8, left = count - first;
  Fetched g = gates.load(first, left), d = dy.load(first, left), from = x.load(first, left);
  Eight dgate, dx;
  EACH(i, 8) {
    float s = sigmoid(g[i]);
    dx[i] = d[i] * s;
    dgate[i] = dx[i] * from[i] * (1 - s);
  }
  gates.store(first, left, dgate);
  dy.store(first, left, dx);
}
