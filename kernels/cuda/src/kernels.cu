// The kernels that every model needs, as one module. Each parameter has at most 8 bytes, which is what gorgonia.org/cu passes.
// The stand-in compiles this same file, after its own definitions of all that hardware.cuh has.
#ifndef STAND_IN
#include "hardware.cuh"
#endif

#include "attend.cuh"
#include "attend_back.cuh"
#include "elementwise.cuh"
#include "rows.cuh"
#include "sample.cuh"
#include "score.cuh"
