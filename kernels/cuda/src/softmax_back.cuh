// The gradient of attention's softmax, for heads of any size.
#pragma once
#include "sweep.cuh"

struct alignas(16) KeyItem {
  int row, count, tile, tiles;
};

// Query c of the tile sees the item's keys up to c + diagonal.
struct alignas(16) QueryTile {
  int row, count, diagonal, unused;
};

// What the keys' kernel needs of one head of a query: log2 of its softmax's denominator, and dy·y.
struct alignas(8) Summary {
  float log_sum, mean;
};

// The gradient of a pair of scores.
INLINE uint32_t softmax_back(uint32_t weights, const float* dweights, float low_mean, float high_mean) {
  return pack(low_half(weights) * (dweights[0] - low_mean), high_half(weights) * (dweights[1] - high_mean));
}

// Makes the summaries of a lane's two rows, which start as zeros, and writes them head by head, for so many rows.
template <int SIZE>
INLINE void summarise(Summary (&own)[2], Summary* summaries, const uint32_t (&douts)[SIZE / 4], const uint32_t (&outs)[SIZE / 4],
                      const float* log_sums, const int (&head)[2], Geometry heads, int rows) {
  EACH(i, SIZE / 4) own[i % 2].mean += low_half(douts[i]) * low_half(outs[i]) + high_half(douts[i]) * high_half(outs[i]);
  EACH(half, 2) {
    own[half] = {head[half] >= 0 ? at(log_sums + head[half]) * LOG2_E : 0, reduce<Sum>(own[half].mean, 4)};
    if (head[half] >= 0 && own_lane() % 4 == 0) {
      at(summaries + int64_t(head[half] % heads.queries) * rows + head[half] / heads.queries) = own[half];
    }
  }
}

// Turns the scores of keys by queries into weights. earliest is the first query that sees this lane's first key, and
// summary(step, query) is where a query's lies in shared memory.
template <class Place>
INLINE void weigh_transposed(float (&weights)[32], int earliest, float scale, const Place& summary, int step) {
  if (earliest + 8 > 0) EACH(i, 32) if (i / 4 * 8 + i % 2 - i / 2 % 2 * 8 < earliest - column_of(0)) weights[i] = -INFINITY;
  EACH(j, 8) {
    float4 two = load_shared(summary(step, column_of(2 * j)));
    EACH(i, 4) weights[4 * j + i] = power_of_2(weights[4 * j + i] * scale - (i % 2 ? two.z : two.x));
  }
}

template <class Place>
INLINE void transposed_back(uint32_t (&dscores)[16], const uint32_t (&rounded)[16], const float (&dweights)[32], const Place& summary, int step) {
  EACH(j, 8) {
    float4 two = load_shared(summary(step, column_of(2 * j)));
    EACH(i, 2) dscores[2 * j + i] = softmax_back(rounded[2 * j + i], dweights + 4 * j + 2 * i, two.y, two.w);
  }
}
