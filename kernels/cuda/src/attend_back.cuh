// Attention's gradients. One kernel owns each row of queries and another each row of keys, so both compute the scores again,
// and neither needs atomic adds, whose order would change the result from run to run.
#pragma once
#include "softmax_back.cuh"

// It also writes the summaries.
template <int SIZE>
INLINE void queries_back(uint16_t* dq, Summary* summaries, const uint16_t* dy, const uint16_t* y, const float* log_sums,
                         const uint16_t* q, const uint16_t* k, const uint16_t* v, const int* plan, Geometry heads, int rows) {
  Sweep<SIZE, 8> sweep(plan, heads, v, k);
  if (sweep.item.rows == 0) return;
  sweep.begin();
  int positions[2], seen[2], head[2];
  int64_t index[2];
  EACH(half, 2) positions[half] = sweep.query(plan, half, head[half]).position, index[half] = int64_t(head[half]) * heads.size;
  uint32_t queries[SIZE / 4], douts[SIZE / 4], outs[SIZE / 4], dscores[16] = {};
  load_pairs<SIZE>(queries, q, index, heads.size);
  load_pairs<SIZE>(douts, dy, index, heads.size);
  load_pairs<SIZE>(outs, y, index, heads.size);
  Summary own[2] = {};
  summarise<SIZE>(own, summaries, douts, outs, log_sums, head, heads, rows);

  const float scale = heads.scale() * LOG2_E;
  float sums[SIZE / 2] = {};
  for (int step = 0; step < sweep.item.tiles; step++) {
    sweep.arrive(positions, seen);
    float weights[32], dweights[32];
    uint32_t rounded[16];
    start_scores<SIZE>(weights, queries, sweep.second(step));
    sweep.fetch(step + 1);
    start_weigh<SIZE>(sums, dscores, sweep.second(max(step - 1, 0)));
    finish<1>(weights);
    hide_unseen(weights, seen);
    EACH(i, 32) weights[i] = power_of_2(weights[i] * scale - own[i / 2 % 2].log_sum);
    round_pairs(rounded, weights);
    start_scores<SIZE>(dweights, douts, sweep.first(step));
    finish<0>(dweights);
    EACH(i, 16) dscores[i] = softmax_back(rounded[i], dweights + 2 * i, own[i % 2].mean, own[i % 2].mean);
  }
  start_weigh<SIZE>(sums, dscores, sweep.second(sweep.item.tiles - 1));
  finish<0>(sums);
  EACH(half, 2) if (head[half] >= 0) store_pairs<SIZE>(dq + int64_t(head[half]) * heads.size, sums, half, heads.size, heads.scale());
}

// A block holds a tile of keys and of values, and goes through each head of each tile of queries that sees them.
// Its scores are transposed. A query that does not exist is zeros, and so adds nothing.
template <int SIZE>
INLINE void keys_back(uint16_t* dk, uint16_t* dv, const Summary* summaries, const uint16_t* dy, const uint16_t* q,
                      const uint16_t* k, const uint16_t* v, const int* plan, Geometry heads, int rows) {
  const KeyItem item = at((const KeyItem*)(plan + ITEMS) + blockIdx.x / heads.keys);
  const QueryTile* tiles = list_of<QueryTile>(plan, 0) + item.tile;
  const int key_head = blockIdx.x % heads.keys, steps = item.tiles * heads.group();
  const Twins<SIZE, 16> twins(q, dy, heads.queries, key_head * heads.group(), heads.size);
  const uint32_t keys = shared_base(), values = keys + TILE_BYTES<SIZE>;
  auto queries = [&](int step) { return keys + (2 + (step & 1)) * TILE_BYTES<SIZE>; };
  auto douts = [&](int step) { return keys + (4 + (step & 1)) * TILE_BYTES<SIZE>; };
  auto summary = [&](int step, int query) { return keys + 6 * TILE_BYTES<SIZE> + ((step & 1) * TILE_ROWS + query) * 8; };
  auto key_index = [&](int key) { return (int64_t(item.row + key) * heads.keys + key_head) * heads.size; };

  QueryTile next = {};
  int member = 0, diagonal;  // of the tile that was fetched last; member counts through the group's heads
  auto fetch = [&](int step) {
    if (step >= steps) return;
    int head = key_head * heads.group() + member, own = threadIdx.x;
    twins.start(queries(step), douts(step), next.row + twins.warp_row(), next.count, member * heads.size);
    if (own < TILE_ROWS) start_copy<8>(summary(step, own), summaries + int64_t(head) * rows + next.row + own, own < next.count);
    diagonal = next.diagonal;
    if (++member == heads.group() && step + 1 < steps) member = 0, next = at(++tiles);
  };
  if (steps > 0) {
    Twins<SIZE, 16>(k, v, heads.keys, key_head, heads.size).start(keys, values, item.row + twins.warp_row(), item.count);
    next = at(tiles);
  }
  fetch(0);

  const float scale = heads.scale() * LOG2_E;
  float key_sums[SIZE / 2] = {}, value_sums[SIZE / 2] = {};
  for (int step = 0; step < steps; step++) {
    await_tiles();
    int earliest = own_row(0) - diagonal;  // of the queries that see this lane's first key
    float weights[32], dweights[32];
    uint32_t rounded[16], dscores[16];
    start_scores<SIZE>(weights, keys, queries(step));
    fetch(step + 1);
    finish<0>(weights);
    weigh_transposed(weights, earliest, scale, summary, step);
    round_pairs(rounded, weights);
    start_scores<SIZE>(dweights, values, douts(step));
    start_weigh<SIZE>(value_sums, rounded, douts(step));
    finish<1>(dweights);
    transposed_back(dscores, rounded, dweights, summary, step);
    start_weigh<SIZE>(key_sums, dscores, queries(step));
    finish<0>(value_sums);
    finish<0>(key_sums);
  }
  EACH(half, 2) if (own_row(half) < item.count) {
    store_pairs<SIZE>(dk + key_index(own_row(half)), key_sums, half, heads.size, heads.scale());
    store_pairs<SIZE>(dv + key_index(own_row(half)), value_sums, half, heads.size, 1);
  }
}

#define ATTEND_BACK(size)                                                                                                       \
  KERNEL(queries_back_##size, (256, 1), uint16_t* dq, Summary* summaries, const uint16_t* dy, const uint16_t* y,                \
         const float* log_sums, const uint16_t* q, const uint16_t* k, const uint16_t* v, const int* plan, Geometry heads,       \
         int rows) {                                                                                                            \
    queries_back<size>(dq, summaries, dy, y, log_sums, q, k, v, plan, heads, rows);                                             \
  }                                                                                                                             \
  KERNEL(keys_back_##size, (128, 2), uint16_t* dk, uint16_t* dv, const Summary* summaries, const uint16_t* dy,                  \
         const uint16_t* q, const uint16_t* k, const uint16_t* v, const int* plan, Geometry heads, int rows) {                  \
    keys_back<size>(dk, dv, summaries, dy, q, k, v, plan, heads, rows);                                                         \
  }

ATTEND_BACK(64)
ATTEND_BACK(128)
