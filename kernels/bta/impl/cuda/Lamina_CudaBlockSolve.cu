// A whole sweep of a block solve in one launch. The unknowns are cut into tiles. A block of threads takes one,
// subtracts each earlier tile as soon as that is solved, and then substitutes within its own. So only that last step
// and one message lie between two tiles, while all the reading of the factor goes on beside them.
//
// Tiles are handed out in the order of the sweep, so the tile that one waits for is always running or done.
#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "kernels/bta/impl/cuda/Lamina_CudaBlockSolve.hpp"

namespace Lamina::Impl::Cuda {
namespace {

template <class T>
constexpr int tile_size = sizeof(T) > 8 ? 32 : 64;
constexpr int threads_per_row = 4;

// Four bytes of a solved unknown, beside a flag that says that they have arrived. One load gets both, with no fence.
using Message = unsigned long long;
template <class T>
constexpr int messages_per_unknown = sizeof(T) / 4;

// A square of the factor as a sweep sees it. Backwards, it is the adjoint with its rows and columns in reverse order,
// so that the triangle is a lower one in both directions.
template <class T>
struct Square {
  Strided<T> stored;
  bool forwards;

  // A thread's elements of the tile that begins at this column. Those outside the square, or right of `last`, are zero.
  template <int Count>
  __device__ __forceinline__ void load(T (&elements)[Count], int row, int first, int last) const {
    const auto size = static_cast<int>(stored.rows);
    const int column = first + threadIdx.x % threads_per_row;
    const Index offset =
        forwards ? row + column * stored.col_stride : size - 1 - column + (size - 1 - row) * stored.col_stride;
    const Index step = forwards ? threads_per_row * stored.col_stride : -threads_per_row;
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      const bool exists = row < size && column + k * threads_per_row <= last;
      elements[k] = exists ? WholeLoads::vector(stored.data + offset + k * step) : T{};
    }
  }
};

// One warp solves with a unit lower triangle, given by columns and with zeros from the diagonal up. A shuffle takes
// longer than three products, so all lanes solve for four unknowns at a time.
template <class T, int Tile>
__device__ __forceinline__ void substitute_in_warp(const T (&columns)[Tile][Tile + 1], T (&x)[Tile / warp_size]) {
#pragma unroll
  for (int first = 0; first < Tile; first += 4) {
    T solved[4];
#pragma unroll
    for (int k = 0; k < 4; ++k) solved[k] = from_lane(x[first / warp_size], first % warp_size + k);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
#pragma unroll
      for (int later = k + 1; later < 4; ++later)
        solved[later] = solved[later] - columns[first + k][first + later] * solved[k];
#pragma unroll
      for (int part = first / warp_size; part < Tile / warp_size; ++part)
        x[part] = x[part] - columns[first + k][part * warp_size + threadIdx.x] * solved[k];
    }
  }
}

template <class T>
__global__ void __launch_bounds__(threads_per_row* tile_size<T>)
    sweep(const BtaBlocks<T> L, const Strided<T> x, bool forwards, Message* tickets, Message* mailbox) {
  constexpr int tile = tile_size<T>, own_columns = tile / threads_per_row, parts = messages_per_unknown<T>;
  __shared__ T triangle[tile][tile + 1];
  __shared__ __align__(16) unsigned arrived[2][tile * parts];
  __shared__ T remainders[tile];
  __shared__ Message shared_ticket;
  await_predecessor();
  const auto size = static_cast<int>(L.size);
  const int tiles = (size + tile - 1) / tile;
  const int own_row = threadIdx.x / threads_per_row, first_column = threadIdx.x % threads_per_row;

  while (true) {
    __syncthreads();
    if (threadIdx.x == 0) shared_ticket = atomicAdd(tickets, 1);
    __syncthreads();
    // The vectors and the two sides take turns. The first side also has the middle block.
    const auto ticket = static_cast<Index>(shared_ticket);
    const Index vector = ticket % x.cols, side = ticket / x.cols % 2, step = ticket / x.cols / 2;
    if (step / tiles > L.middle()) return;
    const Index depth = forwards ? step / tiles : L.middle() - step / tiles;
    const Index block = side == 0 ? depth : L.count - 1 - depth;
    if (side == 1 && block <= L.middle()) continue;
    const int first_row = static_cast<int>(step % tiles) * tile, row = first_row + own_row;
    const auto place_of = [&](int in_sweep) { return forwards ? in_sweep : size - 1 - in_sweep; };
    const auto mail_of = [&](Index from) { return mailbox + (vector * L.count + from) * size * parts; };

    const Square<T> diagonal{L.panel(block).diagonal(), forwards};
    const Real<T> pivot = row < size ? real_part(diagonal.stored(place_of(row), place_of(row))) : 1;
    const Real<T> reciprocal = 1 / pivot;
    const T b = row < size ? x(block * size + place_of(row), vector) : T{};
    T elements[own_columns];
    diagonal.load(elements, row, first_row, row - 1);
#pragma unroll
    for (int k = 0; k < own_columns; ++k)
      triangle[first_column + k * threads_per_row][own_row] = conjugate_if(!forwards, elements[k]) / pivot;

    T sums[4] = {};
    int turn = 0;
    const auto subtract = [&](const Square<T>& square, Index from, int columns) {
#pragma unroll 1
      for (int first = 0; first < columns; first += tile, turn ^= 1) {
        square.load(elements, row, first, columns - 1);
        if (threadIdx.x < tile * parts) {
          const volatile Message* const mail = mail_of(from) + Index{first} * parts + threadIdx.x;
          Message message = 0;
          while (first + static_cast<int>(threadIdx.x) / parts < columns && message == 0) message = *mail;
          arrived[turn][threadIdx.x] = static_cast<unsigned>(message);
        }
        __syncthreads();
        const T* const solved = reinterpret_cast<const T*>(arrived[turn]) + first_column;
#pragma unroll
        for (int k = 0; k < own_columns; ++k)
          sums[k % 4] += conjugate_if(!forwards, elements[k]) * solved[k * threads_per_row];
      }
    };
#pragma unroll 1
    for (const Index other : {block - 1, block + 1}) {
      if (other < 0 || other >= L.count || (forwards ? L.next(other) != block : L.next(block) != other)) continue;
      subtract({L.panel(forwards ? other : block).coupling(), forwards}, other, size);
    }
    subtract(diagonal, block, first_row);

    const T sum = warp_sum((sums[0] + sums[1]) + (sums[2] + sums[3]), 1, threads_per_row);
    if (first_column == 0) remainders[own_row] = reciprocal * (b - sum);
    __syncthreads();
    if (threadIdx.x >= warp_size) continue;
    T unknowns[tile / warp_size];
#pragma unroll
    for (int part = 0; part < tile / warp_size; ++part) unknowns[part] = remainders[part * warp_size + threadIdx.x];
    substitute_in_warp(triangle, unknowns);
#pragma unroll
    for (int part = 0; part < tile / warp_size; ++part) {
      const int in_sweep = first_row + part * warp_size + threadIdx.x;
      if (in_sweep >= size) continue;
      struct Words {
        unsigned of[parts];
      };
      const auto words = same_bits<Words>(unknowns[part]);
      volatile Message* const mail = mail_of(block) + Index{in_sweep} * parts;
#pragma unroll
      for (int i = 0; i < parts; ++i) mail[i] = Message{1} << 32 | words.of[i];
      x(block * size + place_of(in_sweep), vector) = unknowns[part];
    }
  }
}

__global__ void clear_messages(Message* messages, Index count) {
  await_predecessor();
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) messages[i] = 0;
}

}  // namespace

template <class T>
void substitute_blocks(const Queue& queue, const BtaBlocks<T>& L, const Strided<T>& x, bool forwards) {
  constexpr int threads = threads_per_row * tile_size<T>;
  const Index count = x.size() * messages_per_unknown<T> + 1;
  Message* const messages = queue.scratch.get<Message>(count);
  launch(queue, clear_messages, divide_up(count, threads), threads, 0, messages, count);
  // A tile has inputs for as long as two diagonal blocks take. More blocks of threads would only wait, and crowd the
  // cache.
  const Index busy = x.cols * 2 * (2 * divide_up(L.size, tile_size<T>) + 4);
  launch(queue, sweep<T>, smaller(busy, resident_blocks(queue, sweep<T>, threads, 0)), threads, 0, L, x, forwards,
         messages + count - 1, messages);
}

#define LAMINA_COMPILE(T) template void substitute_blocks(const Queue&, const BtaBlocks<T>&, const Strided<T>&, bool);
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)

}  // namespace Lamina::Impl::Cuda
