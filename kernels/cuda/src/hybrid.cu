// The kernels that only a model with recurrent layers or wide heads needs, as a module that no other loads.
// Every card runs them with mma.sync, as the stand-in does, so no product is waited for.
#ifndef STAND_IN
#include "hardware.cuh"
#endif

#include "attend_wide.cuh"
#include "convolve.cuh"
#include "damp.cuh"
#include "delta_back.cuh"
#include "delta_prepare.cuh"
#include "delta_scan.cuh"
#include "rotate.cuh"

KERNEL(rotate_part, (256, 4), Values x, Values angles, int rows, int heads, int half, float sign, int size) {
  turn(x, angles, rows, heads, half, sign, [&](int64_t head) { return head * size; });
}
