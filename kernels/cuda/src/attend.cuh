// Attention with a running softmax, for training, prompts and decoding alike.
#pragma once
#include "softmax.cuh"

template <int SIZE, int WARPS>
INLINE void attend(uint16_t* y, float* log_sums, float* parts, float* part_sums, const uint16_t* q, const uint16_t* k,
                   const uint16_t* v, const int* plan, Geometry heads) {
  Sweep<SIZE, WARPS> sweep(plan, heads, k, v);
  if (sweep.item.rows == 0) return;
  sweep.begin();
  int positions[2], seen[2], head;
  int64_t index[2];
  EACH(half, 2) positions[half] = sweep.query(plan, half, head).position, index[half] = int64_t(head) * heads.size;
  uint32_t queries[SIZE / 4], weights[16] = {};
  load_pairs<SIZE>(queries, q, index, heads.size);

  const float scale = heads.scale() * LOG2_E;
  float sums[SIZE / 2] = {};
  Running running;
  // A tile's values are weighed during the next tile's softmax. The first step has no weights yet, and adds zeros.
  for (int step = 0; step < sweep.item.tiles; step++) {
    sweep.arrive(positions, seen);
    if (!sweep.has_rows()) {
      sweep.fetch(step + 1);
      continue;
    }
    float scores[32];
    start_scores<SIZE>(scores, queries, sweep.first(step));
    sweep.fetch(step + 1);
    start_weigh<SIZE>(sums, weights, sweep.second(max(step - 1, 0)));
    finish<1>(scores);
    hide_unseen(scores, seen);
    running.weigh(scores, scale);
    finish<0>(sums);
    if (running.shrink[0] != 1 || running.shrink[1] != 1) EACH(i, SIZE / 2) sums[i] *= running.shrink[i / 2 % 2];
    round_pairs(weights, scores);
  }
  if (!sweep.has_rows()) return;
  start_weigh<SIZE>(sums, weights, sweep.second(sweep.item.tiles - 1));
  finish<0>(sums);
  conclude(y, log_sums, parts, part_sums, sums, running, scale, sweep, plan, heads);
}

#define ATTEND(name, size, warps, blocks)                                                                                       \
  KERNEL(name, (32 * warps, blocks), uint16_t* y, float* log_sums, float* parts, float* part_sums, const uint16_t* q,           \
         const uint16_t* k, const uint16_t* v, const int* plan, Geometry heads) {                                               \
    attend<size, warps>(y, log_sums, parts, part_sums, q, k, v, plan, heads);                                                   \
  }

ATTEND(attend_64, 64, 8, 1)
ATTEND(attend_128, 128, 8, 1)
ATTEND(decode_64, 64, 4, 2)
ATTEND(decode_128, 128, 4, 2)

struct Merge {
  int row, slot, pieces;
};

// Joins the pieces of each query. The grid's second dimension goes through its heads.
KERNEL(merge, (128, 4), Values y, Values parts, const float* part_sums, const int* plan, Geometry heads) {
  Merge m = at(list_of<Merge>(plan, MERGES) + blockIdx.x);
  int width = heads.queries * heads.size, col = (blockIdx.y * blockDim.x + threadIdx.x) * 8;
  if (m.pieces == 0 || col >= width) return;
  float top = -1e30f, total = 0;
  Eight sum = {};
  _Pragma("unroll 4") for (int64_t slot = m.slot; slot < m.slot + m.pieces; slot++) {
    float4 low = at((const float4*)parts.address(slot * width + col)), high = at((const float4*)parts.address(slot * width + col + 4));
    Eight part = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    float log_sum = at(part_sums + slot * heads.queries + col / heads.size), largest = fmaxf(top, log_sum);
    float shrink = power_of_2(top - largest), weight = power_of_2(log_sum - largest);
    EACH(i, 8) sum[i] = sum[i] * shrink + part[i] * weight;
    top = largest, total = total * shrink + weight;
  }
  EACH(i, 8) sum[i] /= total;
  y.store(int64_t(m.row) * width + col, 8, sum);
}
