// The causal convolution. A thread takes eight channels through a stretch of rows, whose list package plan makes.
#pragma once
#include "values.cuh"

// A weight with fewer taps is padded with zeros, for the oldest rows.
constexpr int TAPS = 4, HISTORY = TAPS - 1;

// before says where the rows ahead of it lie, oldest first: a row of x, -1 for zeros, or -2 - n for the n'th row of the states,
// as if each slot had HISTORY. The stretch that reads a segment's slot also fills the slot to, from after, so no two threads meet there.
// In a tree, so many followers are the rows that see its last.
struct Stretch {
  int row, count, before[HISTORY], after[HISTORY], to, follower, followers;
};

struct Follower {
  int row, distance;
};

struct Convolution {
  Values x, states;
  int cols, taps, col;
  Stretch stretch;
  Eight weights[TAPS];

  // It is false for a thread that has no channels.
  INLINE bool begin(const float* weight, const Stretch* stretches) {
    col = (blockIdx.y * blockDim.x + threadIdx.x) * 8;
    if (col >= cols) return false;
    stretch = at(stretches + blockIdx.x);
    EACH(i, 8) {
      const float* own = weight + (col + i) * taps;
      const float4 four = taps == TAPS ? at((const float4*)own) : float4{0, taps > 2 ? at(own) : 0, at(own + taps - 2), at(own + taps - 1)};
      weights[0][i] = four.x, weights[1][i] = four.y, weights[2][i] = four.z, weights[3][i] = four.w;
    }
    return true;
  }

  INLINE int64_t index(int row) const { return int64_t(row) * cols + col; }

  INLINE Eight load(Values tensor, int row, bool exists = true) const {
    const Fetched f = tensor.load(index(row), exists ? 8 : 0);
    Eight e;
    EACH(i, 8) e[i] = f[i];
    return e;
  }

  // The row of the states that has a slot's so manyth of HISTORY, or -1.
  INLINE int state_row(int slot, int age) const { return age < TAPS - taps ? -1 : slot * (taps - 1) + age - (TAPS - taps); }

  INLINE Eight recall(int source) const {
    const int row = source >= -1 ? source : state_row((-2 - source) / HISTORY, (-2 - source) % HISTORY);
    return load(source >= 0 ? x : states, row, row >= 0);
  }

  // Visits each row, with its sums and the rows that made them.
  template <class Visit>
  INLINE void slide(Visit visit) {
    Eight window[TAPS];
    EACH(tap, HISTORY) window[tap] = recall(stretch.before[tap]);
    _Pragma("unroll 1") for (int row = stretch.row; row < stretch.row + stretch.count; row++) {
      Eight sums = {};
      window[HISTORY] = load(x, row);
      EACH(tap, TAPS) EACH(i, 8) sums[i] += weights[tap][i] * window[tap][i];
      visit(row, sums, window);
      EACH(tap, HISTORY) window[tap] = window[tap + 1];
    }
  }
};

KERNEL(convolve, (128, 4), Values y, Values states, Values x, const float* weight, const Stretch* stretches, int cols, int taps) {
  Convolution c = {x, states, cols, taps};
  if (!c.begin(weight, stretches)) return;
  c.slide([&](int row, Eight sums, Eight*) {
    EACH(i, 8) sums[i] *= sigmoid(sums[i]);
    y.store(c.index(row), 8, sums);
  });
  if (c.stretch.to < 0) return;
  Eight last[HISTORY];
  EACH(age, HISTORY) last[age] = c.recall(c.stretch.after[age]);
  EACH(age, HISTORY) if (int row = c.state_row(c.stretch.to, age); row >= 0) states.store(c.index(row), 8, last[age]);
}

// Turns dy into the gradient of the sums. Each stretch writes its part of the weight's gradient as a row of parts, if that exists.
KERNEL(convolve_sums_back, (128, 3), Values dy, float* parts, Values x, const float* weight, const Stretch* stretches, int cols, int taps) {
  Convolution c = {x, {}, cols, taps};
  if (!c.begin(weight, stretches)) return;
  Eight dweights[TAPS] = {};
  c.slide([&](int row, Eight sums, Eight* window) {
    Eight d = c.load(dy, row);
    EACH(i, 8) {
      const float s = sigmoid(sums[i]);
      d[i] *= s * (1 + sums[i] * (1 - s));
      EACH(tap, TAPS) dweights[tap][i] += d[i] * window[tap][i];
    }
    dy.store(c.index(row), 8, d);
  });
  if (parts) EACH(i, 8) EACH(tap, TAPS) if (tap >= TAPS - taps) at(parts + (c.index(blockIdx.x) + i) * taps + tap - (TAPS - taps)) = dweights[tap][i];
}

// Each row gathers from those that saw it, so none is added to by two threads.
KERNEL(convolve_back, (128, 4), Values dx, Values dsums, const float* weight, const Stretch* stretches, const Follower* followers, int cols,
       int taps) {
  Convolution c = {{}, {}, cols, taps};
  if (!c.begin(weight, stretches)) return;
  Eight ahead[TAPS] = {};  // by distance
  _Pragma("unroll 1") for (int n = 0; n < c.stretch.followers; n++) {
    const Follower follower = at(followers + c.stretch.follower + n);
    Eight d = c.load(dsums, follower.row);
    EACH(distance, TAPS) if (distance == follower.distance) EACH(i, 8) ahead[distance][i] += d[i];
  }
  _Pragma("unroll 1") for (int row = c.stretch.row + c.stretch.count - 1; row >= c.stretch.row; row--) {
    Eight sums = {};
    ahead[0] = c.load(dsums, row);
    EACH(tap, TAPS) EACH(i, 8) sums[i] += c.weights[tap][i] * ahead[HISTORY - tap][i];
    dx.store(c.index(row), 8, sums);
    EACH(tap, HISTORY) ahead[HISTORY - tap] = ahead[HISTORY - tap - 1];
  }
}
