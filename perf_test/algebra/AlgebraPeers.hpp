// The other libraries (peers) that the sparse algebra is timed against. A peer keeps its work buffers from one call to
// the next, so that a timed call allocates only its result.
#pragma once

#include <memory>

#include "Peers.hpp"

namespace Bench {

// Compressed rows, which a peer need not sort.
struct Arrays {
  int rows = 0;
  int cols = 0;
  Kokkos::View<int*> row_map = {};
  Kokkos::View<int*> entries = {};
  Kokkos::View<double*> values = {};

  int nnz() const { return values.extent_int(0); }

  template <class T>
  static Kokkos::View<T*> uninitialised(std::int64_t size) {
    return Kokkos::View<T*>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "peer"), static_cast<std::size_t>(size));
  }

  static Arrays with_rows(int rows, int cols) { return {rows, cols, uninitialised<int>(rows + std::int64_t{1})}; }

  void allocate_entries(std::int64_t count) {
    entries = uninitialised<int>(count);
    values = uninitialised<double>(count);
  }
};

// A peer that cannot make a product throws.
class ProductPeer {
 public:
  virtual ~ProductPeer() = default;

  // The result lasts until the next call of `multiply` or `forget`.
  virtual Arrays multiply(const Arrays& A, const Arrays& B) = 0;
  virtual void forget() = 0;

  // Computes the last product's values again, or returns false if the library has no such call.
  virtual bool refill() = 0;
};

struct NamedProductPeer {
  std::string name;
  std::function<std::unique_ptr<ProductPeer>()> make;
};

NamedProductPeer kokkos_kernels_product();
std::vector<NamedProductPeer> mkl_products();

// These are cuSPARSE's on CUDA. Elsewhere the products are MKL's, if it was found, and there is a plain transposition.
std::vector<NamedProductPeer> vendor_products();

struct AlgebraPeer {
  std::string name;
  std::function<Arrays()> run;
  std::function<void()> restore = [] {};  // puts back what `run` destroys, and is not timed
};

std::vector<AlgebraPeer> sum_peers(const Arrays& A, const Arrays& B);
std::vector<AlgebraPeer> transpose_peers(const Arrays& A);

// `triplets` has a row index for each entry in place of its row map.
std::vector<AlgebraPeer> assembly_peers(const Arrays& triplets);

}  // namespace Bench
