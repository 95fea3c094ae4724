// The CUDA kernels for W = beta W + alpha V Q. A thread reads its rows before it writes them, so W may be part of V.
#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "kernels/multivector/impl/cuda/Lamina_CudaTallSkinny.hpp"

namespace Lamina::Impl::Cuda {
namespace {

using Tuning = GpuTuning::Combine;
constexpr int threads = Tuning::threads, batch_cols = Tuning::batch_cols;

// For a single column of W. A thread loads the columns of V in batches.
template <class T, int Batch, int Rows>
__global__ void __launch_bounds__(threads) combine_into_vector(const Combination<T> c) {
  await_predecessor();
  const Weights<T> weights = c.weights();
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

// For several columns of W. A thread keeps its rows of V in registers, and reads Q from shared memory in batches.
template <class T, int Terms, int Rows, int Registers>
__global__ void __launch_bounds__(threads, blocks_with_registers(threads, Registers))
    combine_into_block(const Combination<T> c) {
  struct alignas(16) Factors {
    T of[batch_cols];
  };
  extern __shared__ double2 shared_words[];
  auto* const factors = reinterpret_cast<Factors*>(shared_words);
  await_predecessor();
  const Weights<T> weights = c.weights();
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

template <class Size, class T>
void launch_vector(const Queue& queue, const Combination<T>& c) {
  constexpr int rows = rows_for<T>(Size::rows);
  launch(queue, combine_into_vector<T, Size::columns, rows>, divide_up(c.W.rows, threads * rows), threads, 0, c);
}

template <class Size, class T>
void launch_block(const Queue& queue, const Combination<T>& c) {
  constexpr int rows = rows_for<T>(Size::rows);
  launch(queue, combine_into_block<T, Size::columns, rows, Size::registers>, divide_up(c.W.rows, threads * rows),
         threads, round_up(c.W.cols, batch_cols) * Size::columns * sizeof(T), c);
}

}  // namespace

template <class T>
void combine(const Queue& queue, const Combination<T>& c) {
  const Index k = c.V.cols;
  if (c.W.cols == 1) {
    using Sizes = GpuTuning::CombineIntoVector;
    if (k <= Sizes::Narrow::columns) return launch_vector<Sizes::Narrow>(queue, c);
    const bool is_short = c.W.rows < Sizes::short_rows && k >= Sizes::WideAndShort::columns;
    return is_short ? launch_vector<Sizes::WideAndShort>(queue, c) : launch_vector<Sizes::Wide>(queue, c);
  }
  if constexpr (std::is_same_v<T, double>) {
    if (k > most_block_columns<T>) return combine_on_tensor_cores(queue, c);
  }
  if (k <= Tuning::Tiny::columns) return launch_block<Tuning::Tiny>(queue, c);
  if (k <= Tuning::Small::columns) return launch_block<Tuning::Small>(queue, c);
  if (k <= Tuning::Medium::columns) return launch_block<Tuning::Medium>(queue, c);
  if constexpr (Tuning::Medium::columns < most_block_columns<T>) launch_block<Tuning::Large>(queue, c);
}

#define LAMINA_CUDA_COMBINE(T) template void combine(const Queue&, const Combination<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_CUDA_COMBINE)

}  // namespace Lamina::Impl::Cuda
