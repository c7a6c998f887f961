// Products with a tile, a warp at a time. Each is over when it returns.
#pragma once

constexpr int TEAM_ROWS = 16;

// Where a piece of the first 16 columns lies so many times 16 further on.
INLINE uint32_t along(uint32_t piece, int steps) { return (piece ^ steps % 4 * 32) + steps / 4 * PANEL_BYTES; }

// Adds the terms of 16 columns.
INLINE void add_scores(float (&scores)[32], const uint32_t* a, uint32_t tile, int step) {
  EACH(n, 4) {
    uint32_t b[4];
    load_matrices<false>(b, along(piece_at(tile, own_lane() / 16 * 8 + own_lane() % 8, own_lane() / 8 % 2), step) + n * 16 * 128);
    EACH(i, 2) multiply_16x8(scores + 8 * n + 4 * i, a, b + 2 * i);
  }
}

template <int SIZE>
INLINE void start_scores(float (&scores)[32], const uint32_t (&a)[SIZE / 4], uint32_t tile) {
  EACH(i, 32) scores[i] = 0;
  EACH(step, SIZE / 16) add_scores(scores, a + 4 * step, tile, step);
}

template <int SIZE>
INLINE void start_scores(float (&scores)[32], uint32_t a, uint32_t tile) {
  EACH(i, 32) scores[i] = 0;
  _Pragma("unroll 2") for (int step = 0; step < SIZE / 16; step++) {  // unrolled whole, it would spill
    uint32_t pairs[4];
    load_matrices<false>(pairs, along(piece_at(a, threadIdx.x / 32 * 16 + own_lane() % 16, own_lane() / 16), step));
    add_scores(scores, pairs, tile, step);
  }
}

template <int SIZE>
INLINE void start_weigh(float (&sums)[SIZE / 2], const uint32_t (&weights)[16], uint32_t tile) {
  EACH(step, 4) EACH(n, SIZE / 16) {
    uint32_t b[4];
    load_matrices<true>(b, along(piece_at(tile, own_lane() % 16, own_lane() / 16), n) + step * 16 * 128);
    EACH(i, 2) multiply_16x8(sums + 8 * n + 4 * i, weights + 4 * step, b + 2 * i);
  }
}

template <int LATER, int COUNT>
INLINE void finish(float (&)[COUNT]) {}
