#pragma once

#include "kernels/optimize/impl/Lamina_Choice.hpp"
#include "kernels/optimize/impl/Lamina_Summary.hpp"

namespace Lamina {

/// A sparse matrix in the layout that optimize chose for it.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
class Matrix
    : public Impl::Bases::Converted<Impl::AnyFormat<Impl::KernelScalar<Scalar>>, Options, Scalar, Device, Ordinal> {
  using Value = Impl::KernelScalar<Scalar>;
  using Base = Impl::Bases::Converted<Impl::AnyFormat<Value>, Options, Scalar, Device, Ordinal>;

 public:
  /// A 0 x 0 matrix.
  Matrix() = default;

  /// Copies a matrix, in the layout that it has, from this or another memory space.
  template <class Exec, class OtherDevice>
  Matrix(const Exec& exec, const Matrix<Scalar, OtherDevice, Ordinal>& other) : Base(exec, other) {}

  /// Shares a matrix whose Device is another name for the same memory space.
  template <class OtherDevice, std::enable_if_t<Impl::same_memory<OtherDevice, Device>, int> = 0>
  Matrix(const Matrix<Scalar, OtherDevice, Ordinal>& other) : Base(other.impl_shared()) {}

  /// The layout; never Format::automatic.
  Format format() const {
    return this->impl_visit(
        [](const auto& A) { return Impl::FormatTraits<decltype(A.layout), decltype(A.values)>::format; });
  }

  /// The name of the kernel that multiplies it by one vector on its Device: "portable", or that of a tuned one,
  /// which may change.
  std::string kernel() const {
    const bool tuned = this->impl_visit([](const auto& A) {
      using Task = Impl::ProductTask<std::decay_t<decltype(A)>, Impl::Product<Value>>;
      return Impl::has_tuned_kernel<typename Device::execution_space, Task> && !A.portable && A.layout.fits_int32();
    });
    if (!tuned) return "portable";
    const char* name =
        Impl::on_host<typename Device::execution_space> ? Impl::Simd::product_kernel() : summary().cuda_kernel;
    return name != nullptr ? name : "portable";
  }

  /// The bytes of the matrix that one product reads.
  std::size_t bytes_read() const {
    return this->impl_visit([](const auto& A) { return static_cast<std::size_t>(Impl::bytes_read_of(A)); });
  }

  /// What was chosen, why, and the bytes per entry: lines for people to read, whose wording may change.
  std::string describe() const {
    const Impl::Summary layout = summary();
    const Impl::Shape shape{this->rows(), this->cols(), this->nnz()};
    const std::string values = this->impl_visit([](const auto& A) { return Impl::summarize_values<Value>(A.values); });
    return Impl::text(shape.rows, " x ", shape.cols, " matrix with ", shape.nnz, " entries\n",
                      "format: ", Impl::name_of(format()), " (", layout.details, values, ")\n", "kernel: ", kernel(),
                      "\n", "why: ", this->impl_owned().stored.reason, "\n",
                      "bytes per entry: ", Impl::per_entry(static_cast<double>(bytes_read()), shape),
                      " read by a product, ", Impl::per_entry(static_cast<double>(this->bytes()), shape), " kept\n");
  }

  /// Internal: the end of a conversion.
  template <class Exec>
  Matrix(const Exec& exec, const Impl::Source<Value>& source, const Options& options)
      : Matrix(Impl::choose_format(exec, source, options), options) {}

  /// Internal: takes a layout that has been built.
  Matrix(const Impl::OwnedMatrix<Impl::AnyFormat<Value>>& owned, const Options& options)
      : Base(owned, Impl::options_in_force(owned.stored, options)) {}

 private:
  Impl::Summary summary() const {
    return this->impl_visit([](const auto& A) {
      std::string fill = "fill " + Impl::per_entry(static_cast<double>(Impl::slots_read_of(A)), A.layout);
      if (decltype(A.values)::is_half) fill = "the lower triangle mirrored, " + fill;
      return Impl::summarize(A.layout, fill);
    });
  }
};

/// Converts a CsrMatrix or a KokkosSparse::CrsMatrix to the layout whose product should be the fastest on exec.
/// The result shares nothing with `csr`, and its update_values takes values in the order of `csr`.
template <class Exec, class Csr>
auto optimize(const Exec& exec, const Csr& csr, const Options& options = {}) {
  using Result = Matrix<Impl::ScalarOf<Csr>, Impl::DeviceOf<Csr>, Impl::OrdinalOf<Csr>>;
  return Result(exec, Impl::source_of<Result>("optimize", exec, csr), options);
}

}  // namespace Lamina
