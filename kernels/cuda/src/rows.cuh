// Kernels that work row by row: lookups, norms and rotations.
#pragma once
#include "reduce.cuh"
#include "rotate.cuh"

// out[to[i]] = in[from[i]], where a missing list stands for i itself, and a negative to[i] for no row.
KERNEL(move_rows, (256, 6), Values out, const int* to, Values in, const int* from, int rows, int cols) {
  uint32_t lanes = (cols + 7) / 8, thread = thread_number();
  int row = thread / lanes, col = thread % lanes * 8;
  if (row >= rows) return;
  int64_t target = to ? at(to + row) : row, source = from ? at(from + row) : row;
  if (target < 0) return;
  Fetched f = in.load(source * cols + col, cols - col);
  Eight e;
  EACH(i, 8) e[i] = f[i];
  out.store(target * cols + col, cols - col, e);
}

// A Group is the rows order[first:first+count], which are added to one row of a table.
struct Group {
  int row, first, count;
};

// A block takes so many lanes of one group. With no groups, all the rows of x are added to the table's first.
KERNEL(add_rows, (256, 4), Values table, Values x, const Group* groups, const int* order, int rows, int cols, int lanes) {
  Group group = groups ? at(groups + blockIdx.x) : Group{0, 0, rows};
  int col = (blockIdx.y * lanes + threadIdx.x % lanes) * 8;
  Eight sum = {};
  for (int n = threadIdx.x / lanes; n < group.count; n += blockDim.x / lanes) {
    Fetched f = x.load(int64_t(groups ? at(order + group.first + n) : n) * cols + col, cols - col);
    EACH(i, 8) sum[i] += f[i];
  }
  sum = sum_columns(sum, lanes);
  if (threadIdx.x >= lanes) return;
  Fetched old = table.load(int64_t(group.row) * cols + col, cols - col);
  EACH(i, 8) sum[i] += old[i];
  table.store(int64_t(group.row) * cols + col, cols - col, sum);
}

INLINE float inverse_rms(const Fetched& x, int cols, int lanes, float epsilon) {
  float squares = 0;
  EACH(i, 8) squares += x[i] * x[i];
  return rsqrtf(reduce<Sum>(squares, lanes) / cols + epsilon);
}

// A row has so many lanes, which hold all of it.
KERNEL(rms_norm, (1024, 1), Values y, Values x, Values weight, int rows, int cols, int lanes, float epsilon) {
  int64_t row = int64_t(blockIdx.x) * (blockDim.x / lanes) + threadIdx.x / lanes;
  int col = threadIdx.x % lanes * 8, left = row < rows ? cols - col : 0;
  Fetched f = x.load(row * cols + col, left), w = weight.load(col, left);
  float scale = inverse_rms(f, cols, lanes, epsilon);
  Eight out;
  EACH(i, 8) out[i] = f[i] * scale * w[i];
  y.store(row * cols + col, left, out);
}

// Each block writes its part of the weight's gradient as a row of parts, if that exists.
KERNEL(rms_norm_back, (1024, 1), Values dx, Values parts, Values dy, Values x, Values weight, int rows, int cols, int lanes,
       float epsilon, int adding) {
  int together = blockDim.x / lanes, col = threadIdx.x % lanes * 8;
  Eight dweight = {};
  for (int first = blockIdx.x * together; first < rows; first += gridDim.x * together) {
    int64_t row = first + threadIdx.x / lanes, index = row * cols + col;
    int left = row < rows ? cols - col : 0;
    Fetched f = x.load(index, left), d = dy.load(index, left), w = weight.load(col, left);
    float scale = inverse_rms(f, cols, lanes, epsilon), along = 0;
    Eight out;
    EACH(i, 8) {
      dweight[i] += d[i] * f[i] * scale;
      out[i] = d[i] * w[i] * scale;
      along += out[i] * f[i];
    }
    Fetched old = dx.load(index, adding ? left : 0);
    along = reduce<Sum>(along, lanes) * scale * scale / cols;
    EACH(i, 8) out[i] += old[i] - f[i] * along;
    dx.store(index, left, out);
  }
  if (!parts.exists()) return;
  dweight = sum_columns(dweight, lanes);
  if (threadIdx.x < lanes) parts.store(int64_t(blockIdx.x) * cols + col, cols - col, dweight);
}

KERNEL(rotate, (256, 4), Values x, Values angles, int rows, int heads, int half, float sign) {
  turn(x, angles, rows, heads, half, sign, [&](int64_t head) { return head * 2 * half; });
}
