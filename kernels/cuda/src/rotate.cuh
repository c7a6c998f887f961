// RoPE, on the first 2*half values of each head.
#pragma once
#include "values.cuh"

// A thread takes eight pairs of a head. sign is -1 to rotate back, and start says where a head does.
template <class Start>
INLINE void turn(Values x, Values angles, int rows, int heads, int half, float sign, Start start) {
  uint32_t lanes = (half + 7) / 8, thread = thread_number(), head = thread / lanes, row = head / heads;
  int col = thread % lanes * 8, left = row < rows ? half - col : 0;
  int64_t index = start(head) + col, angle = int64_t(row) * 2 * half + col;
  Fetched a = x.load(index, left), b = x.load(index + half, left);
  Fetched cosine = angles.load(angle, left), sine = angles.load(angle + half, left);
  Eight new_a, new_b;
  EACH(i, 8) {
    new_a[i] = a[i] * cosine[i] - b[i] * sign * sine[i];
    new_b[i] = b[i] * cosine[i] + a[i] * sign * sine[i];
  }
  x.store(index, left, new_a);
  x.store(index + half, left, new_b);
}
