// What the kernels of the gated delta rule share. They work in chunks of 64 tokens, a row each, with heads padded to 128.
//
// With γ the running sum of a chunk's log-decays, Γᵢⱼ = exp(γᵢ - γⱼ), β the write strengths and S the state before it:
//
//   inverse = (I + β Γ∘K·Kᵀ below the diagonal)⁻¹        mixing = Γ∘Q·Kᵀ up to the diagonal
//   U = inverse · β (V - exp(γ) K·S)                     which is what each token writes
//   Y = exp(γ) Q·S + mixing·U                            next S = exp(γ₆₃) S + Kᵀ · exp(γ₆₃ - γ) U
//
// Only U and S depend on earlier chunks. Sums and S are float32, and the operands of products are rounded to bfloat16.
#pragma once
#include "reduce.cuh"
#include "tile.cuh"

constexpr int DELTA = 128, CHUNK = TILE_ROWS;
constexpr float UNIT_EPSILON = 1e-6f;

struct DeltaHeads {
  uint16_t keys, values, key_size, value_size;
  INLINE int group() const { return values / keys; }
  INLINE int unit_cols() const { return 2 * keys * key_size; }
  INLINE int channels() const { return unit_cols() + values * value_size; }
  INLINE float query_length() const { return rsqrtf(key_size); }
  INLINE int64_t state_at(int slot, int head) const { return (int64_t(slot) * values + head) * key_size * value_size; }
};

// A Course is a segment. It goes from one slot of states, or from zeros if that is negative, to another.
// Its first chunk has a number, and in a tree the courses that go on from it have so many slots from child on.
struct Course {
  int row, count, from, to, chunk, child, children;
};

struct alignas(8) Chunk {
  int row, count;
};

INLINE float log_decay(float step, float log_rate) { return -expf(log_rate) * (fmaxf(step, 0) + log1pf(expf(-fabsf(step)))); }

// A token's Gate. One past the end of its chunk neither decays nor writes.
struct alignas(16) Gate {
  float decay;    // γ, to base 2
  float write;    // β
  float kept;     // exp(γ)
  float lasting;  // exp(γ₆₃ - γ)
};

constexpr int GATES_BYTES = CHUNK * sizeof(Gate);

INLINE Gate gate_at(uint32_t gates, int token) {
  float4 g = reload_shared(gates + token * sizeof(Gate));
  return {g.x, g.y, g.z, g.w};
}

// Visits each of a lane's 32 values of a result that has a column for each token, with that token and its gate.
template <class Visit>
INLINE void each_token(uint32_t gates, Visit visit) {
  const uint32_t own = gates + column_of(0) * sizeof(Gate);
  EACH(j, 8) EACH(odd, 2) {
    const Gate gate = gate_at(own, 8 * j + odd);
    EACH(half, 2) visit(4 * j + 2 * half + odd, column_of(2 * j) + odd, gate);
  }
}

// Part of a tensor, which reads as zeros past its rows and columns.
template <class T>
struct Part {
  T* first;
  int stride, rows, cols;

  INLINE bool has(int row, int col) const { return row < rows && col < cols; }
  INLINE T* place(int row, int col) const { return first + (row * stride + col); }
  INLINE Part from(int row, int col) const { return {place(row, col), stride, rows - row, cols - col}; }

  template <int SIZE, int THREADS>
  INLINE void start_tile(uint32_t tile) const {
    const int piece = threadIdx.x % (SIZE / 8);
    _Pragma("unroll 2") for (int i = 0; i < TILE_ROWS; i += THREADS / (SIZE / 8)) {
      const int row = i + threadIdx.x / (SIZE / 8);
      start_copy<16>(piece_at(tile, row, piece), place(row, 8 * piece), has(row, 8 * piece));
    }
  }

  // Visits each of a lane's COUNT pairs that exists.
  template <int COUNT, class Visit>
  INLINE void each_pair(Visit visit) const {
    EACH(half, 2) {
      const Part own = from(own_row(half), column_of(0));
      EACH(j, COUNT / 2) if (own.has(0, 8 * j)) visit(2 * j + half, at((uint32_t*)(own.first + 8 * j)));
    }
  }

  INLINE void load(uint32_t (&pairs)[DELTA / 4]) const {
    EACH(i, DELTA / 4) pairs[i] = 0;
    each_pair<DELTA / 4>([&](int i, uint32_t& stored) { pairs[i] = stored; });
  }

  template <int COUNT>
  INLINE void store(const float (&sums)[COUNT]) const {
    each_pair<COUNT / 2>([&](int i, uint32_t& stored) { stored = pack(sums[2 * i], sums[2 * i + 1]); });
  }

  // Visits each of a lane's COUNT values of the transpose that exists.
  template <int COUNT, class Visit>
  INLINE void each_transposed(Visit visit) const {
    const Part own = from(column_of(0), own_row(0));
    T* row = own.first;
    EACH(j, COUNT / 4) {
      EACH(odd, 2) EACH(half, 2) if (own.has(8 * j + odd, 8 * half)) visit(4 * j + 2 * half + odd, at(row + odd * stride + 8 * half));
      row += 8 * stride;
    }
  }

  // Past the edges it repeats the last row and column, so that it needs no branch and all its loads are under way at once.
  INLINE void load_transposed(float (&values)[32]) const {
    const Part own = from(column_of(0), own_row(0));
    EACH(i, 32) values[i] = low_half(at(own.place(min(i / 4 * 8 + i % 2, own.rows - 1), min(i / 2 % 2 * 8, own.cols - 1))));
  }

  INLINE void store_transposed(const float (&values)[32]) const {
    each_transposed<32>([&](int i, T& stored) { stored = pack(values[i], 0); });
  }
};

using Matrix = Part<uint16_t>;

// A Cell is one chunk of one head of values, and finds its part of each tensor.
struct Cell {
  DeltaHeads heads;
  int head, number;
  Chunk chunk;

  INLINE int64_t index() const { return int64_t(number) * heads.values + head; }
  INLINE int64_t token(int row) const { return int64_t(chunk.row + row) * heads.values + head; }

  INLINE Matrix rows(uint16_t* tensor, int stride, int col, int cols) const {
    return {tensor + int64_t(chunk.row) * stride + col, stride, chunk.count, cols};
  }
  // The queries or the keys, in a tensor whose rows start with them.
  INLINE Matrix vectors(uint16_t* tensor, int stride, bool keys) const {
    return rows(tensor, stride, (keys * heads.keys + head / heads.group()) * heads.key_size, heads.key_size);
  }
  INLINE Matrix queries(uint16_t* units) const { return vectors(units, heads.unit_cols(), false); }
  INLINE Matrix keys(uint16_t* units) const { return vectors(units, heads.unit_cols(), true); }
  INLINE Matrix values(uint16_t* mixed) const { return rows(mixed, heads.channels(), heads.unit_cols() + head * heads.value_size, heads.value_size); }
  INLINE Matrix outputs(uint16_t* y) const { return rows(y, heads.values * heads.value_size, head * heads.value_size, heads.value_size); }

  INLINE Matrix inverse(uint16_t* squares) const { return {squares + index() * 2 * CHUNK * CHUNK, CHUNK, CHUNK, CHUNK}; }
  INLINE Matrix mixing(uint16_t* squares) const { return inverse(squares + CHUNK * CHUNK); }
  // A chunk's record of a state is transposed: it has a row for each value.
  INLINE Matrix state(uint16_t* records) const { return {records + heads.state_at(number, head), heads.key_size, heads.value_size, heads.key_size}; }

  INLINE void start_gates(uint32_t to, const Gate* gates) const {
    if (threadIdx.x < CHUNK) start_copy<16>(to + threadIdx.x * sizeof(Gate), gates + index() * CHUNK + threadIdx.x, true);
  }
};

// The cell of a block, in a grid of chunks by heads of values.
INLINE Cell own_cell(const Chunk* chunks, DeltaHeads heads) {
  const int number = blockIdx.x / heads.values;
  return {heads, int(blockIdx.x % heads.values), number, at(chunks + number)};
}

// Scales eight values of a vector that 16 neighbouring lanes hold, to give it a length.
INLINE Eight with_length(const Fetched& x, float length) {
  float squares = 0;
  EACH(i, 8) squares += x[i] * x[i];
  const float scale = length * rsqrtf(reduce<Sum>(squares, DELTA / 8) + UNIT_EPSILON);
  Eight scaled;
  EACH(i, 8) scaled[i] = x[i] * scale;
  return scaled;
}
