// The cuBLAS calls that the multivector operations are timed against.
#include <tuple>

#include "CublasHandle.hpp"
#include "DensePeers.hpp"

namespace Bench {

template <class Scalar>
struct CublasCalls {
  static constexpr int kind = std::is_same_v<Scalar, float> ? 0 : std::is_same_v<Scalar, double> ? 1 : 2;
  using Native = std::tuple_element_t<kind, std::tuple<float, double, cuDoubleComplex>>;

  CublasHandle host_scalars{CUBLAS_POINTER_MODE_HOST};
  CublasHandle device_scalars{CUBLAS_POINTER_MODE_DEVICE};

  static Native* native(const Scalar* data) { return reinterpret_cast<Native*>(const_cast<Scalar*>(data)); }

  template <class... Calls>
  static auto pick(Calls... calls) {
    return std::get<kind>(std::tuple(calls...));
  }

  void multiply(bool narrowest, bool adjoint, Scalar alpha, const Block<Scalar>& A, const Block<Scalar>& B, Scalar beta,
                const Block<Scalar>& C) const {
    const cublasOperation_t op = adjoint ? CUBLAS_OP_C : CUBLAS_OP_N;
    Native *a = native(A.data()), *b = native(B.data()), *c = native(C.data());
    if (adjoint && C.size() == 1 && (narrowest || a == b)) {
      check(pick(cublasSdot, cublasDdot, cublasZdotc)(device_scalars, A.extent(0), a, 1, b, 1, c));
    } else if (narrowest && B.size() == 1 && alpha == Scalar(1) && beta == Scalar(1)) {
      check(pick(cublasSaxpy, cublasDaxpy, cublasZaxpy)(device_scalars, A.extent(0), b, a, 1, c, 1));
    } else if (narrowest && B.extent(1) == 1) {
      check(pick(cublasSgemv, cublasDgemv, cublasZgemv)(host_scalars, op, A.extent(0), A.extent(1), native(&alpha), a,
                                                        A.stride(1), b, 1, native(&beta), c, 1));
    } else {
      check(pick(cublasSgemm, cublasDgemm, cublasZgemm)(host_scalars, op, CUBLAS_OP_N, C.extent(0), C.extent(1),
                                                        B.extent(0), native(&alpha), a, A.stride(1), b, B.stride(1),
                                                        native(&beta), c, C.stride(1)));
    }
  }

  void scale(const Scalar* factor, const Block<Scalar>& w) const {
    check(
        pick(cublasSscal, cublasDscal, cublasZscal)(device_scalars, w.extent(0), native(factor), native(w.data()), 1));
  }
};

template <class Scalar>
std::vector<DensePeer<Scalar>> cublas_peers() {
  const CublasCalls<Scalar> calls{};
  std::vector<DensePeer<Scalar>> peers;
  for (const bool narrowest : {true, false}) {
    peers.push_back({narrowest ? "cublas" : "cublas_gemm",
                     [=](bool adjoint, double alpha, const Block<Scalar>& A, const Block<Scalar>& B, double beta,
                         const Block<Scalar>& C) {
                       calls.multiply(narrowest, adjoint, static_cast<Scalar>(alpha), A, B, static_cast<Scalar>(beta),
                                      C);
                     },
                     [=](const Scalar* factor, const Block<Scalar>& w) { calls.scale(factor, w); }});
  }
  return peers;
}

template std::vector<DensePeer<float>> cublas_peers();
template std::vector<DensePeer<double>> cublas_peers();
template std::vector<DensePeer<Complex>> cublas_peers();

}  // namespace Bench
