// A sequential block tridiagonal Cholesky factorisation on cuSOLVER and cuBLAS, to time Lamina against.
#include <cusolverDn.h>

#include <Lamina_Dense.hpp>

#include "BtaPeers.hpp"
#include "CublasHandle.hpp"

namespace Bench {

// `panels` holds `slots` supernodes side by side, as extract_supernode gives them. With fewer slots than blocks, the
// slots are reused and the factor is not kept.
struct PlainChain {
  using Storage = Kokkos::View<double**, Kokkos::LayoutLeft>;
  static constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

  Lamina::CsrMatrix<double> Q;
  Lamina::BtaShape shape;
  int slots;
  int n = static_cast<int>(shape.block_size);
  int count = static_cast<int>(shape.num_blocks);
  int a = static_cast<int>(shape.arrow_size);
  int ld = (2 * n + a + 15) / 16 * 16;
  Storage panels{"panels", std::size_t(ld), std::size_t(n) * slots};
  Storage tip{"tip", std::size_t(ld), std::size_t(a)};
  Storage work{"work", std::size_t(ld), std::size_t(std::max(n, a))};
  Kokkos::View<double*> diagonal{"diagonal", std::size_t(Q.rows())};
  Kokkos::View<double*> potrf_work = {};
  Kokkos::View<int> info{"info"};
  CublasHandle blas{CUBLAS_POINTER_MODE_HOST};
  std::shared_ptr<cusolverDnContext> solver = {};

  static void check_solver(cusolverStatus_t status) {
    if (status != CUSOLVER_STATUS_SUCCESS)
      throw std::runtime_error("cuSOLVER failed with status " + std::to_string(status));
  }

  void set_up() {
    cusolverDnHandle_t handle = nullptr;
    check_solver(cusolverDnCreate(&handle));
    solver.reset(handle, cusolverDnDestroy);
    check_solver(cusolverDnSetStream(handle, Exec().cuda_stream()));
    int size = 0;
    check_solver(cusolverDnDpotrf_bufferSize(handle, lower, std::max(n, a), work.data(), ld, &size));
    potrf_work = Kokkos::View<double*>("room", size);
  }

  double* panel(int block) const { return panels.data() + std::size_t(block % slots) * n * ld; }

  void load(int block) const {
    const int first = block % slots * n;
    Lamina::extract_supernode(Exec(), Q, shape, block,
                              Kokkos::subview(panels, std::pair(0, 2 * n + a), std::pair(first, first + n)));
  }

  void load_all() const {
    for (int block = 0; block < std::min(slots, count); ++block) load(block);
    Lamina::extract_block(Exec(), Q, n * count, n * count, Kokkos::subview(tip, std::pair(0, a), std::pair(0, a)));
  }

  void gemm(cublasOperation_t op_a, cublasOperation_t op_b, int rows, int cols, int terms, double alpha,
            const double* A, const double* B, double beta, double* C) const {
    if (rows > 0 && cols > 0)
      check(cublasDgemm(blas, op_a, op_b, rows, cols, terms, &alpha, A, ld, B, ld, &beta, C, ld));
  }

  void square(bool uses_syrk, cublasOperation_t op, int size, double alpha, const double* A, double* C) const {
    const double one = 1;
    if (!uses_syrk) return gemm(op, op == N ? T : N, size, size, size, alpha, A, A, one, C);
    check(cublasDsyrk(blas, lower, op, size, size, &alpha, A, ld, &one, C, ld));
  }

  void potrf(int size, double* A) const {
    check_solver(
        cusolverDnDpotrf(solver.get(), lower, size, A, ld, potrf_work.data(), potrf_work.extent_int(0), info.data()));
  }

  void trsm(cublasSideMode_t side, cublasOperation_t op, int rows, int cols, const double* L, double* B) const {
    const double one = 1;
    check(cublasDtrsm(blas, side, lower, op, CUBLAS_DIAG_NON_UNIT, rows, cols, &one, L, ld, B, ld));
  }

  void keep_diagonal(int block) const {
    const bool is_tip = block == count;
    check(cublasDcopy(blas, is_tip ? a : n, is_tip ? tip.data() : panel(block), ld + 1,
                      diagonal.data() + std::size_t(block) * n, 1));
  }

  void factor(bool uses_syrk) const {
    const bool streams = slots < count;
    for (int block = 0; block < count; ++block) {
      double* const P = panel(block);
      potrf(n, P);
      trsm(CUBLAS_SIDE_RIGHT, T, n + a, n, P, P + n);
      if (block + 1 < count) {
        square(uses_syrk, N, n, -1, P + n, panel(block + 1));
        gemm(N, T, a, n, n, -1, P + 2 * n, P + n, 1, panel(block + 1) + 2 * n);
      }
      if (!streams) continue;
      gemm(N, T, a, a, n, -1, P + 2 * n, P + 2 * n, 1, tip.data());
      keep_diagonal(block);
      if (block + slots < count) load(block + slots);
    }
    if (!streams) gemm(N, T, a, a, n * count, -1, panel(0) + 2 * n, panel(0) + 2 * n, 1, tip.data());
    potrf(a, tip.data());
  }

  // x = (L L^T)^-1 x. The arrow's rows of all blocks are one matrix.
  void solve(double* x) const {
    const double one = 1, minus_one = -1;
    const auto part = [&](int block) { return x + std::size_t(block) * n; };
    const auto subtract = [&](cublasOperation_t op, int rows, int cols, const double* A, const double* from,
                              double* to) {
      if (rows > 0) check(cublasDgemv(blas, op, rows, cols, &minus_one, A, ld, from, 1, &one, to, 1));
    };
    const auto substitute = [&](cublasOperation_t op, int size, const double* L, double* b) {
      check(cublasDtrsv(blas, lower, op, CUBLAS_DIAG_NON_UNIT, size, L, ld, b, 1));
    };
    for (int block = 0; block < count; ++block) {
      substitute(N, n, panel(block), part(block));
      if (block + 1 < count) subtract(N, n, n, panel(block) + n, part(block), part(block + 1));
    }
    subtract(N, a, n * count, panel(0) + 2 * n, x, part(count));
    for (const cublasOperation_t op : {N, T}) substitute(op, a, tip.data(), part(count));
    subtract(T, a, n * count, panel(0) + 2 * n, part(count), x);
    for (int block = count - 1; block >= 0; --block) {
      if (block + 1 < count) subtract(T, n, n, panel(block) + n, part(block + 1), part(block));
      substitute(T, n, panel(block), part(block));
    }
  }

  void invert_triangle(int size, const double* L) const {
    Lamina::set_identity(Exec(), Kokkos::subview(work, std::pair(0, size), std::pair(0, size)));
    trsm(CUBLAS_SIDE_LEFT, N, size, size, L, work.data());
  }

  void invert(bool uses_syrk) const {
    double *const X = work.data(), *const G = X + n;
    invert_triangle(a, tip.data());
    gemm(T, N, a, a, a, 1, X, X, 0, tip.data());
    for (int block = count - 1; block >= 0; --block) {
      double* const P = panel(block);
      invert_triangle(n, P);
      gemm(N, N, n + a, n, n, 1, P + n, X, 0, G);
      gemm(N, N, a, n, a, -1, tip.data(), G + n, 0, P + 2 * n);
      if (block + 1 < count) {
        const double* next = panel(block + 1);
        gemm(N, N, a, n, n, -1, next + 2 * n, G, 1, P + 2 * n);
        gemm(N, N, n, n, n, -1, next, G, 0, P + n);
        gemm(T, N, n, n, a, -1, next + 2 * n, G + n, 1, P + n);
      }
      gemm(T, N, n, n, n + a, -1, G, P + n, 0, P);
      square(uses_syrk, T, n, 1, X, P);
      if (!uses_syrk) continue;
      const int size = n, stride = ld;
      Kokkos::parallel_for(
          "peer::mirror", Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {size, size}, {16, 16}),
          KOKKOS_LAMBDA(int i, int j) {
            if (i < j) P[std::size_t(j) * stride + i] = P[std::size_t(i) * stride + j];
          });
    }
  }

  double sum_of_diagonal(bool of_logs) const {
    for (int block = slots < count ? count : 0; block <= count; ++block) keep_diagonal(block);
    const auto d = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), diagonal);
    double sum = 0;
    for (std::size_t i = 0; i < d.size(); ++i) sum += of_logs ? 2 * std::log(d(i)) : d(i);
    return sum;
  }
};

// Captures the call in a CUDA graph at its second use, after the libraries have set themselves up.
std::function<void()> replayed(const std::function<void()>& call) {
  return [call, uses = 0, replay = std::shared_ptr<CUgraphExec_st>()]() mutable {
    cudaStream_t stream = Exec().cuda_stream();
    if (++uses == 1) return call();
    if (replay == nullptr) {
      cudaGraph_t graph = nullptr;
      cudaGraphExec_t made = nullptr;
      cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
      call();
      if (cudaStreamEndCapture(stream, &graph) != cudaSuccess ||
          cudaGraphInstantiateWithFlags(&made, graph, 0) != cudaSuccess) {
        throw std::runtime_error("the plain chain cannot be captured");
      }
      cudaGraphDestroy(graph);
      replay.reset(made, cudaGraphExecDestroy);
    }
    cudaGraphLaunch(replay.get(), stream);
  };
}

BtaPeers bta_peers(const Lamina::CsrMatrix<double>& Q, const Lamina::BtaShape& shape, bool streaming) {
  const auto chain =
      std::make_shared<PlainChain>(PlainChain{Q, shape, streaming ? 2 : static_cast<int>(shape.num_blocks)});
  chain->set_up();
  BtaPeers peers;
  for (const bool uses_syrk : {true, false}) {
    const std::string name = uses_syrk ? "chain_syrk" : "chain_gemm";
    const Timed factor{name, [=] { chain->load_all(); }, [=] { chain->factor(uses_syrk); },
                       [=] { return chain->sum_of_diagonal(true); }};
    const Timed invert{name, [=] { chain->load_all(), chain->factor(true); }, [=] { chain->invert(uses_syrk); },
                       [=] { return chain->sum_of_diagonal(false); }};
    peers.stream.push_back(factor);
    for (const auto& [list, timed] : {std::pair(&peers.factor, factor), std::pair(&peers.invert, invert)}) {
      list->push_back(timed);
      list->push_back({name + "_graph", timed.restore, replayed(timed.run), timed.result, true});
    }
  }
  peers.solve = [=](const Timed& like, double* x) {
    chain->load_all(), chain->factor(true);
    const auto solve = [=] { chain->solve(x); };
    return std::vector<Timed>{{"chain", like.restore, solve, like.result},
                              {"chain_graph", like.restore, replayed(solve), like.result, true}};
  };
  return peers;
}

}  // namespace Bench
