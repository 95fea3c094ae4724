// A DIA matrix with a table of rows times one vector. Little more than x and the result come from memory, so the
// instructions count: a thread takes several rows, which share the work of each diagonal.
#include "kernels/spmv/impl/cuda/Lamina_CudaDevice.cuh"

namespace Lamina::Impl::Cuda {
namespace {

using Tuning = GpuTuning::RowTableProduct;
constexpr int threads = Tuning::threads;

template <class V>
constexpr int rows_of_thread = sizeof(V) > 8 ? Tuning::rows / 2 : Tuning::rows;

// A column outside the matrix has the value zero, and reads the last element of x.
template <bool IsPlain, class Value, class V, class Epilogue>
__global__ void __launch_bounds__(threads)
    row_table_product(const DiaLayout layout, const ValueTable<Value> table, Product<V, Epilogue> product) {
  constexpr int count = rows_of_thread<V>;
  await_predecessor();
  if constexpr (IsPlain) assume_plain(product);
  const unsigned first_row = blockIdx.x * (count * threads) + threadIdx.x;
  const auto last_row = static_cast<unsigned>(layout.rows - 1);
  const auto last_column = static_cast<unsigned>(layout.cols - 1);
  const int diagonals = product.needs_sums() ? static_cast<int>(layout.diagonals) : 0;
  const VectorGather<V> gather(product.x);
  unsigned rows[count], codes[count];
#pragma unroll
  for (int r = 0; r < count; ++r) {
    rows[r] = min(first_row + r * threads, last_row);
    codes[r] = StreamingLoads::matrix(table.row_codes + rows[r]);
  }
  V sums[count] = {};
#pragma unroll 1
  for (int d = 0; d < diagonals; ++d) {
    const unsigned offset = layout.offsets.narrow()[d];
    V x[count];
#pragma unroll
    for (int r = 0; r < count; ++r) x[r] = gather(min(rows[r] + offset, last_column)).of[0];
    const bool varies = d == static_cast<int>(table.varying_diagonal);
    const Value* values = varies ? table.varying_values() : table.data + d * table.distinct_rows;
#pragma unroll
    for (int r = 0; r < count; ++r) sums[r] += times(WholeLoads::matrix(values + (varies ? rows[r] : codes[r])), x[r]);
  }
  typename Epilogue::Total subtotal{};
#pragma unroll
  for (int r = 0; r < count; ++r) {
    // A zero may have met Inf or NaN in x. To mask that in every step would take a third of the instructions.
    if (!is_finite(sums[r])) {
      sums[r] = V{};
#pragma unroll 1
      for (int d = 0; d < diagonals; ++d) {
        const unsigned column = min(rows[r] + layout.offsets.narrow()[d], last_column);
        multiply_add(sums[r], table.in_row(rows[r], d), gather(column).of[0]);
      }
    }
    if (first_row + r * threads <= last_row) product.finish_row(rows[r], 0, sums[r], subtotal);
  }
  store_subtotal(product, subtotal);
}

}  // namespace

template <class Values, class V, class Epilogue>
void multiply_row_table(const Queue& queue, const DiaLayout& layout, const Values& table,
                        const Product<V, Epilogue>& product) {
  using Value = typename Values::Value;
  auto kernel = row_table_product<false, Value, V, Epilogue>;
  if constexpr (is_axpby<Epilogue>) {
    if (is_plain(product)) kernel = row_table_product<true, Value, V, Epilogue>;
  }
  run_product(queue, kernel, divide_up(layout.rows, rows_of_thread<V> * threads), threads, 0, {}, layout, table,
              product);
}

#undef LAMINA_ONE_VECTOR
#define LAMINA_ONE_VECTOR(Epilogue, Layout, Values, V) \
  template void multiply_row_table(const Queue&, const Layout&, const Values&, const Product<V, Epilogue<V>>&);
LAMINA_COMPILE_FORMAT(DiaLayout, ValueTable, 0, 1)

}  // namespace Lamina::Impl::Cuda
