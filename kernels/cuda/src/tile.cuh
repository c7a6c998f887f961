// A tile is 64 rows of one head in shared memory, in bfloat16, padded with zeros to SIZE columns.
//
// Four warps multiply by it, each for 16 rows of the other operand and of the result. Those lie in registers as the tensor
// cores want them: a lane's pair i is in row lane/4 + 8*(i%2) of its warp's, and starts at column 8*(i/2) + 2*(lane%4).
#pragma once
#include "values.cuh"

constexpr int TILE_ROWS = 64, PANEL_BYTES = TILE_ROWS * 128;

template <int SIZE>
constexpr int TILE_BYTES = TILE_ROWS * SIZE * 2;

INLINE int own_lane() { return threadIdx.x % 32; }
INLINE int own_row(int half) { return threadIdx.x / 32 * 16 + own_lane() / 4 + 8 * half; }
INLINE int column_of(int pair) { return 8 * (pair / 2) + 2 * (own_lane() % 4); }

// Where a row's piece of 16 bytes lies: in panels of 64 columns, shuffled so that eight rows fall in different banks.
INLINE uint32_t piece_at(uint32_t tile, uint32_t row, uint32_t piece) {
  return tile + piece / 8 * PANEL_BYTES + row * 128 + (piece % 8 ^ row % 8) * 16;
}

// Two tensors of one shape, from which a warp fills ROWS rows of two tiles together. Eight lanes take a row of a panel.
template <int SIZE, int ROWS>
struct Twins {
  const uint16_t *first, *second;  // at this lane's piece of the head, in row 0
  uint32_t stride, place;          // place is this lane's in a tile
  int size;                        // of the head, from this lane's piece on

  static INLINE int warp_row() { return threadIdx.x / 32 * ROWS; }

  INLINE Twins(const uint16_t* a, const uint16_t* b, int heads, int head, int head_size) {
    int piece = own_lane() % 8;
    first = a + head * head_size + piece * 8, second = b + head * head_size + piece * 8;
    stride = heads * head_size, size = head_size - piece * 8;
    place = piece_at(0, warp_row() + own_lane() / 8, piece);
  }

  // The warp's rows start at one of the tensors', and some columns along. The tiles have count rows, and then zeros.
  template <bool FIRST = true, bool SECOND = true>
  INLINE void start(uint32_t first_tile, uint32_t second_tile, uint32_t row, int count, uint32_t along = 0) const {
    row += own_lane() / 8, count -= place % PANEL_BYTES / 128;
    EACH(i, ROWS / 4) EACH(panel, SIZE / 64) {
      uint64_t index = uint64_t(row + 4 * i) * stride + along + 64 * panel;
      uint32_t offset = (place ^ i % 2 * 64) + 4 * i * 128 + panel * PANEL_BYTES;
      if (FIRST) start_copy<16>(first_tile + offset, first + index, 4 * i < count && 64 * panel < size);
      if (SECOND) start_copy<16>(second_tile + offset, second + index, 4 * i < count && 64 * panel < size);
    }
  }

  INLINE void start_first(uint32_t tile, uint32_t row, int count, uint32_t along = 0) const { start<true, false>(tile, 0, row, count, along); }
  INLINE void start_second(uint32_t tile, uint32_t row, int count, uint32_t along = 0) const { start<false, true>(0, tile, row, count, along); }
};

// Waits for the whole block's copies.
INLINE void await_tiles() {
  finish_copies();
  __syncthreads();
}

// Reads this lane's pairs of two rows of a head. A row whose index is negative is zeros.
template <int SIZE>
INLINE void load_pairs(uint32_t (&pairs)[SIZE / 4], const uint16_t* from, const int64_t (&index)[2], int size) {
  EACH(i, SIZE / 4) {
    pairs[i] = index[i % 2] >= 0 && column_of(i) < size ? at((const uint32_t*)(from + index[i % 2] + column_of(i))) : 0;
  }
}

// Writes this lane's pairs of one of its two rows, scaled.
template <int SIZE>
INLINE void store_pairs(uint16_t* to, const float (&sums)[SIZE / 2], int half, int size, float scale) {
  EACH(j, SIZE / 8) {
    int i = 2 * j + half;
    if (column_of(i) < size) at((uint32_t*)(to + column_of(i))) = pack(sums[2 * i] * scale, sums[2 * i + 1] * scale);
  }
}

INLINE void round_pairs(uint32_t (&pairs)[16], const float (&values)[32]) {
  EACH(i, 16) pairs[i] = pack(values[2 * i], values[2 * i + 1]);
}

// Both files define:
//   TEAM_ROWS                       the rows that must take part in a product together
//   start_scores(scores, a, tile)   scores = a·tileᵀ, where a is pairs or a tile
//   start_weigh(sums, pairs, tile)  sums += pairs·tile
//   finish<LATER>(result)           waits for all but the LATER products that were started last
#if __CUDA_ARCH__ == 900
#include "products_hopper.cuh"
#else
#include "products.cuh"
#endif
