// W = beta W + alpha V Q. A thread has whole rows to itself and writes after it has read, so W may be part of V.
#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "kernels/multivector/impl/cuda/Lamina_CudaTallSkinny.hpp"

namespace Lamina::Impl::Cuda {
namespace {

constexpr int threads = 128;
constexpr int batch_cols = 4;

// One column of W: the columns of V pass by in batches.
template <class T, int Batch, int Rows>
__global__ void __launch_bounds__(threads) combine_into_vector(const Combination<T> c) {
  await_predecessor();
  const Weights<T> weights = weights_of(c);
  if (weights.change_nothing()) return;
  const Index row = Index{blockIdx.x} * (threads * Rows) + threadIdx.x;
  const int left = static_cast<int>(smaller<Index>(c.W.rows - row, threads * Rows));
  T old[Rows] = {};
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    if (r * threads < left && weights.reads_output()) old[r] = WholeLoads::vector(c.W.data + row + r * threads);
  }
  T sums[Rows] = {};
  const T* column = c.V.data + row;
  const Index terms = weights.reads_input() ? c.V.cols : 0;
#pragma unroll 1
  for (Index first = 0; first < terms; first += Batch) {
    const int count = static_cast<int>(smaller<Index>(terms - first, Batch));
    T v[Batch][Rows] = {};
    T q[Batch] = {};
#pragma unroll
    for (int b = 0; b < Batch; ++b, column += c.V.col_stride) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (b < count && r * threads < left) v[b][r] = WholeLoads::vector(column + r * threads);
      }
    }
#pragma unroll
    for (int b = 0; b < Batch; ++b) {
      if (b < count) q[b] = c.factor(first + b, 0);
    }
#pragma unroll
    for (int b = 0; b < Batch; ++b) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) sums[r] += v[b][r] * q[b];
    }
  }
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    if (r * threads < left) store_whole(c.W.data + row + r * threads, weights.result(sums[r], old[r]));
  }
}

// Several columns of W: the rows of V stay in registers, and Q passes by from shared memory, in batches of columns.
template <class T, int Terms, int Rows, int Registers>
__global__ void __launch_bounds__(threads, blocks_with_registers(threads, Registers))
    combine_into_block(const Combination<T> c) {
  struct alignas(16) Factors {
    T of[batch_cols];
  };
  extern __shared__ double2 shared_words[];
  auto* const factors = reinterpret_cast<Factors*>(shared_words);
  await_predecessor();
  const Weights<T> weights = weights_of(c);
  const Index row = Index{blockIdx.x} * (threads * Rows) + threadIdx.x;
  const int left = static_cast<int>(smaller<Index>(c.W.rows - row, threads * Rows));
  const int k = weights.reads_input() ? static_cast<int>(c.V.cols) : 0;
  const int m = static_cast<int>(c.W.cols);
  T v[Terms][Rows] = {};
  const T* column = c.V.data + row;
#pragma unroll
  for (int term = 0; term < Terms; ++term, column += c.V.col_stride) {
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (term < k && r * threads < left) v[term][r] = WholeLoads::vector(column + r * threads);
    }
  }
  T* out = c.W.data + row;
  if (weights.reads_output()) {
    for (int j = 0; j < m; ++j) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (r * threads < left) prefetch(out + j * c.W.col_stride + r * threads);
      }
    }
  }
#pragma unroll 4
  for (int place = threadIdx.x; place < static_cast<int>(round_up(m, batch_cols)) * Terms; place += threads) {
    const int term = place % Terms;
    const int j = place / Terms;
    factors[j / batch_cols * Terms + term].of[j % batch_cols] = term < k && j < m ? c.factor(term, j) : T{};
  }
  __syncthreads();
#pragma unroll 1
  for (int first = 0; first < m; first += batch_cols) {
    T sums[batch_cols][Rows] = {};
#pragma unroll
    for (int term = 0; term < Terms; ++term) {
      if (term % 4 == 0 && term > Terms / 2 && term >= k) break;
      const Factors q = factors[first / batch_cols * Terms + term];
#pragma unroll
      for (int place = 0; place < batch_cols * Rows; ++place)
        sums[place / Rows][place % Rows] += v[term][place % Rows] * q.of[place / Rows];
    }
    T old[batch_cols][Rows] = {};
    if (weights.reads_output()) {
#pragma unroll
      for (int place = 0; place < batch_cols * Rows; ++place) {
        const int j = place / Rows, r = place % Rows;
        if (first + j < m && r * threads < left) old[j][r] = WholeLoads::vector(out + j * c.W.col_stride + r * threads);
      }
    }
#pragma unroll
    for (int j = 0; j < batch_cols; ++j, out += c.W.col_stride) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (first + j < m && r * threads < left) store_whole(out + r * threads, weights.result(sums[j][r], old[j][r]));
      }
    }
  }
}

template <int Batch, int Rows, class T>
void launch_vector(const Queue& queue, const Combination<T>& c) {
  constexpr int rows = rows_for<T>(Rows);
  launch(queue, combine_into_vector<T, Batch, rows>, divide_up(c.W.rows, threads * rows), threads, 0, c);
}

template <int Terms, int Rows, int Registers, class T>
void launch_block(const Queue& queue, const Combination<T>& c) {
  constexpr int rows = rows_for<T>(Rows);
  launch(queue, combine_into_block<T, Terms, rows, Registers>, divide_up(c.W.rows, threads * rows), threads,
         round_up(c.W.cols, batch_cols) * Terms * sizeof(T), c);
}

}  // namespace

template <class T>
void combine(const Queue& queue, const Combination<T>& c) {
  const Index k = c.V.cols;
  if (c.W.cols == 1) {
    if (k <= 4) return launch_vector<4, 2>(queue, c);
    // Short vectors need more loads in flight from each thread.
    return c.W.rows < 1 << 19 && k >= 16 ? launch_vector<16, 1>(queue, c) : launch_vector<8, 1>(queue, c);
  }
  if constexpr (std::is_same_v<T, double>) {
    if (k > most_block_columns<T>) return combine_on_tensor_cores(queue, c);
  }
  if (k <= 4) return launch_block<4, 2, 64>(queue, c);
  if (k <= 8) return launch_block<8, 2, 80>(queue, c);
  if (k <= 16) return launch_block<16, 2, 128>(queue, c);
  if constexpr (16 < most_block_columns<T>) launch_block<32, 2, 168>(queue, c);
}

#define LAMINA_CUDA_COMBINE(T) template void combine(const Queue&, const Combination<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_CUDA_COMBINE)

}  // namespace Lamina::Impl::Cuda
