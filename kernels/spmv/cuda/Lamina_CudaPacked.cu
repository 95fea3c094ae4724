// The packed layout times one vector: a warp a slice.
#include "Lamina_CudaDevice.cuh"

namespace Lamina::Impl::Cuda {
namespace {

// In two loads, where the compiler would fetch each field when it is first needed.
__device__ __forceinline__ PackedSlice load_slice(const PackedLayout& layout, unsigned number) {
  Several<ulonglong2, 2> halves{};
  if (number < layout.slice_count) {
    const auto* from = reinterpret_cast<const ulonglong2*>(layout.slices + number);
    halves = {{__ldca(from), __ldca(from + 1)}};
  }
  return same_bits<PackedSlice>(halves);
}

template <class Value, class V, int Batch, int Mode, int Registers>
__global__ void __maxnreg__(Registers)
    packed_product(const PackedLayout layout, const Value* values, const Product<V> product) {
  await_predecessor();
  const int within = threadIdx.x % warp_size;
  const PackedSlice slice = load_slice(layout, blockIdx.x * (blockDim.x / warp_size) + threadIdx.x / warp_size);
  const int row_offset = layout.row_offset<StreamingLoads>(slice, within);
  auto lane = layout.lane_in(slice, within, layout.row_base(slice, within));
  Several<V, 1> sums{};
  if (product.multiplies()) {
    const VectorGather<V> gather(product.x);
    lane.with_cursor(values, [&](auto cursor) { accumulate<Batch, StreamingLoads, Mode>(cursor, gather, sums); });
  }
  lane.row += row_offset;
  store_dot_term(product, product.deliver(lane, 0, warp_sum(sums.of[0], lane.spacing)));
}

template <class Value, class V, int Batch, int Mode, int Registers>
void run(const Queue& queue, const PackedLayout& layout, const Value* values, const Product<V>& product) {
  const int threads = lamina_knob[2] ? lamina_knob[2] : 128;
  run_product(queue, packed_product<Value, V, Batch, Mode, Registers>, divide_up(layout.lanes(), threads), threads, 0,
              layout.splits, layout, values, product);
}

}  // namespace

template <class Value, class V>
void multiply_vector(const Queue& queue, const PackedLayout& layout, const Value* values, const Product<V>& product) {
  constexpr int R = sizeof(V) == 16 ? 24 : sizeof(V) == 4 ? -8 : 0;
  if constexpr (std::is_same_v<Value, V> && !std::is_same_v<V, Complex<float>>) {  // KNOB
    switch (lamina_knob[1]) {
      case 1: return run<Value, V, 4, 0, 40 + R>(queue, layout, values, product);
      case 2: return run<Value, V, 4, 2, 56 + R>(queue, layout, values, product);
      case 3: return run < Value, V, 2, 1, sizeof(V) == 16 ? 48 : 32 > (queue, layout, values, product);
      case 4: return run<Value, V, 2, 2, 40 + R>(queue, layout, values, product);
      case 5: return run<Value, V, 8, 0, 64 + 2 * R>(queue, layout, values, product);
      case 6: return run<Value, V, 8, 1, 64 + 2 * R>(queue, layout, values, product);
      case 7: return run<Value, V, 4, 1, 48 + R>(queue, layout, values, product);
    }
  }
  run<Value, V, 4, 1, 40 + R>(queue, layout, values, product);
}

LAMINA_FOR_PRODUCTS_AND_FLOAT_STORAGE(LAMINA_CUDA_VECTOR_PRODUCT, PackedLayout)

}  // namespace Lamina::Impl::Cuda
