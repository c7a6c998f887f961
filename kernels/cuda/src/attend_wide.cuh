// Attention and its gradients for heads of up to 256, over the same plans as the others.
//
// A row's sums take half of a lane's registers, so both operands of the scores lie in shared memory. The smallest cards have
// room there for three tiles. What the ring of tiles does for narrow heads is left to a second block on the multiprocessor.
#pragma once
#include "softmax.cuh"
#include "softmax_back.cuh"

constexpr int WIDE = 256;

INLINE uint32_t wide_tile(int number) { return shared_base() + number * TILE_BYTES<WIDE>; }

// Starts to fill a tile with each lane's two rows. A row whose index is negative is zeros.
INLINE void start_own_rows(uint32_t tile, const uint16_t* from, const int64_t (&index)[2], int size) {
  EACH(half, 2) EACH(i, WIDE / 32) {
    int piece = 4 * i + own_lane() % 4;
    bool exists = index[half] >= 0 && 8 * piece < size;
    start_copy<16>(piece_at(tile, own_row(half), piece), from + (exists ? index[half] + 8 * piece : 0), exists);
  }
}

// Values are fetched while the scores are made, and the next keys while the values are weighed.
KERNEL(attend_256, (128, 2), uint16_t* y, float* log_sums, float* parts, float* part_sums, const uint16_t* q, const uint16_t* k,
       const uint16_t* v, const int* plan, Geometry heads) {
  Sweep<WIDE, 4> sweep(plan, heads, k, v);
  if (sweep.item.rows == 0) return;
  const uint32_t queries = wide_tile(0), keys = wide_tile(1), values = wide_tile(2);
  sweep.describe(0);
  sweep.twins.start_first(keys, sweep.next_row, sweep.next_count);
  int positions[2], seen[2], head;
  int64_t index[2];
  EACH(half, 2) positions[half] = sweep.query(plan, half, head).position, index[half] = int64_t(head) * heads.size;
  start_own_rows(queries, q, index, heads.size);

  const float scale = heads.scale() * LOG2_E;
  float sums[WIDE / 2] = {};
  Running running;
  for (int step = 0; step < sweep.item.tiles; step++) {
    const int row = sweep.next_row;
    sweep.advance(step);
    sweep.arrive(positions, seen);
    sweep.twins.start_second(values, row, sweep.count);
    uint32_t weights[16] = {};
    if (sweep.has_rows()) {
      float scores[32];
      start_scores<WIDE>(scores, queries, keys);
      hide_unseen(scores, seen);
      running.weigh(scores, scale);
      if (running.shrink[0] != 1 || running.shrink[1] != 1) EACH(i, WIDE / 2) sums[i] *= running.shrink[i / 2 % 2];
      round_pairs(weights, scores);
    }
    await_tiles();
    if (step + 1 < sweep.item.tiles) sweep.twins.start_first(keys, sweep.next_row, sweep.next_count);
    if (sweep.has_rows()) start_weigh<WIDE>(sums, weights, values);
  }
  if (sweep.has_rows()) conclude(y, log_sums, parts, part_sums, sums, running, scale, sweep, plan, heads);
}

// Values and keys take turns in one tile.
KERNEL(queries_back_256, (128, 2), uint16_t* dq, Summary* summaries, const uint16_t* dy, const uint16_t* y, const float* log_sums,
       const uint16_t* q, const uint16_t* k, const uint16_t* v, const int* plan, Geometry heads, int rows) {
  Sweep<WIDE, 4> sweep(plan, heads, k, v);
  if (sweep.item.rows == 0) return;
  const uint32_t queries = wide_tile(0), douts = wide_tile(1), passing = wide_tile(2);
  int positions[2], seen[2], head[2];
  int64_t index[2];
  EACH(half, 2) positions[half] = sweep.query(plan, half, head[half]).position, index[half] = int64_t(head[half]) * heads.size;
  start_own_rows(queries, q, index, heads.size);
  start_own_rows(douts, dy, index, heads.size);
  uint32_t dout_pairs[WIDE / 4], out_pairs[WIDE / 4];
  load_pairs<WIDE>(dout_pairs, dy, index, heads.size);
  load_pairs<WIDE>(out_pairs, y, index, heads.size);
  Summary own[2] = {};
  summarise<WIDE>(own, summaries, dout_pairs, out_pairs, log_sums, head, heads, rows);

  const float scale = heads.scale() * LOG2_E;
  float sums[WIDE / 2] = {};
  sweep.describe(0);
  for (int step = 0; step < sweep.item.tiles; step++) {
    const int row = sweep.next_row;
    float weights[32], dweights[32];
    uint32_t rounded[16];
    sweep.advance(step);
    sweep.twins.start_second(passing, row, sweep.count);
    sweep.arrive(positions, seen);
    start_scores<WIDE>(dweights, douts, passing);
    __syncthreads();
    sweep.twins.start_first(passing, row, sweep.count);
    await_tiles();
    start_scores<WIDE>(weights, queries, passing);
    hide_unseen(weights, seen);
    EACH(i, 32) weights[i] = power_of_2(weights[i] * scale - own[i / 2 % 2].log_sum);
    round_pairs(rounded, weights);
    EACH(i, 16) rounded[i] = softmax_back(rounded[i], dweights + 2 * i, own[i % 2].mean, own[i % 2].mean);
    start_weigh<WIDE>(sums, rounded, passing);
    __syncthreads();
  }
  EACH(half, 2) if (head[half] >= 0) store_pairs<WIDE>(dq + int64_t(head[half]) * heads.size, sums, half, heads.size, heads.scale());
}

// Gives the gradient of a tile of keys, or else of values. The first needs the values at hand, so the queries and their
// outputs' gradients take turns in one tile.
template <bool OF_KEYS>
INLINE void wide_keys_back(uint16_t* gradient, const Summary* summaries, const uint16_t* dy, const uint16_t* q, const uint16_t* k,
                           const uint16_t* v, const int* plan, Geometry heads, int rows) {
  const KeyItem item = at((const KeyItem*)(plan + ITEMS) + blockIdx.x / heads.keys);
  const int key_head = blockIdx.x % heads.keys, steps = item.tiles * heads.group();
  const Twins<WIDE, 16> twins(q, dy, heads.queries, key_head * heads.group(), heads.size);
  const uint32_t keys = wide_tile(0), values = wide_tile(1), queries = wide_tile(2), douts = OF_KEYS ? queries : values;
  auto summary = [](int, int query) { return wide_tile(3) + query * 8; };
  if (steps > 0) {
    Twins<WIDE, 16>(k, v, heads.keys, key_head, heads.size).start<true, OF_KEYS>(keys, values, item.row + twins.warp_row(), item.count);
  }

  float sums[WIDE / 2] = {};
  for (int step = 0; step < steps; step++) {
    const QueryTile tile = at(list_of<QueryTile>(plan, 0) + item.tile + step / heads.group());
    const int member = step % heads.group(), row = tile.row + twins.warp_row(), own = threadIdx.x;
    float weights[32], dweights[32];
    uint32_t rounded[16];
    twins.start_second(douts, row, tile.count, member * heads.size);
    if (OF_KEYS) {
      await_tiles();
      start_scores<WIDE>(dweights, values, douts);
      __syncthreads();
    }
    twins.start_first(queries, row, tile.count, member * heads.size);
    if (own < TILE_ROWS) {
      start_copy<8>(summary(step, own), summaries + int64_t(key_head * heads.group() + member) * rows + tile.row + own, own < tile.count);
    }
    await_tiles();
    start_scores<WIDE>(weights, keys, queries);
    weigh_transposed(weights, own_row(0) - tile.diagonal, heads.scale() * LOG2_E, summary, step);
    round_pairs(rounded, weights);
    if (OF_KEYS) transposed_back(rounded, rounded, dweights, summary, step);
    start_weigh<WIDE>(sums, rounded, OF_KEYS ? queries : douts);
    __syncthreads();
  }
  EACH(half, 2) if (own_row(half) < item.count) {
    uint16_t* to = gradient + (int64_t(item.row + own_row(half)) * heads.keys + key_head) * heads.size;
    store_pairs<WIDE>(to, sums, half, heads.size, OF_KEYS ? heads.scale() : 1);
  }
}

// The grid's second dimension chooses between the two gradients.
KERNEL(keys_back_256, (128, 2), uint16_t* dk, uint16_t* dv, const Summary* summaries, const uint16_t* dy, const uint16_t* q,
       const uint16_t* k, const uint16_t* v, const int* plan, Geometry heads, int rows) {
  if (blockIdx.y == 0) {
    wide_keys_back<true>(dk, summaries, dy, q, k, v, plan, heads, rows);
  } else {
    wide_keys_back<false>(dv, summaries, dy, q, k, v, plan, heads, rows);
  }
}
