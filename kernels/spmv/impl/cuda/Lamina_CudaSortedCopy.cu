// The column-sorted copy of a packed matrix times one vector, with a block of threads for each block of rows.
#include "kernels/spmv/impl/Lamina_SortedSums.hpp"
#include "kernels/spmv/impl/cuda/Lamina_CudaDevice.cuh"

namespace Lamina::Impl::Cuda {
namespace {

using Tuning = GpuTuning::SortedProduct;

// A block of threads, under the names of a Kokkos team.
struct Team {
  __device__ static int league_rank() { return static_cast<int>(blockIdx.x); }
  __device__ static int team_rank() { return static_cast<int>(threadIdx.x); }
  __device__ static int team_size() { return Tuning::threads; }
  __device__ static void team_barrier() { __syncthreads(); }
};

// Stands for a table whose slots all have one value.
template <class T>
struct Constant {
  using Value = T;
  static constexpr bool is_table = false;

  const T* value;

  template <class Loads>
  __device__ T load(Index /*slot*/) const {
    return WholeLoads::matrix(value);
  }
};

template <class Values, class V, class Epilogue>
__global__ void __launch_bounds__(Tuning::threads)
    sorted_product(const SortedCopy copy, const Values values, const Product<V, Epilogue> product) {
  extern __shared__ ulonglong2 shared_memory[];
  await_predecessor();
  store_subtotal(product, multiply_sorted_block<WholeLoads>(Team{}, shared_memory, copy, values,
                                                            VectorGather<V>(product.x), product));
}

template <class Values, class V, class Epilogue>
bool run(const Queue& queue, const SortedCopy& copy, const Values& values, const Product<V, Epilogue>& product) {
  const auto kernel = sorted_product<Values, V, Epilogue>;
  const std::size_t shared_bytes = copy.shared_bytes(sizeof(V));
  if (static_cast<Index>(shared_bytes) > allow_all_shared_memory(queue, kernel)) return false;
  run_product(queue, kernel, copy.blocks, Tuning::threads, shared_bytes, copy.splits, copy, values, product);
  return true;
}

}  // namespace

template <class Values, class V, class Epilogue>
bool multiply_sorted_copy(const Queue& queue, const PackedLayout& layout, const Values& values,
                          const Product<V, Epilogue>& product) {
  if constexpr (Values::is_table) {
    // The copy has no padding, so unless the matrix stores zeros, it needs no bits to tell them from the constant.
    if (values.constant_from <= layout.lane_slots())
      return run(queue, layout.sorted, Constant<typename Values::Value>{values.data + 1}, product);
  }
  return run(queue, layout.sorted, values.from(layout.lane_slots()), product);
}

#undef LAMINA_ONE_VECTOR
#define LAMINA_ONE_VECTOR(Epilogue, Layout, Values, V) \
  template bool multiply_sorted_copy(const Queue&, const Layout&, const Values&, const Product<V, Epilogue<V>>&);
LAMINA_COMPILE_FORMAT(PackedLayout, ValueArray, 1, 1)
LAMINA_COMPILE_FORMAT(PackedLayout, ValueTable, 0, 1)

}  // namespace Lamina::Impl::Cuda
