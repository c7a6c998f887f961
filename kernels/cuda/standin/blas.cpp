// cuBLAS, as far as the backend uses it, with the checks that NVIDIA documents for cublasGemmEx.
#include <cublas_v2.h>

#include <algorithm>
#include <vector>

#include "standin.h"

using namespace standin;

struct cublasContext {
  CUstream stream = nullptr;
  bool has_workspace = false;
};

namespace {

// Returns a matrix of so many rows, column by column.
std::vector<float> gather(const void* address, bool transposed, int64_t rows, int64_t cols, int64_t stride) {
  auto* from = (const uint16_t*)reach(address, 2 * (transposed ? (rows - 1) * stride + cols : (cols - 1) * stride + rows), 2);
  std::vector<float> matrix(rows * cols);
  for (int64_t col = 0; col < cols; col++) {
    for (int64_t row = 0; row < rows; row++) matrix[col * rows + row] = widen(transposed ? from[row * stride + col] : from[col * stride + row]);
  }
  return matrix;
}

}  // namespace

extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  std::lock_guard locked(calls);
  return has_context() ? (*handle = new cublasContext, CUBLAS_STATUS_SUCCESS) : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) { return delete handle, CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) { return *handle = {stream}, CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* address, size_t) {
  return (handle->has_workspace = uint64_t(address) % 256 == 0) ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t mode) {
  return (mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) == CUBLAS_DEFAULT_MATH ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

const char* cublasGetStatusString(cublasStatus_t) { return "refused by the stand-in"; }

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, const void* alpha_at,
                            const void* a, cudaDataType a_type, int lda, const void* b, cudaDataType b_type, int ldb, const void* beta_at,
                            void* c, cudaDataType c_type, int ldc, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  std::lock_guard locked(calls);
  if (!has_context()) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!handle->has_workspace) return refuse(CUBLAS_STATUS_ALLOC_FAILED, "without a workspace, cuBLAS would allocate inside a graph");
  if (unsigned(op_a) > CUBLAS_OP_C || unsigned(op_b) > CUBLAS_OP_C || std::min({m, n, k}) < 0 || !alpha_at || !beta_at ||
      lda < std::max(1, op_a == CUBLAS_OP_N ? m : k) || ldb < std::max(1, op_b == CUBLAS_OP_N ? k : n) || ldc < std::max(1, m)) {
    return refuse(CUBLAS_STATUS_INVALID_VALUE, "an argument of cublasGemmEx is out of range");
  }
  if (a_type != CUDA_R_16BF || b_type != CUDA_R_16BF || (c_type != CUDA_R_16BF && c_type != CUDA_R_32F) || compute != CUBLAS_COMPUTE_32F ||
      algorithm != CUBLAS_GEMM_DEFAULT) {
    return refuse(CUBLAS_STATUS_NOT_SUPPORTED, "cublasGemmEx has no such mix of types");
  }
  if (dry()) return CUBLAS_STATUS_SUCCESS;
  float alpha = *(const float*)alpha_at, beta = *(const float*)beta_at;
  CUresult queued = enqueue(handle->stream, "cublasGemmEx", [=] {
    std::vector<float> left = gather(a, op_a != CUBLAS_OP_N, m, k, lda), right = gather(b, op_b != CUBLAS_OP_N, k, n, ldb), sums;
    size_t bytes = c_type == CUDA_R_32F ? 4 : 2;
    void* out = reach(c, bytes * (int64_t(n - 1) * ldc + m), bytes);
    for (int64_t col = 0; col < n; col++) {
      sums.assign(m, 0);
      for (int64_t i = 0; i < k; i++) {
        for (int64_t row = 0; row < m; row++) sums[row] += left[i * m + row] * right[col * k + i];
      }
      for (int64_t row = 0, at = col * ldc; row < m; row++, at++) {
        float sum = alpha * sums[row] + (beta == 0 ? 0 : beta * (bytes == 4 ? ((float*)out)[at] : widen(((uint16_t*)out)[at])));
        bytes == 4 ? void(((float*)out)[at] = sum) : void(((uint16_t*)out)[at] = narrow(sum));
      }
    }
  });
  return queued ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

}  // extern "C"
