// A state's way through the chunks of a course, and its gradient's way back.
//
// The columns of a state never meet, so each warp keeps 16 of them in its registers from first to last, and a head of 128 takes
// four blocks. A warp holds them transposed, as it does all else here: each result is then the first operand of the next product.
// What it loads for a token that does not exist meets only zeros, and a column that does not exist is never stored.
#pragma once
#include "delta.cuh"

constexpr int SCAN_THREADS = 64, SLICE = SCAN_THREADS / 2;

// A chunk's part of shared memory. There are two, so that one is filled while the other is in use.
struct Stage {
  uint32_t queries, keys, inverse, mixing, gates;

  INLINE Stage(int step) {
    queries = shared_base() + step % 2 * (2 * TILE_BYTES<DELTA> + 2 * TILE_BYTES<CHUNK> + GATES_BYTES);
    keys = queries + TILE_BYTES<DELTA>, inverse = keys + TILE_BYTES<DELTA>;
    mixing = inverse + TILE_BYTES<CHUNK>, gates = mixing + TILE_BYTES<CHUNK>;
  }
};

// The place of a block, in a grid of courses by heads of values by slices of so many columns.
struct Slice {
  DeltaHeads heads;
  Course course;
  int head, col;

  INLINE Slice(const Course* courses, DeltaHeads heads) : heads(heads) {
    const int slices = (heads.value_size + SLICE - 1) / SLICE, cell = blockIdx.x / slices;
    course = at(courses + cell / heads.values), head = cell % heads.values, col = blockIdx.x % slices * SLICE;
  }
};

struct Scan : Slice {
  uint16_t *units, *squares;
  const Gate* gates;
  float state[DELTA / 2];

  INLINE int steps() const { return (course.count + CHUNK - 1) / CHUNK; }

  INLINE Cell cell(int step) const {
    return {heads, head, course.chunk + step, {course.row + step * CHUNK, min(CHUNK, course.count - step * CHUNK)}};
  }

  INLINE void fetch(int step) const {
    if (step < 0 || step >= steps()) return;
    const Cell c = cell(step);
    const Stage stage(step);
    c.queries(units).start_tile<DELTA, SCAN_THREADS>(stage.queries);
    c.keys(units).start_tile<DELTA, SCAN_THREADS>(stage.keys);
    c.inverse(squares).start_tile<CHUNK, SCAN_THREADS>(stage.inverse);
    c.mixing(squares).start_tile<CHUNK, SCAN_THREADS>(stage.mixing);
    c.start_gates(stage.gates, gates);
  }

  INLINE Part<float> in_slot(float* states, int slot) const {
    return Part<float>{states + heads.state_at(slot, head), heads.value_size, heads.key_size, heads.value_size}.from(0, col);
  }

  INLINE void add(float* states, int slot) {
    in_slot(states, slot).each_transposed<DELTA / 2>([&](int i, float& stored) { state[i] += stored; });
  }

  INLINE void leave(float* states) const {
    in_slot(states, course.to).each_transposed<DELTA / 2>([&](int i, float& stored) { stored = state[i]; });
  }

  // Rounds the state for products, and then lets it decay to the other end of the chunk.
  INLINE void pass(uint32_t (&rounded)[DELTA / 4], const Stage& stage) {
    const float kept = gate_at(stage.gates, CHUNK - 1).kept;
    EACH(i, DELTA / 4) rounded[i] = pack(state[2 * i], state[2 * i + 1]);
    EACH(i, DELTA / 2) state[i] *= kept;
  }
};

// It gives y, or else what the gradients need: each chunk's first state, and what each token writes.
KERNEL(delta_scan, (SCAN_THREADS, 2), uint16_t* y, uint16_t* starts, uint16_t* written, float* states, uint16_t* mixed, uint16_t* units,
       uint16_t* squares, const Gate* gates, const Course* courses, int first, DeltaHeads heads) {
  Scan scan = {{courses + first, heads}, units, squares, gates, {}};
  scan.fetch(0);
  if (scan.course.from >= 0) scan.add(states, scan.course.from);
  for (int step = 0; step < scan.steps(); step++) {
    const Cell cell = scan.cell(step);
    const Stage stage(step);
    float writes[32], reads[32];
    uint32_t state[DELTA / 4], pairs[16];
    cell.values(mixed).from(0, scan.col).load_transposed(writes);
    await_tiles();
    scan.fetch(step + 1);
    if (!y) cell.state(starts).from(scan.col, 0).store(scan.state);
    scan.pass(state, stage);

    start_scores<DELTA>(reads, state, stage.keys);
    each_token(stage.gates, [&](int i, int, Gate g) { writes[i] = g.write * (writes[i] - g.kept * reads[i]); });
    round_pairs(pairs, writes);
    start_scores<CHUNK>(writes, pairs, stage.inverse);
    if (y) {
      start_scores<DELTA>(reads, state, stage.queries);
      each_token(stage.gates, [&](int i, int, Gate g) { reads[i] *= g.kept; });
      round_pairs(pairs, writes);
      EACH(part, CHUNK / 16) add_scores(reads, pairs + 4 * part, stage.mixing, part);
      cell.outputs(y).from(0, scan.col).store_transposed(reads);
    } else {
      cell.outputs(written).from(0, scan.col).store_transposed(writes);
    }
    each_token(stage.gates, [&](int i, int, Gate g) { writes[i] *= g.lasting; });
    round_pairs(pairs, writes);
    start_weigh<DELTA>(scan.state, pairs, stage.keys);
  }
  scan.leave(states);
}

// It gives the gradients of the values and of each chunk's last state. A slot gets that of its course's first state.
KERNEL(delta_scan_back, (SCAN_THREADS, 2), uint16_t* dmixed, uint16_t* dends, float* dstates, uint16_t* dy, uint16_t* units,
       uint16_t* squares, const Gate* gates, const Course* courses, int first, DeltaHeads heads) {
  Scan scan = {{courses + first, heads}, units, squares, gates, {}};
  scan.fetch(scan.steps() - 1);
  _Pragma("unroll 1") for (int i = 0; i < scan.course.children; i++) scan.add(dstates, scan.course.child + i);
  for (int step = scan.steps() - 1; step >= 0; step--) {
    const Cell cell = scan.cell(step);
    const Stage stage(step);
    float douts[32], dwrites[32], dvalues[32] = {};
    uint32_t dstate[DELTA / 4], pairs[16];
    cell.outputs(dy).from(0, scan.col).load_transposed(douts);
    await_tiles();
    scan.fetch(step - 1);
    cell.state(dends).from(scan.col, 0).store(scan.state);
    scan.pass(dstate, stage);

    start_scores<DELTA>(dwrites, dstate, stage.keys);
    round_pairs(pairs, douts);
    each_token(stage.gates, [&](int i, int, Gate g) { dwrites[i] *= g.lasting, douts[i] *= g.kept; });
    start_weigh<CHUNK>(dwrites, pairs, stage.mixing);
    round_pairs(pairs, douts);
    start_weigh<DELTA>(scan.state, pairs, stage.queries);

    round_pairs(pairs, dwrites);
    start_weigh<CHUNK>(dvalues, pairs, stage.inverse);
    each_token(stage.gates, [&](int i, int, Gate g) { dvalues[i] *= g.write, dwrites[i] = -g.kept * dvalues[i]; });
    cell.values(dmixed).from(0, scan.col).store_transposed(dvalues);
    round_pairs(pairs, dwrites);
    start_weigh<DELTA>(scan.state, pairs, stage.keys);
  }
  scan.leave(dstates);
}

// The rule token by token and all in float32, for decoding. A lane holds 8 keys by 4 values of a state, and no warp needs another.
KERNEL(delta_steps, (4 * SLICE, 4), uint16_t* y, float* states, Values mixed, const float* steps, const float* writes,
       const float* log_rates, const float* biases, const Course* courses, DeltaHeads heads) {
  const Slice slice(courses, heads);
  const int lanes = DELTA / 8, key = threadIdx.x % lanes * 8, col = slice.col + threadIdx.x / lanes * 4, head = slice.head;
  const bool has_col = col < heads.value_size, holds = has_col && key < heads.key_size;
  auto place = [&](int slot, int i) { return (float4*)(states + heads.state_at(slot, head) + (key + i) * heads.value_size + col); };
  float state[8][4] = {};
  if (holds && slice.course.from >= 0) EACH(i, 8) {
    const float4 four = at(place(slice.course.from, i));
    state[i][0] = four.x, state[i][1] = four.y, state[i][2] = four.z, state[i][3] = four.w;
  }
  for (int64_t row = slice.course.row; row < slice.course.row + slice.course.count; row++) {
    const int64_t first = row * heads.channels(), query = first + head / heads.group() * heads.key_size + key, token = row * heads.values + head;
    const Fetched v = mixed.load(first + heads.unit_cols() + head * heads.value_size + col, has_col ? 4 : 0);
    const float kept = expf(log_decay(at(steps + token) + at(biases + head), at(log_rates + head))), write = sigmoid(at(writes + token));
    Eight q = with_length(mixed.load(query, heads.key_size - key), heads.query_length());
    Eight k = with_length(mixed.load(query + heads.unit_cols() / 2, heads.key_size - key), 1);
    float out[4] = {};
    EACH(j, 4) {
      float read = 0;
      EACH(i, 8) read += k[i] * (state[i][j] *= kept);
      const float change = write * (v[j] - reduce<Sum>(read, lanes));
      EACH(i, 8) out[j] += q[i] * (state[i][j] += k[i] * change);
      out[j] = reduce<Sum>(out[j], lanes);
    }
    if (has_col && key == 0) at((uint2*)(y + token * heads.value_size + col)) = {pack(out[0], out[1]), pack(out[2], out[3])};
  }
  if (holds) EACH(i, 8) at(place(slice.course.to, i)) = {state[i][0], state[i][1], state[i][2], state[i][3]};
}
