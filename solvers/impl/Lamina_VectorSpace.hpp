// The compiled operations on multivectors, for vectors of one length whose rows may be spread over ranks.
#pragma once

#include "kernels/multivector/impl/Lamina_CholeskyQr.hpp"
#include "kernels/multivector/impl/Lamina_UpdateSteps.hpp"

namespace Lamina::Impl {

// A small column-major matrix in host memory, which starts as zeros.
template <class T>
struct HostMatrix {
  Index rows = 0;
  Index cols = 0;
  std::vector<T> elements = std::vector<T>(rows * cols);

  T& operator()(Index i, Index j = 0) { return elements[j * rows + i]; }
  const T& operator()(Index i, Index j = 0) const { return elements[j * rows + i]; }
  Strided<T> all() { return Strided<T>::column_major(elements.data(), rows, cols); }
  Strided<const T> all() const { return Strided<const T>::column_major(elements.data(), rows, cols); }
};

template <class Exec, class T>
struct VectorSpace {
  using R = Real<T>;
  using Vectors = Strided<T>;

  const Exec& exec;
  Index rows;
  const Ranks* ranks;                 // null if this process has all the rows
  const AnyOperator<T>* B = nullptr;  // the inner product, if there is one

  static VectorSpace of(const Exec& exec, const AnyOperator<T>& A) { return {exec, A.info.shape.rows, A.info.ranks()}; }

  VectorSpace without_inner_product() const { return {exec, rows, ranks}; }

  // The sum of a number from each rank.
  Index total(Index own) const { return ranks == nullptr ? own : ranks->total("Solver", own); }

  // Returns zeros, which the threads that will work on them touch first.
  Vectors allocate(Arena& arrays, const char* label, Index cols) const {
    // Columns a multiple of the page size apart would compete for a few sets of a CPU's caches.
    const Index pitch = round_up(rows, 32) | 32;
    // A user's operator may pass these to an MPI, which may fail on memory from CUDA's pool.
    Arena own = ranks == nullptr ? arrays.sibling() : Arena(allocator_in<typename Exec::memory_space>(exec));
    const Vectors V{own.allocate<T>(label, pitch * cols), rows, cols, 1, pitch};
    arrays.share(own);
    for (Index j = 0; j < cols; ++j) zero(V.columns(j, 1));
    return V;
  }

  // The same, but it is collective, and throws on all ranks or on none.
  Vectors allocate_on_all_ranks(const char* operation, Arena& arrays, const char* label, Index cols) const {
    Vectors V;
    const auto work = [&] { V = allocate(arrays, label, cols); };
    ranks == nullptr ? work() : ranks->all_or_none(operation, work);
    return V;
  }

  void zero(const Vectors& V) const { TallSkinnyKernels<Exec, T>::axpby(exec, {}, V); }
  void copy(const Vectors& from, const Vectors& to) const { UpdateSteps<Exec, T>::copy(exec, from.as_const(), to); }

  void set_random(const Vectors& V, std::uint64_t seed) const {
    UpdateSteps<Exec, T>::set_random(exec, Distribution::uniform, V, seed, ranks);
  }

  void multiply(const AnyOperator<T>& op, const Vectors& x, const Vectors& y) const {
    apply_operator(exec, Op::none, op, plain_product(x.as_const(), y), scratch_of(exec));
  }

  // Sets a norm for each column in host memory, and synchronises.
  void norms(const Strided<const T>& V, R* result) const {
    ReductionSteps<Exec, T>::column_norms(exec, {V, B, ranks}, host_operand(Strided<R>::contiguous(result, V.cols)));
  }

  R norm(const Vectors& v) const {
    R result = 0;
    norms(v.as_const(), &result);
    return result;
  }

  // Returns V^H B W, and synchronises.
  HostMatrix<T> dot(const Vectors& V, const Vectors& W) const {
    HostMatrix<T> H{V.cols, W.cols};
    ReductionSteps<Exec, T>::dot(exec, {V.as_const(), B, ranks}, W.as_const(), host_operand(H.all()));
    return H;
  }

  // Sets C = V^H B W in device memory, and subtracts V C from W.
  void project_out(const Vectors& V, const Vectors& W, const Strided<T>& C) const {
    ReductionSteps<Exec, T>::dot(exec, {V.as_const(), B, ranks}, W.as_const(), {C});
    UpdateSteps<Exec, T>::mult(exec, {convert<T>(-1)}, V.as_const(), {C.as_const()}, {convert<T>(1)}, W);
  }

  // Makes w the next vector of the basis V. The coefficients and the length go to device memory.
  void extend_basis(const Vectors& V, const Vectors& w, T* h, R* length, const OrthogonalizeOptions& options) const {
    GramSchmidtSteps<Exec, T>::orthogonalize_and_normalize(exec, {V.as_const(), B, ranks}, w,
                                                           {Strided<T>::contiguous(h, V.cols)},
                                                           {Strided<R>::contiguous(length, 1)}, options);
  }

  // Makes W orthonormal and orthogonal to V. Returns its rank, and synchronises.
  Index orthonormalize(const Vectors& V, const Vectors& W) const {
    HostMatrix<T> C{V.cols, W.cols}, triangle{W.cols, W.cols};
    return BlockSteps<Exec, T>::orthonormalize(exec, {V.as_const(), B, ranks}, W, host_operand(C.all()),
                                               host_operand(triangle.all()), {});
  }

  // Overwrites the first columns of V with V Q, for a Q in host memory.
  void rotate(const Vectors& V, const Strided<const T>& Q) const {
    UpdateSteps<Exec, T>::mult_in_place(exec, Op::none, V, host_operand(Q));
  }

  // Copies a contiguous array from device memory, and synchronises.
  template <class Element>
  HostMatrix<Element> to_host(const Strided<Element>& array) const {
    return {array.rows, array.cols, download(exec, array.data, array.size())};
  }

  template <class Element>
  static StagedOperand<Element> host_operand(const Strided<Element>& place) {
    auto operand = staged_operand<Exec, Kokkos::HostSpace>(place);
    operand.is_host_variable = true;
    return operand;
  }
};

}  // namespace Lamina::Impl
