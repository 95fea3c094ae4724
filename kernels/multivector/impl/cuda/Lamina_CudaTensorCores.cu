// Tall and skinny products in double precision on the tensor cores, which multiply small fragments held in registers.
// Within a warp, lane 4 g + t holds rows g and g + 8 of the left operand and of the result, and column g of the right
// operand; t selects the term of the sum, and the result's columns 2 t and 2 t + 1.
#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "kernels/multivector/impl/cuda/Lamina_CudaTallSkinny.hpp"

namespace Lamina::Impl::Cuda {
namespace {

constexpr int gram_threads = GpuTuning::TensorCoreGram::threads;

// c += a b, for 8 x 4 times 4 x 8.
__device__ __forceinline__ void multiply_8([[maybe_unused]] double* c, [[maybe_unused]] double a,
                                           [[maybe_unused]] double b) {
#if __CUDA_ARCH__ >= 800
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(c[0]), "+d"(c[1])
               : "d"(a), "d"(b));
#endif
}

// The same for 16 rows, which Hopper does in the time of 8.
__device__ __forceinline__ void multiply_16(double* c, const double* a, double b) {
#if __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
               : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
               : "d"(a[0]), "d"(a[1]), "d"(b));
#else
  multiply_8(c, a[0], b);
  multiply_8(c + 2, a[1], b);
#endif
}

// Loads an element and prefetches its cache line, since a fragment reads only a part of it and later loads the rest.
__device__ __forceinline__ double load_with_line(const double* element) {
#if __CUDA_ARCH__ >= 800
  double value;
  asm volatile("ld.global.L2::128B.f64 %0, [%1];" : "=d"(value) : "l"(element));
  return value;
#else
  return *element;
#endif
}

// Each warp accumulates all of H, in Tiles x Tiles fragments. It reads `Rows` times 32 rows with one lane for each row,
// so that loads coalesce, and rearranges them into fragments through shared memory, eight columns at a time.
template <int Tiles, int Rows, int Registers>
__global__ void __launch_bounds__(gram_threads, blocks_with_registers(gram_threads, Registers))
    gram_in_fragments(const Gram<double> g, double* partial_sums) {
  constexpr int warps = gram_threads / warp_size;
  __shared__ double shared[warps][8][warp_size + 4];  // the pitch spreads a fragment over the banks
  await_predecessor();
  const int lane = threadIdx.x % warp_size;
  const int warp = threadIdx.x / warp_size;
  const int k = static_cast<int>(g.V.cols);
  const int m = static_cast<int>(g.W.cols);
  const bool is_square = g.V.data == g.W.data && g.V.col_stride == g.W.col_stride && k == m;
  const auto to_fragments = [&](double(&values)[8]) {
    __syncwarp();
#pragma unroll
    for (int column = 0; column < 8; ++column) shared[warp][column][lane] = values[column];
    __syncwarp();
#pragma unroll
    for (int step = 0; step < 8; ++step) values[step] = shared[warp][lane / 4][4 * step + lane % 4];
  };
  double sums[Tiles][Tiles][2] = {};
  double totals[Tiles][2] = {};  // each warp keeps one column of fragments
  const auto add_up_warps = [&] {
#pragma unroll
    for (int i = 0; i < Tiles; ++i) {
      __syncthreads();
#pragma unroll
      for (int place = 0; place < 2 * Tiles; ++place) {
        shared[warp][place][lane] = sums[i][place / 2][place % 2];
        sums[i][place / 2][place % 2] = 0;
      }
      __syncthreads();
#pragma unroll
      for (int place = 0; place < 2 * warps; ++place)
        totals[i][place % 2] += shared[place / 2][2 * warp + place % 2][lane];
    }
    __syncthreads();
  };
  int turns = 0;
#pragma unroll 1
  for (Index first = Index{blockIdx.x} * (gram_threads * Rows); first < g.V.rows;
       first += Index{gridDim.x} * (gram_threads * Rows)) {
    const Index row = first + warp * (warp_size * Rows) + lane;
    const int left = static_cast<int>(smaller<Index>(g.V.rows - row, warp_size * Rows));
    double v[Rows][Tiles][8] = {};
    double w[Rows][Tiles][8] = {};
    const auto load = [&](const double* column, Index col_stride, int cols, double(&to)[Rows][Tiles][8]) {
#pragma unroll
      for (int c = 0; c < 8 * Tiles; ++c, column += col_stride) {
#pragma unroll
        for (int r = 0; r < Rows; ++r) {
          if (c < cols && r * warp_size < left) to[r][c / 8][c % 8] = column[r * warp_size];
        }
      }
    };
    load(g.V.data + row, g.V.col_stride, k, v);
    load(g.W.data + row, g.W.col_stride, is_square ? 0 : m, w);
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
#pragma unroll
      for (int i = 0; i < Tiles; ++i) to_fragments(v[r][i]);
#pragma unroll
      for (int j = 0; j < Tiles; ++j) {
        if (is_square) {
#pragma unroll
          for (int step = 0; step < 8; ++step) w[r][j][step] = v[r][j][step];
        } else {
          to_fragments(w[r][j]);
        }
#pragma unroll
        for (int place = 0; place < 8 * Tiles; ++place)
          multiply_8(sums[place % Tiles][j], v[r][place % Tiles][place / Tiles], w[r][j][place / Tiles]);
      }
    }
    if (++turns % (16 / Rows) == 0) add_up_warps();  // keeps the chains of additions short
  }
  add_up_warps();
#pragma unroll
  for (int place = 0; place < 2 * Tiles; ++place) {
    const int i = place / 2 * 8 + lane / 4;
    const int j = warp * 8 + lane % 4 * 2 + place % 2;
    if (i < k && j < m) partial_sums[(j * k + i) * gridDim.x + blockIdx.x] = totals[place / 2][place % 2];
  }
}

// A warp keeps 16 rows of V in registers, and writes only after it has read them. Q stays in shared memory.
template <int Terms, int Registers, int Threads>
__global__ void __launch_bounds__(Threads, blocks_with_registers(Threads, Registers))
    combine_in_fragments(const Combination<double> c) {
  constexpr int steps = Terms / 4;
  extern __shared__ double2 factors[];  // for each 16 columns, step and lane: a number for each of two fragments
  await_predecessor();
  const Weights<double> weights = c.weights();
  const int lane = threadIdx.x % warp_size;
  const int k = weights.reads_input() ? static_cast<int>(c.V.cols) : 0;
  const int m = static_cast<int>(c.W.cols);
  const int panels = (m + 15) / 16;
#pragma unroll 4
  for (int place = threadIdx.x; place < panels * steps * warp_size; place += Threads) {
    const int term = place / warp_size % steps * 4 + lane % 4;
    const int j = place / (warp_size * steps) * 16 + lane / 4;
    factors[place] = {term < k && j < m ? c.Q(term, j) : 0, term < k && j + 8 < m ? c.Q(term, j + 8) : 0};
  }
  __syncthreads();
#pragma unroll 1
  for (Index first = (Index{blockIdx.x} * Threads + threadIdx.x) / warp_size * 16; first < c.W.rows;
       first += Index{gridDim.x} * (Threads / 2)) {
    const Index row = first + lane / 4;
    const bool has[2] = {row < c.W.rows, row + 8 < c.W.rows};
    double v[steps][2] = {};
    const double* column = c.V.data + lane % 4 * c.V.col_stride + row;
#pragma unroll
    for (int step = 0; step < steps; ++step, column += 4 * c.V.col_stride) {
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        if (has[half] && 4 * step + lane % 4 < k) v[step][half] = load_with_line(column + 8 * half);
      }
    }
#pragma unroll 1
    for (int panel = 0; panel < panels; ++panel) {
      double sums[2][4] = {};
#pragma unroll
      for (int step = 0; step < steps; ++step) {
        if (step % 2 == 0 && step > steps / 2 && 4 * step >= k) break;
        const double2 q = factors[(panel * steps + step) * warp_size + lane];
        multiply_16(sums[0], v[step], q.x);
        multiply_16(sums[1], v[step], q.y);
      }
#pragma unroll
      for (int place = 0; place < 8; ++place) {
        const int j = 16 * panel + place / 4 * 8 + lane % 4 * 2 + place / 2 % 2;
        const int half = place % 2;
        if (!has[half] || j >= m) continue;
        double& out = c.W.data[j * c.W.col_stride + row + 8 * half];
        out = weights.result(sums[place / 4][2 * half + place / 2 % 2], weights.reads_output() ? out : 0);
      }
    }
  }
}

template <class Size>
void launch_gram(const Queue& queue, const Gram<double>& g) {
  const auto kernel = gram_in_fragments<Size::columns / 8, Size::rows, Size::registers>;
  const Index blocks =
      equal_shares(divide_up(g.V.rows, gram_threads * Size::rows), resident_blocks(queue, kernel, gram_threads, 0));
  auto* partial_sums = queue.scratch.get<double>(g.H.size() * blocks);
  launch(queue, kernel, blocks, gram_threads, 0, g, partial_sums);
  add_up_parts<double>(queue, partial_sums, blocks, g.H);
}

template <class Size>
void launch_combine(const Queue& queue, const Combination<double>& c) {
  const auto kernel = combine_in_fragments<Size::columns, Size::registers, Size::threads>;
  const std::size_t shared_bytes = round_up(c.W.cols, 16) * Size::columns * sizeof(double);
  allow_all_shared_memory(queue, kernel);
  const Index most_blocks = resident_blocks(queue, kernel, Size::threads, shared_bytes);
  launch(queue, kernel, equal_shares(divide_up(c.W.rows, Size::threads / 2), most_blocks), Size::threads, shared_bytes,
         c);
}

}  // namespace

bool has_double_tensor_cores(const cudaDeviceProp& device) {
  // These are the data-centre GPUs from the A100 on, which also have the shared memory that the kernels need.
  return lowest_architecture >= 800 && device.major >= 8 && device.major <= 10 && device.minor == 0;
}

void gram_on_tensor_cores(const Queue& queue, const Gram<double>& g) {
  using Tuning = GpuTuning::TensorCoreGram;
  const Index widest = larger(g.V.cols, g.W.cols);
  if (widest <= Tuning::Tiny::columns) return launch_gram<Tuning::Tiny>(queue, g);
  if (widest <= Tuning::Small::columns) return launch_gram<Tuning::Small>(queue, g);
  if (widest <= Tuning::Medium::columns) return launch_gram<Tuning::Medium>(queue, g);
  launch_gram<Tuning::Large>(queue, g);
}

void combine_on_tensor_cores(const Queue& queue, const Combination<double>& c) {
  using Tuning = GpuTuning::TensorCoreCombine;
  if (c.V.cols <= Tuning::Small::columns) return launch_combine<Tuning::Small>(queue, c);
  launch_combine<Tuning::Large>(queue, c);
}

}  // namespace Lamina::Impl::Cuda
