// The code shared by the CUDA kernels for V^H w and Gram-Schmidt. A block of threads works on a tile of rows at a time.
// Its warps form teams that split the rows. Within a team, a warp's `group` number picks its columns.
#pragma once

#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "kernels/multivector/impl/cuda/Lamina_CudaTallSkinny.hpp"

namespace Lamina::Impl::Cuda {

// The partial sums of all blocks of threads, in global memory.
template <class T>
struct BlockSums {
  T* dots;  // one for each column of V, for one block after another
  Squares<Real<T>>* squares;
  Squares<Real<T>>* all_squares = nullptr;  // if set, add_up stores the sum of `squares` here
};

// The sums over all blocks. For each column, exactly one thread receives its dot product.
template <class T>
struct Total {
  int column;  // negative in a thread that has no dot product
  T dot;
  Real<T> norm;
};

template <class R>
__device__ __forceinline__ Squares<R> warp_sum_bins(Squares<R> squares) {
  for (double& bin : squares.bins) bin = warp_sum(bin);
  return squares;
}

// A thread holds `rows` rows of `Cols` columns. Its columns are group, group + groups, and so on.
template <class T, int Cols, int DoubleRows, int Warps>
struct Tile {
  using Scalar = T;
  static constexpr int rows = rows_for<T>(DoubleRows);
  static constexpr int most_cols = Cols;
  static constexpr int most_threads = Warps * warp_size;

  struct Shared {
    T exchange[2][Warps][rows][warp_size];
    T factors[Warps][Cols];
    Squares<Real<T>> squares[Warps];
  };

  struct Shape {
    int groups;
    int teams;

    explicit Shape(Index k) : groups(static_cast<int>(divide_up(k, Cols))), teams(Warps / groups) {}
    LAMINA_INLINE int threads() const { return groups * teams * warp_size; }
    LAMINA_INLINE int tile_rows() const { return teams * rows * warp_size; }
  };

  Shared& shared;
  const Shape shape;
  const int k;
  const int lane = threadIdx.x % warp_size;
  const int warp = threadIdx.x / warp_size;
  const int group = warp % shape.groups;
  const int first_row = warp / shape.groups * rows * warp_size + lane;  // within a tile
  int cols = (k - group + shape.groups - 1) / shape.groups;
  int parity = 0;

  // Calls visit(c, r, element) for this thread's elements of V. Its first row is `row`, and `left` rows remain.
  template <class Visit>
  __device__ __forceinline__ void for_elements(const Strided<const T>& V, Index row, int left,
                                               const Visit& visit) const {
    const T* column = V.data + group * V.col_stride + row;
#pragma unroll
    for (int c = 0; c < Cols; ++c, column += shape.groups * V.col_stride) {
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        if (c < cols && r * warp_size < left) visit(c, r, column + r * warp_size);
      }
    }
  }

  __device__ __forceinline__ void set_factors(Real<T> weight, const T* coefficients) const {
    if (lane < Cols)
      shared.factors[warp][lane] = lane < cols ? weight * coefficients[group + lane * shape.groups] : T{};
    __syncwarp();
  }

  // w += V factors. Group 0 must pass w and the other groups zeros; all of them receive the result.
  __device__ __forceinline__ void update(const T (&v)[Cols][rows], T (&w)[rows], int left) {
#pragma unroll
    for (int place = 0; place < Cols * rows; ++place)
      w[place % rows] += v[place / rows][place % rows] * shared.factors[warp][place / rows];
    if (shape.groups > 1) {
      parity ^= 1;
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        shared.exchange[parity][warp][r][lane] = w[r];
        w[r] = T{};
      }
      __syncthreads();
      for (int other = warp - group; other < warp - group + shape.groups; ++other) {
#pragma unroll
        for (int r = 0; r < rows; ++r) w[r] += shared.exchange[parity][other][r][lane];
      }
    }
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (r * warp_size >= left) w[r] = T{};
    }
  }

  static __device__ __forceinline__ void add_dots(const T (&v)[Cols][rows], const T (&w)[rows], T (&dots)[Cols]) {
#pragma unroll
    for (int place = 0; place < Cols * rows; ++place)
      dots[place / rows] += conjugate(v[place / rows][place % rows]) * w[place % rows];
  }

  // Stores this block's partial sums. Only the warps of group 0 contribute squares.
  __device__ __forceinline__ void store_sums(const T (&dots)[Cols], Squares<Real<T>> squares, bool has_squares,
                                             const BlockSums<T>& to) const {
    T* const of_team = &shared.exchange[0][0][0][0];
    __syncthreads();
#pragma unroll
    for (int c = 0; c < Cols; ++c) {
      const T sum = warp_sum(dots[c]);
      if (lane == 0 && c < cols) of_team[warp / shape.groups * k + group + c * shape.groups] = sum;
    }
    if (has_squares && group == 0) squares = warp_sum_bins(squares);
    if (lane == 0) shared.squares[warp] = squares;
    __syncthreads();
    if (cols > 0 && threadIdx.x < k) {
      T sum{};
      for (int team = 0; team < shape.teams; ++team) sum += of_team[team * k + threadIdx.x];
      to.dots[blockIdx.x * k + threadIdx.x] = sum;
    }
    if (has_squares && warp == 0) {
      squares = warp_sum_bins(lane < shape.teams ? shared.squares[lane * shape.groups] : Squares<Real<T>>{});
      if (lane == 0) to.squares[blockIdx.x] = squares;
    }
  }

  // Adds up the partial sums of all blocks, which must have been stored by now.
  __device__ __forceinline__ Total<T> add_up(const BlockSums<T>& from, bool has_dots, bool has_squares) const {
    T* const of_thread = &shared.exchange[0][0][0][0];
    const int slices = blockDim.x / k;
    Squares<Real<T>> squares{};
    for (unsigned block = threadIdx.x; block < gridDim.x && has_squares; block += blockDim.x) {
      for (int bin = 0; bin < squares.bin_count; ++bin)
        squares.bins[bin] += load_bypassing_l1(from.squares[block].bins + bin);
    }
    T sum{};
    constexpr int batch =
        sizeof(T) == 16 ? GpuTuning::Projection::complex_double_sum_batch : GpuTuning::Projection::sum_batch;
    for (unsigned first = threadIdx.x; first < gridDim.x * k && has_dots && threadIdx.x < slices * k;
         first += batch * slices * k) {
      T terms[batch] = {};
#pragma unroll
      for (int b = 0; b < batch; ++b) {
        if (first + b * slices * k < gridDim.x * k) terms[b] = load_bypassing_l1(from.dots + first + b * slices * k);
      }
#pragma unroll
      for (int b = 0; b < batch; ++b) sum += terms[b];
    }
    of_thread[threadIdx.x] = sum;
    if (has_squares) squares = warp_sum_bins(squares);
    if (lane == 0) shared.squares[warp] = squares;
    __syncthreads();
    const int lanes_per_column = smaller(warp_size, 1 << (31 - __clz(slices)));
    const int column = threadIdx.x / lanes_per_column;
    sum = T{};
    for (int slice = threadIdx.x % lanes_per_column; slice < slices && column < k; slice += lanes_per_column)
      sum += of_thread[slice * k + column];
    Total<T> total{has_dots && column < k && threadIdx.x % lanes_per_column == 0 ? column : -1,
                   warp_sum(sum, 1, lanes_per_column), 0};
    if (has_squares) {
      squares = warp_sum_bins(lane < blockDim.x / warp_size ? shared.squares[lane] : Squares<Real<T>>{});
      if (from.all_squares != nullptr && threadIdx.x == 0) *from.all_squares = squares;
      total.norm = __shfl_sync(all_lanes, squares.root(), 0);
    }
    return total;
  }
};

template <class T>
__device__ __forceinline__ void apply_rule_to_total(const ReorthogonalizationRule<T>& rule, const Total<T>& total) {
  const auto projected =
      block_sum<Real<T>>(total.column >= 0 ? rule.record_coefficient(total.column, total.dot, total.norm) : 0);
  if (threadIdx.x == 0) rule.decide(projected, total.norm);
}

}  // namespace Lamina::Impl::Cuda
