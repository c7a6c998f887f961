// Drawing a token without sorting. Chances are whole numbers, so their sums do not depend on the order of adding.
#pragma once
#include "reduce.cuh"

using Mass = unsigned long long;
using Rank = unsigned long long;

constexpr int SAMPLERS = 1024, DIGIT_BITS = 10, RANK_BITS = 60, ID_BITS = 24;
constexpr float LIKELIEST_MASS = 0x1p40f, FURTHEST = 27.7f;  // a token so far below the likeliest has no mass

struct Draw {
  float temperature, top_p;
  int top_k, unused;
  double luck;
};

struct Pick {
  int token;
  float log_prob;
};

// A row of logits, less the tokens that have been cut.
struct Candidates {
  const float* logits;
  int count;
  float top, coldness;
  Rank last;

  INLINE float distance(int id) const { return (top - at(logits + id)) * coldness; }
  // The likeliest have the lowest ranks, and equals are in the order of their ids.
  static INLINE Rank rank(float distance, int id) { return Rank(distance * 0x1p31f) << ID_BITS | id; }
  INLINE Mass mass(float distance, int id) const {
    return distance < FURTHEST && rank(distance, id) <= last ? Mass(exponential(-distance) * LIKELIEST_MASS) : 0;
  }
};

// The sum over this lane and those before it.
INLINE Mass running_sum(Mass value) {
  EACH(i, 5) {
    Mass before = __shfl_up_sync(WHOLE_WARP, value, 1 << i);
    if (threadIdx.x % 32 >= 1 << i) value += before;
  }
  return value;
}

// Each thread has a weight. Returns the thread at which their running sum passes the goal, and leaves the rest of the goal,
// or returns -1 if it never does.
INLINE int reach(Mass weight, Mass& goal) {
  __shared__ Mass of_warp[32], rest;
  __shared__ int found;
  Mass through = running_sum(weight);
  __syncthreads();
  if (threadIdx.x % 32 == 31) of_warp[threadIdx.x / 32] = through, found = -1;
  __syncthreads();
  for (int warp = 0; warp < threadIdx.x / 32; warp++) through += of_warp[warp];
  if (through > goal && through - weight <= goal) found = threadIdx.x, rest = goal - (through - weight);
  __syncthreads();
  goal = rest;
  return found;
}

// Keeps the fewest of the likeliest whose mass, or number, is over the goal. It finds the last one's rank digit by digit.
INLINE void cut(Candidates& c, bool by_mass, Mass goal) {
  __shared__ Mass masses[SAMPLERS];
  __shared__ uint32_t counts[SAMPLERS];
  Rank found = 0;
  for (int shift = RANK_BITS - DIGIT_BITS;; shift -= DIGIT_BITS) {
    __syncthreads();
    masses[threadIdx.x] = counts[threadIdx.x] = 0;
    __syncthreads();
    _Pragma("unroll 4") for (int id = threadIdx.x; id < c.count; id += SAMPLERS) {
      float distance = c.distance(id);
      Mass mass = c.mass(distance, id);
      if (Rank digits = mass ? c.rank(distance, id) >> shift : 0; mass && digits >> DIGIT_BITS == found) {
        atomicAdd(counts + digits % SAMPLERS, 1u);
        if (by_mass) atomicAdd(masses + digits % SAMPLERS, mass);
      }
    }
    __syncthreads();
    int digit = reach(by_mass ? masses[threadIdx.x] : counts[threadIdx.x], goal);
    if (digit < 0) return;
    found = found << DIGIT_BITS | digit;
    if (counts[digit] == 1) {
      c.last = min(c.last, ((found + 1) << shift) - 1);
      return;
    }
  }
}

// Each warp takes so many ids in a row from first on. Its first lane gets their mass, and the others 0.
INLINE Mass weigh_stretches(const Candidates& c, int first, int stretch) {
  int from = first + threadIdx.x / 32 * stretch, to = min(from + stretch, c.count);
  Mass mass = 0;
  _Pragma("unroll 8") for (int id = from + threadIdx.x % 32; id < to; id += 32) mass += c.mass(c.distance(id), id);
  mass = reduce<Sum>(mass, 32);
  return threadIdx.x % 32 == 0 ? mass : 0;
}

INLINE Pick draw_from(Candidates c, Draw draw) {
  int stretch = (c.count + 31) / 32, token = 0;
  if (draw.top_k > 0 && draw.top_k < c.count) cut(c, false, draw.top_k - 1);
  if (draw.top_p > 0 && draw.top_p < 1) cut(c, true, double(draw.top_p) * reduce<Sum>(weigh_stretches(c, 0, stretch), SAMPLERS));
  Mass mass = weigh_stretches(c, 0, stretch), total = reduce<Sum>(mass, SAMPLERS), goal = min(Mass(draw.luck * total), total - 1);
  for (;;) {
    token += reach(mass, goal) / 32 * stretch;
    if (stretch == 1) return {token, -c.distance(token) - logf(total / LIKELIEST_MASS)};
    stretch = (stretch + 31) / 32;
    mass = weigh_stretches(c, token, stretch);
  }
}

// A block takes a row.
KERNEL(sample, (SAMPLERS, 1), Pick* picks, const float* logits, const Draw* draws, int cols) {
  Draw draw = at(draws + blockIdx.x);
  Candidates c = {logits + int64_t(blockIdx.x) * cols, cols, -INFINITY, fminf(1 / draw.temperature, 3e38f), ~0ull};
  _Pragma("unroll 8") for (int id = threadIdx.x; id < cols; id += SAMPLERS) {
    float logit = at(c.logits + id);
    c.top = logit == logit ? fmaxf(c.top, logit) : INFINITY;
  }
  c.top = reduce<Largest>(c.top, SAMPLERS);
  Pick pick = {0, NAN};
  if (fabsf(c.top) < INFINITY && draw.temperature > 0) {
    pick = draw_from(c, draw);
  } else if (fabsf(c.top) < INFINITY) {
    float earliest = -cols;  // as a negative, to be the largest
    _Pragma("unroll 8") for (int id = threadIdx.x; id < cols; id += SAMPLERS) {
      if (at(c.logits + id) == c.top) earliest = fmaxf(earliest, -id);
    }
    pick = {-int(reduce<Largest>(earliest, SAMPLERS)), 0};
  }
  if (threadIdx.x == 0) at(picks + blockIdx.x) = pick;
}
