// Tensors of either type, eight values at a time.
#pragma once

#define UNROLL _Pragma("unroll")
#define EACH(i, count) UNROLL for (int i = 0; i < (count); i++)

constexpr float LOG2_E = 1.44269504f, LN_2 = 0.693147181f;

INLINE float low_half(uint32_t pair) { return __uint_as_float(pair << 16); }
INLINE float high_half(uint32_t pair) { return __uint_as_float(pair & 0xffff0000); }
INLINE float exponential(float x) { return power_of_2(x * LOG2_E); }
INLINE float sigmoid(float x) { return __fdividef(1, 1 + exponential(-x)); }

INLINE int64_t thread_number() { return int64_t(blockIdx.x) * blockDim.x + threadIdx.x; }

struct Eight {
  float v[8];
  INLINE float& operator[](int i) { return v[i]; }
};

// Fetched values are widened only where they are used, so that several loads can be under way at once.
struct Fetched {
  uint32_t words[8];
  bool narrow;
  INLINE float operator[](int i) const {
    return !narrow ? __uint_as_float(words[i]) : i % 2 ? high_half(words[i / 2]) : low_half(words[i / 2]);
  }
};

// An address, whose lowest bit is set if the values are bfloat16. It is 0 for no tensor.
struct Values {
  uint64_t bits;

  INLINE bool exists() const { return bits != 0; }
  INLINE bool narrow() const { return bits & 1; }
  INLINE uint64_t address(int64_t index) const { return (bits & ~1ull) + (index << (narrow() ? 1 : 2)); }

  // Only count values exist from index on, which may be none. The rest are 0.
  INLINE Fetched load(int64_t index, int64_t count) const {
    Fetched f = {{}, narrow()};
    uint64_t from = address(index);
    if (count >= 8 && from % 16 == 0) {
      uint4 a = at((const uint4*)from), b = {};
      if (!narrow()) b = at((const uint4*)from + 1);
      f = {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}, narrow()};
    } else if (count > 0 && narrow()) {
      EACH(i, 8) if (i < count) f.words[i / 2] |= uint32_t(at((const uint16_t*)from + i)) << i % 2 * 16;
    } else if (count > 0) {
      EACH(i, 8) if (i < count) f.words[i] = at((const uint32_t*)from + i);
    }
    return f;
  }

  INLINE void store(int64_t index, int64_t count, Eight e) const {
    uint64_t to = address(index);
    bool whole = count >= 8 && to % 16 == 0;
    if (whole && narrow()) {
      at((uint4*)to) = {pack(e[0], e[1]), pack(e[2], e[3]), pack(e[4], e[5]), pack(e[6], e[7])};
    } else if (whole) {
      EACH(i, 2) at((float4*)to + i) = {e[4 * i], e[4 * i + 1], e[4 * i + 2], e[4 * i + 3]};
    } else if (narrow()) {
      EACH(i, 8) if (i < count) at((uint16_t*)to + i) = pack(e[i], 0);
    } else {
      EACH(i, 8) if (i < count) at((float*)to + i) = e[i];
    }
  }
};
