// The part of the gated delta rule that needs no state, for all chunks at once.
#pragma once
#include "delta.cuh"

// Gives each query and each key its length.
KERNEL(delta_units, (256, 4), Values units, Values mixed, int rows, DeltaHeads heads) {
  const uint32_t vector = thread_number() / (DELTA / 8), head = vector % (2 * heads.keys);
  const int64_t row = vector / (2 * heads.keys);
  const int within = threadIdx.x % (DELTA / 8) * 8, col = head * heads.key_size + within, left = row < rows ? heads.key_size - within : 0;
  Eight unit = with_length(mixed.load(row * heads.channels() + col, left), head < heads.keys ? heads.query_length() : 1);
  units.store(row * heads.unit_cols() + col, left, unit);
}

// Gives each of the first 64 threads its token's gate. All add in one order, so that γ never rises.
INLINE Gate make_gate(const Cell& cell, const float* steps, const float* writes, const float* log_rates, const float* biases) {
  __shared__ float decays[CHUNK];
  const int token = threadIdx.x;
  float decay = 0, write = 0, total = 0;
  if (token < cell.chunk.count) {
    decay = LOG2_E * log_decay(at(steps + cell.token(token)) + at(biases + cell.head), at(log_rates + cell.head));
    write = sigmoid(at(writes + cell.token(token)));
  }
  if (token < CHUNK) decays[token] = decay;
  __syncthreads();
  for (int i = 0; i < CHUNK; i++) {
    total += decays[i];
    if (i == token) decay = total;
  }
  return {decay, write, power_of_2(decay), power_of_2(total - decay)};
}

// Makes a cell's gates and its two squares.
KERNEL(delta_prepare, (128, 3), uint16_t* squares, Gate* gates, uint16_t* units, const float* steps, const float* writes,
       const float* log_rates, const float* biases, const Chunk* chunks, DeltaHeads heads) {
  __shared__ Gate own_gates[CHUNK];
  // Each column of the matrix to invert, from below the diagonal on. The 4 spreads them over the banks.
  __shared__ struct alignas(16) { float below[CHUNK + 4]; } system[CHUNK];
  const Cell cell = own_cell(chunks, heads);
  const uint32_t queries = shared_base(), keys = queries + TILE_BYTES<DELTA>;
  const int own = threadIdx.x;
  cell.queries(units).start_tile<DELTA, 128>(queries);
  cell.keys(units).start_tile<DELTA, 128>(keys);
  const Gate gate = make_gate(cell, steps, writes, log_rates, biases);
  if (own < CHUNK) own_gates[own] = gate, at(gates + cell.index() * CHUNK + own) = gate;
  await_tiles();

  float mixing[32], overlaps[32];
  start_scores<DELTA>(mixing, queries, keys);
  start_scores<DELTA>(overlaps, keys, keys);
  EACH(i, 32) {
    const int row = own_row(i / 2 % 2), col = column_of(i / 2) + i % 2;
    const float decay = col <= row ? power_of_2(own_gates[row].decay - own_gates[col].decay) : 0;
    mixing[i] *= decay;
    system[col].below[(row - col - 1 + CHUNK) % CHUNK] = overlaps[i] * decay * own_gates[row].write;
  }
  cell.mixing(squares).store(mixing);
  __syncthreads();

  if (own >= CHUNK) return;
  float rest[CHUNK];  // this thread's column of the inverse, by forward substitution, from the row in hand on
  EACH(i, CHUNK) rest[i] = i == own;
  _Pragma("unroll 1") for (int row = 0; row < CHUNK; row++) {
    const float solved = rest[0];
    at(cell.inverse(squares).place(row, own)) = pack(solved, 0);
    EACH(i, CHUNK - 1) rest[i] = rest[i + 1] - system[row].below[i] * solved;
  }
}
