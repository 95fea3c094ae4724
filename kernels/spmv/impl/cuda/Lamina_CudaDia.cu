// DIA times one vector, with a thread for each row.
#include "kernels/spmv/impl/cuda/Lamina_CudaDevice.cuh"

namespace Lamina::Impl::Cuda {
namespace {

using Tuning = GpuTuning::DiaProduct;
constexpr int threads = Tuning::threads;

// The offsets of the diagonals that have values. Each warp stages 32 at a time in its registers, which needs no
// barrier. The loads of a row's own values do not depend on them. After the last comes an offset past all columns.
class StagedOffsets {
 public:
  __device__ StagedOffsets(const DiaLayout& layout, Index first, bool needs_sums)
      : offsets_(layout.offsets.narrow() + first),
        count_(needs_sums ? static_cast<unsigned>(layout.diagonals - first) : 0) {}

  __device__ unsigned count() const { return count_; }

  // Called at the start of each batch.
  __device__ void stage(unsigned first) {
    const unsigned own = first + threadIdx.x % warp_size;
    if (first % warp_size == 0) staged_ = own < count_ ? offsets_[own] : past_all_columns;
  }

  // A shuffle takes its lane modulo the size of a warp.
  __device__ unsigned operator[](unsigned d) const { return __shfl_sync(all_lanes, staged_, d); }

 private:
  static constexpr unsigned past_all_columns = 1U << 31;

  const std::int32_t* offsets_;
  unsigned count_;
  unsigned staged_ = 0;
};

// These two read the values of a row, diagonal after diagonal. `fetch` only loads, so that the loads of a batch are
// in flight together, and `value` finishes what it began.
template <class Value>
struct RowInArray {
  const Value* next;
  unsigned stride;

  __device__ RowInArray(const DiaLayout& layout, const ValueArray<Value>& values, unsigned row)
      : next(values.data + row), stride(static_cast<unsigned>(layout.stride)) {}

  __device__ Value fetch(unsigned /*d*/, bool exists) {
    const Value own = exists ? StreamingLoads::matrix(next) : Value{};
    next += stride;
    return own;
  }
  __device__ Value value(Value fetched, unsigned /*d*/) const { return fetched; }
};

template <class Value>
struct RowOfCodes {
  ValueTable<Value> table;
  unsigned stride;

  __device__ RowOfCodes(const DiaLayout& layout, const ValueTable<Value>& values, unsigned row)
      : table(values.from(row)), stride(static_cast<unsigned>(layout.stride)) {}

  // Code 0 is a zero.
  __device__ unsigned fetch(unsigned d, bool exists) const {
    return exists ? table.template load_code<StreamingLoads>(Index{d} * stride) : 0;
  }
  __device__ Value value(unsigned code, unsigned d) const { return table.decode(code, Index{d} * stride); }
};

template <template <class> class Row, class Values, class V, class Epilogue>
__global__ void __launch_bounds__(threads)
    dia_product(const DiaLayout layout, const Values values, const Product<V, Epilogue> product) {
  constexpr unsigned batch =
      Tuning::batch_bytes / larger<unsigned>(sizeof(V), Tuning::batch_bytes / Tuning::most_batch);
  await_predecessor();
  const unsigned own_row = blockIdx.x * threads + threadIdx.x;
  const unsigned row = min(own_row, static_cast<unsigned>(layout.rows - 1));
  const auto cols = static_cast<unsigned>(layout.cols);
  Row<typename Values::Value> own(layout, values, row);
  const VectorGather<V> gather(product.x);
  StagedOffsets offsets(layout, 0, product.needs_sums());
  V sum{};
#pragma unroll 1
  for (unsigned first = 0; first < offsets.count(); first += batch) {
    offsets.stage(first);
    decltype(own.fetch(0, true)) a[batch];
    V x[batch] = {};
#pragma unroll
    for (unsigned b = 0; b < batch; ++b) a[b] = own.fetch(first + b, first + b < offsets.count());
#pragma unroll
    for (unsigned b = 0; b < batch; ++b) {
      const unsigned column = row + offsets[first + b];  // wraps past cols if negative
      if (column < cols) x[b] = gather(column).of[0];
    }
#pragma unroll
    for (unsigned b = 0; b < batch; ++b) multiply_add(sum, own.value(a[b], first + b), x[b]);
  }
  typename Epilogue::Total subtotal{};
  if (own_row == row) product.finish_row(row, 0, sum, subtotal);
  store_subtotal(product, subtotal);
}

// Each stored diagonal serves a row twice: with its own value, and with that of the row `offset` above. The second
// read finds the value in the cache, so neither is a streaming load.
template <class Value, class V, class Epilogue>
__global__ void __launch_bounds__(threads, blocks_with_registers(threads, sizeof(V) <= 8 ? 32 : 64))
    half_dia_product(const DiaLayout layout, const HalfValues<Value> values, const Product<V, Epilogue> product) {
  constexpr unsigned batch = Tuning::half_batch;
  await_predecessor();
  const unsigned own_row = blockIdx.x * threads + threadIdx.x;
  const auto last = static_cast<unsigned>(layout.rows - 1);
  const unsigned row = min(own_row, last);
  const auto stride = static_cast<unsigned>(layout.stride);
  const bool conjugates = values.conjugates();
  const VectorGather<V> gather(product.x);
  StagedOffsets offsets(layout, layout.lower_diagonals(), product.needs_sums());
  V sum{};
#pragma unroll 1
  for (unsigned first = 0; first < offsets.count(); first += batch) {
    offsets.stage(first);
    Value a[2 * batch] = {};
    V x[2 * batch] = {};
#pragma unroll
    for (unsigned b = 0; b < batch; ++b) {
      if (b == 0 || first + b < offsets.count())
        a[2 * b] = WholeLoads::matrix(values.data + row + std::uint64_t{first + b} * stride);
    }
#pragma unroll
    for (unsigned b = 0; b < batch; ++b) {
      const unsigned offset = offsets[first + b];
      const bool exists = b == 0 || first + b < offsets.count();
      const bool has_mirror = exists && offset - 1 < row;  // 0 < offset <= row
      if (has_mirror)
        a[2 * b + 1] = WholeLoads::matrix(values.data + (row - offset) + std::uint64_t{first + b} * stride);
      if (has_mirror) x[2 * b + 1] = gather(row - offset).of[0];
      if (exists) x[2 * b] = gather(min(row + offset, last)).of[0];
    }
#pragma unroll
    for (unsigned b = 0; b < 2 * batch; ++b) multiply_add(sum, conjugate_if(conjugates && b % 2 == 1, a[b]), x[b]);
  }
  typename Epilogue::Total subtotal{};
  if (own_row == row) product.finish_row(row, 0, sum, subtotal);
  store_subtotal(product, subtotal);
}

}  // namespace

template <class Values, class V, class Epilogue>
void multiply_vector(const Queue& queue, const DiaLayout& layout, const Values& values,
                     const Product<V, Epilogue>& product) {
  const auto run = [&](auto kernel) {
    run_product(queue, kernel, divide_up(layout.rows, threads), threads, 0, {}, layout, values, product);
  };
  if constexpr (Values::is_half) {
    run(half_dia_product<typename Values::Value, V, Epilogue>);
  } else if constexpr (Values::is_table) {
    if (values.row_codes != nullptr) return multiply_row_table(queue, layout, values, product);
    run(dia_product<RowOfCodes, Values, V, Epilogue>);
  } else {
    run(dia_product<RowInArray, Values, V, Epilogue>);
  }
}

LAMINA_COMPILE_FORMAT(DiaLayout, ValueArray, 1, 1)
LAMINA_COMPILE_FORMAT(DiaLayout, HalfValues, 1, 1)
LAMINA_COMPILE_FORMAT(DiaLayout, ValueTable, 0, 1)

}  // namespace Lamina::Impl::Cuda
