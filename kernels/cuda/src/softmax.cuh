// The running softmax of attention, for heads of any size.
#pragma once
#include "sweep.cuh"

// The running softmax of a lane's two rows. The totals are of this lane's columns only.
struct Running {
  float top[2] = {-1e30f, -1e30f}, total[2] = {}, shrink[2];

  // Turns scores into weights. What was summed before must then be multiplied by shrink.
  INLINE void weigh(float (&scores)[32], float scale) {
    EACH(half, 2) {
      float largest = top[half], sum = 0;
      EACH(i, 32) if (i / 2 % 2 == half) largest = fmaxf(largest, scores[i]);
      largest = reduce<Largest>(largest, 4);
      if ((largest - top[half]) * scale < 8) largest = top[half];  // weights up to 256 are as exact, and need no shrinking
      EACH(i, 32) if (i / 2 % 2 == half) sum += scores[i] = power_of_2(scores[i] * scale - largest * scale);
      shrink[half] = power_of_2((top[half] - largest) * scale);
      top[half] = largest, total[half] = total[half] * shrink[half] + sum;
    }
  }
};

// Writes the results.
// A query with a slot has its keys in several pieces. Each piece's result goes into parts, and its denominator into part_sums.
template <int SIZE, int WARPS>
INLINE void conclude(uint16_t* y, float* log_sums, float* parts, float* part_sums, const float (&sums)[SIZE / 2], const Running& running,
                     float scale, const Sweep<SIZE, WARPS>& sweep, const int* plan, Geometry heads) {
  EACH(half, 2) {
    float total = reduce<Sum>(running.total[half], 4), share = total == 0 ? 0 : 1 / total;
    float log_sum = running.top[half] * scale + log2f(total);
    int head;
    Query query = sweep.query(plan, half, head);
    if (head >= 0 && query.slot < 0) {
      store_pairs<SIZE>(y + int64_t(head) * heads.size, sums, half, heads.size, share);
      if (log_sums && own_lane() % 4 == 0) at(log_sums + head) = log_sum * LN_2;
    } else if (head >= 0) {
      int64_t part = head + int64_t(query.slot + sweep.item.piece - query.row) * heads.queries;
      EACH(i, SIZE / 4) if (i % 2 == half && column_of(i) < heads.size) {
        at((float2*)(parts + part * heads.size + column_of(i))) = {sums[2 * i] * share, sums[2 * i + 1] * share};
      }
      if (own_lane() % 4 == 0) at(part_sums + part) = log_sum;
    }
  }
}
