// The multivector operations written with BLAS and Kokkos Kernels calls, to time Lamina against.
#include "DensePeers.hpp"

#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_scal.hpp>
#include <KokkosBlas2_gemv.hpp>
#include <KokkosBlas3_gemm.hpp>

// The last arguments are the lengths of Fortran's strings.
extern "C" {
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*, std::size_t, std::size_t);
void dgemv_(const char*, const int*, const int*, const double*, const double*, const int*, const double*, const int*,
            const double*, double*, const int*, std::size_t);
void dscal_(const int*, const double*, double*, const int*);
}

namespace Bench {

template <class Scalar>
void copy_block(const Block<Scalar>& from, const Block<Scalar>& to) {
#ifdef KOKKOS_ENABLE_CUDA
  constexpr std::size_t size = sizeof(Scalar);
  if (to.span_is_contiguous()) {
    cudaMemcpyAsync(to.data(), from.data(), to.size() * size, cudaMemcpyDeviceToDevice, Exec().cuda_stream());
  } else {
    cudaMemcpy2DAsync(to.data(), to.stride(1) * size, from.data(), from.stride(1) * size, to.extent(0) * size,
                      to.extent(1), cudaMemcpyDeviceToDevice, Exec().cuda_stream());
  }
#else
  Kokkos::deep_copy(Exec(), to, from);
#endif
}

template <class Scalar>
void DensePeer<Scalar>::multiply_in_place(const Block<Scalar>& V, const Block<Scalar>& Q,
                                          const Block<Scalar>& buffer) const {
  for (std::size_t first = 0; first < V.extent(0); first += buffer.extent(0)) {
    const std::size_t count = std::min(buffer.extent(0), V.extent(0) - first);
    const Block<Scalar> rows = rows_of(V, first, count);
    const Block<Scalar> product(buffer.data(), count, Q.extent(1));
    multiply(false, 1, rows, Q, 0, product);
    copy_block<Scalar>(product,
                       Kokkos::subview(rows, Kokkos::ALL, std::pair<std::size_t, std::size_t>(0, Q.extent(1))));
  }
}

template <class Scalar>
void DensePeer<Scalar>::project_twice(const Block<Scalar>& V, const Block<Scalar>& w, const Block<Scalar>& h,
                                      const Block<Scalar>& second) const {
  for (const Block<Scalar>& coefficients : {h, second}) {
    multiply(true, 1, V, w, 0, coefficients);
    multiply(false, -1, V, coefficients, 1, w);
  }
}

template <class Scalar>
void DensePeer<Scalar>::orthogonalize(const Block<Scalar>& V, const Block<Scalar>& w, const Block<Scalar>& h,
                                      double* length, const Block<Scalar>& work) const {
  const std::size_t k = V.extent(1);
  project_twice(V, w, h, rows_of(work, 0, k));
  multiply(true, 1, w, w, 0, rows_of(work, k, 1));
  Kokkos::parallel_for(
      "peer::coefficients", k, KOKKOS_LAMBDA(int j) {
        h(j, 0) += work(j, 0);
        if (j > 0) return;
        *length = sqrt(Complex(work(k, 0)).real());
        work(k, 0) = static_cast<Scalar>(1 / *length);
      });
  scale(work.data() + k, w);
}

DensePeer<double> kokkos_kernels_blas() {
  const auto column = [](const Block<double>& A) { return Kokkos::subview(A, Kokkos::ALL, 0); };
  return {"kokkos_kernels",
          [=](bool adjoint, double alpha, const Block<double>& A, const Block<double>& B, double beta,
              const Block<double>& C) {
            if (adjoint && C.size() == 1) return KokkosBlas::dot(Kokkos::subview(C, 0, 0), column(A), column(B));
            if (B.extent(1) == 1) return KokkosBlas::gemv(adjoint ? "T" : "N", alpha, A, column(B), beta, column(C));
            KokkosBlas::gemm(adjoint ? "T" : "N", "N", alpha, A, B, beta, C);
          },
          [](const double* factor, const Block<double>& w) {
            KokkosBlas::scal(w, Kokkos::View<const double*, Kokkos::LayoutLeft>(factor, 1), w);
          }};
}

DensePeer<double> host_blas() {
  static constexpr int one = 1;
  return {"blas",
          [](bool adjoint, double alpha, const Block<double>& A, const Block<double>& B, double beta,
             const Block<double>& C) {
            const char* op = adjoint ? "T" : "N";
            const int rows = A.extent_int(0), cols = A.extent_int(1), m = C.extent_int(0), n = C.extent_int(1),
                      k = B.extent_int(0);
            const int strides[] = {int(A.stride(1)), int(B.stride(1)), int(C.stride(1))};
            if (n == 1)
              return dgemv_(op, &rows, &cols, &alpha, A.data(), strides, B.data(), &one, &beta, C.data(), &one, 1);
            dgemm_(op, "N", &m, &n, &k, &alpha, A.data(), strides, B.data(), strides + 1, &beta, C.data(), strides + 2,
                   1, 1);
          },
          [](const double* factor, const Block<double>& w) {
            const int rows = w.extent_int(0);
            dscal_(&rows, factor, w.data(), &one);
          }};
}

template <class Scalar>
std::vector<DensePeer<Scalar>> dense_peers() {
  std::vector<DensePeer<Scalar>> peers;
#ifdef KOKKOS_ENABLE_CUDA
  peers = cublas_peers<Scalar>();
#endif
  if constexpr (std::is_same_v<Scalar, double>) {
    if (std::is_same_v<Exec::memory_space, Kokkos::HostSpace>) peers.push_back(host_blas());
    peers.push_back(kokkos_kernels_blas());
  }
  return peers;
}

template struct DensePeer<float>;
template struct DensePeer<double>;
template struct DensePeer<Complex>;
template std::vector<DensePeer<float>> dense_peers();
template std::vector<DensePeer<double>> dense_peers();
template std::vector<DensePeer<Complex>> dense_peers();

}  // namespace Bench
