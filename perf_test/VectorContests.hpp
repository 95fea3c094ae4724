// Each multivector operation as Lamina and its peers do it, with a check of the result.
#pragma once

#include <Lamina.hpp>

#include "DenseReference.hpp"

namespace Bench {

using Call = std::function<void()>;

// One operation on given operands. The first call is Lamina's.
struct Contest {
  double columns_moved = 0;                  // by Lamina, read and written
  std::function<double(const Call&)> error;  // of a call's result, on vectors of length one
  std::vector<std::pair<std::string, Call>> calls = {};
  Call four_products = {};  // twice-applied Gram-Schmidt without the norm; it does less, so it is not a peer
};

template <class Scalar>
struct Operands {
  Exec exec;
  std::size_t n;
  std::size_t k;
  const std::vector<DensePeer<Scalar>>& peers;
  Lamina::MultiVector<Scalar> V{exec, "V", std::int64_t(n), std::int64_t(k)};
  Lamina::MultiVector<Scalar> W{exec, "W", std::int64_t(n), std::int64_t(k)};
  Block<Scalar> Q{"Q", k, k};
  Block<Scalar> H{"H", k, k};
  Block<Scalar> work{"work", k + 1, 1};

  // V and Q are orthonormal, so that operations can be repeated without end.
  void prepare() const {
    Lamina::set_random(exec, V, 1);
    Lamina::set_random(exec, Q, 2);
    Lamina::orthonormalize(exec, V, H);
    Lamina::orthonormalize(exec, Lamina::MultiVector<Scalar>(Q), H);
  }

  void refill(const Block<Scalar>& block) const {
    Lamina::set_random(exec, block, 3);
    Lamina::normalize(exec, Lamina::MultiVector<Scalar>(block));
    Lamina::set_random(exec, H, 4);
  }

  // Long random vectors are orthogonal to within the error allowed in float, so each gets a share of V's span.
  void refill_leaning_on_V(const Block<Scalar>& block) const {
    refill(block);
    const Lamina::MultiVector<Scalar> vectors(block);
    for (int j = 0; j < vectors.cols(); ++j)
      Lamina::mult(exec, 1, V, Kokkos::subview(Q, Kokkos::ALL, 0), 1, vectors.column(j));
  }

  static Block<Scalar> first(const Block<Scalar>& A, std::size_t m) {
    return Kokkos::subview(A, Kokkos::ALL, std::pair<std::size_t, std::size_t>(0, m));
  }

  // On blocks the peer cublas calls gemm too, so cublas_gemm is timed only for a single vector.
  template <class PeerCall>
  Contest with_peers(Contest contest, const Call& lamina, bool is_vector, const PeerCall& call) const {
    contest.calls.emplace_back("lamina", lamina);
    for (const DensePeer<Scalar>& peer : peers) {
      if (is_vector || peer.name != "cublas_gemm") contest.calls.emplace_back(peer.name, [=, &peer] { call(peer); });
    }
    return contest;
  }

  Contest dot(std::size_t m) const {
    const auto v = V.view(), w = first(W.view(), m), h = first(H, m);
    const auto error = [this, v, w, h, m](const Call& call) {
      refill(w);
      call();
      return distance(times(h, probe_of(m)), adjoint_times(v, times(w, probe_of(m)))) * std::sqrt(n / k) / m;
    };
    return with_peers(
        {double(k + m), error}, [this, w, h] { Lamina::dot(exec, V, w, h); }, m == 1,
        [=](const auto& peer) { peer.multiply(true, 1, v, w, 0, h); });
  }

  Contest mult(std::size_t m, double beta) const {
    const auto v = V.view(), w = first(W.view(), m), q = first(Q, m);
    const auto error = [this, v, w, q, m, beta](const Call& call) {
      refill(w);
      const Probe expected = times(v, times(q, probe_of(m)), beta == 0 ? Probe() : times(w, probe_of(m)));
      call();
      return distance(times(w, probe_of(m)), expected) / m;
    };
    return with_peers(
        {k + m * (1 + beta), error}, [this, w, q, beta] { Lamina::mult(exec, 1, V, q, beta, w); }, m == 1,
        [=](const auto& peer) { peer.multiply(false, 1, v, q, beta, w); });
  }

  Contest mult_in_place() const {
    const auto v = V.view();
    Contest contest{2.0 * k, [this, v](const Call& call) {
                      const Probe expected = times(v, times(Q, probe_of(k)));
                      call();
                      return distance(times(v, probe_of(k)), expected) / k;
                    }};
    contest.calls.emplace_back("lamina", [this] { Lamina::mult_in_place(exec, V, Q); });
    for (const DensePeer<Scalar>& peer : peers) {
      if (peer.name == "cublas_gemm" && k > 1) continue;
      contest.calls.emplace_back(peer.name, [this, v, &peer] { peer.multiply_in_place(v, Q, W.view()); });
      for (const std::size_t megabytes : {1, 16, 64}) {
        const std::size_t rows = (megabytes << 20) / (k * sizeof(Scalar)) / 128 * 128;
        if (rows == 0 || rows >= n || (megabytes == 1 && peer.name != "blas") || peer.name == "kokkos_kernels")
          continue;
        const Block<Scalar> buffer(W.view().data(), rows, k);
        contest.calls.emplace_back(peer.name + "_" + std::to_string(megabytes) + "MB",
                                   [this, v, buffer, &peer] { peer.multiply_in_place(v, Q, buffer); });
      }
    }
    return contest;
  }

  Contest orthogonalize() const {
    const auto v = V.view(), w = first(W.view(), 1), h = first(H, 1);
    const Kokkos::View<double> length("peer's length");
    const Kokkos::View<decltype(Lamina::norm(exec, V, {}))> own_length("length");
    const auto error = [this, v, w, h](const Call& call) {
      refill_leaning_on_V(w);
      const Probe one = probe_of(1), before = times(w, one);
      call();
      const Probe after = times(w, one);
      const Probe left = times(w, adjoint_times(w, before));
      return distance(times(v, times(h, one), left), before) + distance(adjoint_times(v, after)) +
             std::abs(distance(after) - 1);
    };
    Lamina::OrthogonalizeOptions twice;
    twice.refinement = Lamina::Refinement::always;
    const auto own_w = W.column(0);
    const auto own_h = Kokkos::subview(H, Kokkos::ALL, 0);
    Contest contest{3.0 * k + 5, error};
    if (!peers.empty())
      contest.four_products = [this, v, w, h] { peers.front().project_twice(v, w, h, rows_of(work, 0, k)); };
    return with_peers(
        contest,
        [this, own_w, own_h, own_length, twice] {
          Lamina::orthogonalize_and_normalize(exec, V, own_w, own_h, own_length, twice);
        },
        true, [this, v, w, h, length](const auto& peer) { peer.orthogonalize(v, w, h, length.data(), work); });
  }

  // These three operations are not compared with another library.
  Contest column_norms() const {
    const Kokkos::View<decltype(Lamina::norm(exec, V, {}))*> norms("norms", k);
    const auto error = [this, norms](const Call& call) {
      Lamina::set_random(exec, W, 3);  // the columns of V all have the same length
      call();
      const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), norms);
      double sum = 0;
      for (std::size_t j = 0; j < k; ++j)
        sum += std::abs(found(j) / distance(times(W.columns(j, j + 1).view(), probe_of(1))) - 1);
      return sum;
    };
    return {1.0 * k, error, {{"lamina", [this, norms] { Lamina::column_norms(exec, W, norms); }}}};
  }

  Contest axpby() const {
    const auto error = [this](const Call& call) {
      refill(W.view());
      const Probe expected = times(V.view(), probe_of(k), times(W.view(), probe_of(k)));
      call();
      return distance(times(W.view(), probe_of(k)), expected) / k;
    };
    return {3.0 * k, error, {{"lamina", [this] { Lamina::axpby(exec, 1, V, 1, W); }}}};
  }

  Contest orthonormalize() const {
    const auto error = [this](const Call& call) {
      refill_leaning_on_V(W.view());
      const Probe u = probe_of(k), before = times(W.view(), u);
      call();
      return (distance(times(W.view(), times(H, u)), before) +
              distance(adjoint_times(W.view(), times(W.view(), u)), u)) /
             k;
    };
    return {6.0 * k, error, {{"lamina", [this] { Lamina::orthonormalize(exec, W, H); }}}};
  }

  Contest contest(const std::string& operation) const {
    if (operation == "dot" || operation == "dot_block") return dot(operation == "dot" ? 1 : k);
    if (operation == "mult") return mult(1, 1);
    if (operation == "mult_block") return mult(k, 0);
    if (operation == "mult_in_place") return mult_in_place();
    if (operation == "orthogonalize") return orthogonalize();
    if (operation == "column_norms") return column_norms();
    return operation == "axpby" ? axpby() : orthonormalize();
  }
};

}  // namespace Bench
