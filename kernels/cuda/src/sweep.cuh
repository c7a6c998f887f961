// A block's queries going through their keys, tile by tile. Package plan makes the lists, and explains them.
#pragma once
#include "reduce.cuh"
#include "tile.cuh"

struct Geometry {
  uint16_t queries, keys, size, unused;
  INLINE int group() const { return queries / keys; }
  INLINE float scale() const { return rsqrtf(size); }
};

struct alignas(16) Query {
  int row, position, slot, unused;
};

struct alignas(8) KeyTile {
  int rows[4], position, count;
};

struct alignas(8) Item {
  int first, rows, tile, tiles, piece, unused;
};

// A plan starts with the places of its lists, in words.
template <class T>
INLINE const T* list_of(const int* plan, int number) { return (const T*)(plan + at(plan + number)); }

enum { ITEMS = 4, QUERIES = 0, TILES = 1, MERGES = 2 };  // the items come straight after the places

// A Sweep fetches twins into a ring of tiles. The first twin's stay for one step, and the second's for two.
template <int SIZE, int WARPS>
struct Sweep {
  Geometry heads;
  int key_head;
  Twins<SIZE, TILE_ROWS / WARPS> twins;
  Item item;
  const KeyTile* tiles;
  // Of the tile after the one in use: its description is read a step before its rows are.
  int next_row, next_position, next_count;
  int position, count;

  INLINE Sweep(const int* plan, Geometry heads, const uint16_t* first, const uint16_t* second)
      : heads(heads), key_head(blockIdx.x % heads.keys), twins(first, second, heads.keys, key_head, heads.size) {
    item = at((const Item*)(plan + ITEMS) + blockIdx.x / heads.keys);
    tiles = list_of<KeyTile>(plan, TILES) + item.tile;
  }

  static INLINE uint32_t first(int step) { return shared_base() + uint32_t(step) % 2 * TILE_BYTES<SIZE>; }
  static INLINE uint32_t second(int step) { return shared_base() + (2 + uint32_t(step) % 3) * TILE_BYTES<SIZE>; }

  // Decoding often has rows for one warp only. Asking in other kernels would cost more than it saves.
  INLINE bool has_rows() const { return WARPS > 4 || TEAM_ROWS > 16 || threadIdx.x / 32 * 16 < item.rows; }

  // One of this lane's two rows. Its head counts through all the tensor's rows, and is negative if the item has no such row.
  INLINE Query query(const int* plan, int half, int& head) const {
    int packed = item.first + min(own_row(half), item.rows - 1);
    Query q = at(list_of<Query>(plan, QUERIES) + packed / heads.group());
    head = own_row(half) < item.rows ? q.row * heads.queries + key_head * heads.group() + packed % heads.group() : -1;
    return q;
  }

  INLINE void describe(int step) {
    const KeyTile* tile = tiles + min(step, item.tiles - 1);
    next_row = at(tile->rows + twins.warp_row() / 16);
    next_position = at(&tile->position), next_count = at(&tile->count);
  }

  INLINE void advance(int step) {
    position = next_position, count = next_count;
    describe(step + 1);
  }

  INLINE void fetch(int step) {
    if (step < item.tiles) twins.start(first(step), second(step), next_row + twins.warp_row() % 16, next_count);
    advance(step);
  }

  INLINE void begin() { describe(0), fetch(0); }

  // Waits for a step's tiles, and says how many of their keys each of two queries sees.
  INLINE void arrive(const int (&positions)[2], int (&seen)[2]) const {
    EACH(half, 2) seen[half] = min(count, positions[half] - position + 1);
    await_tiles();
  }
};

INLINE void hide_unseen(float (&scores)[32], const int (&seen)[2]) {
  if (min(seen[0], seen[1]) >= TILE_ROWS) return;
  EACH(i, 32) if (i / 4 * 8 + i % 2 >= seen[i / 2 % 2] - column_of(0)) scores[i] = -INFINITY;
}
