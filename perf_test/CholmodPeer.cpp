// CHOLMOD's sparse Cholesky factorisation, which the block tridiagonal one is timed against on the host.
#include "BtaPeers.hpp"

#ifdef LAMINA_HAS_CHOLMOD
#include <cholmod.h>

#include <algorithm>
#endif

namespace Bench {

#ifdef LAMINA_HAS_CHOLMOD

// CHOLMOD chooses its own ordering, and its symbolic analysis is not timed.
struct Cholmod {
  cholmod_common common{};
  cholmod_sparse* A = nullptr;
  cholmod_factor* L = nullptr;

  explicit Cholmod(const Lamina::CsrMatrix<double>& Q) {
    cholmod_l_start(&common);
    common.supernodal = CHOLMOD_SUPERNODAL;
    A = cholmod_l_allocate_sparse(Q.rows(), Q.rows(), Q.nnz(), 1, 1, -1, CHOLMOD_REAL, &common);
    if (A == nullptr) throw std::runtime_error("CHOLMOD is out of memory");
    const auto copy = [](const auto& view, auto* to) {
      const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
      std::copy_n(host.data(), host.size(), to);
    };
    copy(Q.row_map(), static_cast<std::int64_t*>(A->p));
    copy(Q.entries(), static_cast<std::int64_t*>(A->i));
    copy(Q.values(), static_cast<double*>(A->x));
    L = cholmod_l_analyze(A, &common);
    if (L == nullptr) throw std::runtime_error("CHOLMOD's analysis failed");
  }

  Cholmod(const Cholmod&) = delete;
  Cholmod& operator=(const Cholmod&) = delete;

  ~Cholmod() {
    cholmod_l_free_factor(&L, &common);
    cholmod_l_free_sparse(&A, &common);
    cholmod_l_finish(&common);
  }

  double log_determinant() const {
    const auto list = [](const void* data) { return static_cast<const std::int64_t*>(data); };
    double sum = 0;
    for (std::size_t node = 0; node < L->nsuper; ++node) {
      const std::int64_t rows = list(L->pi)[node + 1] - list(L->pi)[node];
      for (std::int64_t j = 0; j < list(L->super)[node + 1] - list(L->super)[node]; ++j) {
        sum += 2 * std::log(static_cast<const double*>(L->x)[list(L->px)[node] + j * (rows + 1)]);
      }
    }
    return sum;
  }
};

BtaPeers bta_peers(const Lamina::CsrMatrix<double>& Q, const Lamina::BtaShape& /*shape*/, bool /*streaming*/) {
  const auto own = std::make_shared<Cholmod>(Q);
  const Timed factor{"cholmod", [] {}, [=] { cholmod_l_factorize(own->A, own->L, &own->common); },
                     [=] { return own->log_determinant(); }};
  return {{factor}, {}, {factor}};
}

#else

BtaPeers bta_peers(const Lamina::CsrMatrix<double>& /*Q*/, const Lamina::BtaShape& /*shape*/, bool /*streaming*/) {
  return {};
}

#endif

}  // namespace Bench
