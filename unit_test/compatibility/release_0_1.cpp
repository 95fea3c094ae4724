// A program written against release 0.1.0, which uses each of its public names. It must go on compiling and passing
// as it is: if a change to the library breaks it, mend the library. Option structs are initialised by position and read
// by name, which pins the order of their members too. It writes its files in the current folder.
#include <Lamina.hpp>
#include <Lamina_Dense.hpp>
#include <Lamina_Distributed.hpp>
#include <fstream>
#include <iostream>

namespace {

using namespace Lamina;
using Exec = Kokkos::DefaultExecutionSpace;
using Complex = Kokkos::complex<double>;
using Csr = CsrMatrix<double>;
using Vectors = MultiVector<double>;

int failures = 0;

void check(bool holds, const char* condition, int line) {
  if (holds) return;
  std::cerr << __FILE__ << ":" << line << ": failed: " << condition << "\n";
  ++failures;
}
#define CHECK(...) check(__VA_ARGS__, #__VA_ARGS__, __LINE__)

bool near(const Complex& a, const Complex& b) { return Kokkos::abs(a - b) < 1e-12; }

template <class T = double>
Kokkos::View<T*> vector(const std::vector<T>& elements) {
  Kokkos::View<T*> view("vector", elements.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(elements.data(), elements.size()));
  return view;
}

// Elements are listed column by column, here and in `holds`.
template <class T = double>
MultiVector<T> dense(int rows, int cols, const std::vector<T>& elements) {
  MultiVector<T> V(Exec(), "dense", rows, cols);
  Kokkos::deep_copy(V.view(),
                    Kokkos::View<const T**, Kokkos::LayoutLeft, Kokkos::HostSpace>(elements.data(), rows, cols));
  return V;
}

template <class View>
bool holds(const View& view, const std::vector<Complex>& expected) {
  using T = typename View::non_const_value_type;
  std::vector<T> found(view.size());
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(found.data(), found.size()),
                    Kokkos::View<const T*, typename View::memory_space>(view.data(), view.size()));
  return std::equal(found.begin(), found.end(), expected.begin(), expected.end(),
                    [](const T& a, const Complex& b) { return near(Complex(a), b); });
}

// The matrix of all tests: 2 on the diagonal and -1 beside it, 3 x 3. Its inverse is {3 2 1, 2 4 2, 1 2 3} / 4.
Csr laplacian() {
  return {3, 3, vector<std::int64_t>({0, 2, 5, 7}), vector<int>({0, 1, 0, 1, 2, 1, 2}),
          vector({2, -1, -1, 2, -1, -1, 2})};
}

template <class Sparse>
bool is_laplacian(const Sparse& A, double times = 1) {
  const auto y = vector({0, 0, 0});
  spmv(Exec(), 1 / times, A, vector({1, 10, 100}), 0, y);
  return holds(y, {-8.0, -81.0, 190.0});
}

template <class Handle>
constexpr bool has_member_types = std::is_same_v<
    std::tuple<typename Handle::value_type, typename Handle::non_const_value_type, typename Handle::ordinal_type,
               typename Handle::execution_space, typename Handle::memory_space, typename Handle::device_type>,
    std::tuple<double, double, int, Exec, Exec::memory_space, Exec::device_type>>;

// It leaves A zero.
template <class Sparse>
void use_sparse(const Exec& exec, const Sparse& A) {
  static_assert(has_member_types<Sparse>);
  CHECK(Sparse().rows() == 0 && A.rows() == 3 && A.cols() == 3 && A.nnz() == 7 && A.bytes() > 0 && is_laplacian(A));
  A.update_values(exec, vector({4, -2, -2, 4, -2, -2, 4}));
  CHECK(is_laplacian(A, 2));
  const auto d = vector({1, 1, 1});
  A.zero_values(exec);
  diagonal(exec, A, d);
  CHECK(holds(d, {0.0, 0.0, 0.0}));
}

void formats(const Exec& exec) {
  const Csr csr = laplacian();
  const Csr::row_map_type& row_map = csr.row_map();
  const Csr::entries_type& entries = csr.entries();
  const Csr::values_type& values = csr.values();
  static_assert(std::is_same_v<Csr::offset_type, std::int64_t>);
  CHECK(is_laplacian(CsrMatrix<const double, Exec, int, std::int64_t>(3, 3, row_map, entries, values)));
  CHECK(is_laplacian(to_crs(csr)) && is_laplacian(Csr(to_crs(csr))) && is_laplacian(transpose(exec, csr, Op::adjoint)));
  use_sparse(exec, Csr(exec, csr));

  using Coo = CooMatrix<double>;
  const Coo coo(3, 3, vector<int>({0, 0, 1, 1, 1, 2, 2}), entries, values);
  const Coo::indices_type& rows = coo.row_indices();
  CHECK(is_laplacian(Coo(3, 3, rows, coo.column_indices(), Coo::values_type(coo.values()))));
  const AssemblyOptions assembly{true};
  CHECK(assembly.skip_negative && is_laplacian(Csr(exec, coo, assembly)));
  use_sparse(exec, Coo(exec, coo));

  const SellOptions s{2, 1, SellKernel::chunks, 4, 8, 64, 3, true};
  CHECK(s.slice_height == 2 && s.sorting_window == 1 && s.kernel == SellKernel::chunks && s.threads_per_row == 4 &&
        s.warps_per_slice == 8 && s.chunk_size == 64 && s.chunks_per_block == 3 && s.portable);
  for (const auto kernel : {SellKernel::thread_per_row, SellKernel::threads_per_row, SellKernel::warp_per_slice,
                            SellKernel::block_per_slice, SellKernel::chunks, SellKernel::automatic}) {
    const SellMatrix<double> sell(exec, csr, {2, 1, kernel});
    CHECK(sell.slice_height() == 2 && sell.sorting_window() == 1);
    CHECK((sell.kernel() == kernel) != (kernel == SellKernel::automatic));
    use_sparse(exec, SellMatrix<double>(exec, sell));
  }

  const DiaOptions d{5, true};
  const DiaMatrix<double> dia(exec, csr, d);
  CHECK(d.max_fill == 5 && d.portable && dia.num_diagonals() == 3 && is_laplacian(to_csr(exec, dia)));
  use_sparse(exec, DiaMatrix<double>(exec, dia));

  const Options o{Format::dia, false, Symmetry::symmetric, true, true, 5, s};
  CHECK(o.format == Format::dia && !o.measure && o.symmetry == Symmetry::symmetric && o.float_storage && o.portable &&
        o.max_fill == 5 && o.sell.slice_height == 2);
  const Matrix<double> A = optimize(exec, csr, o);
  CHECK(A.kernel() == "portable" && A.bytes_read() > 0 && !A.describe().empty());
  use_sparse(exec, Matrix<double>(exec, A));
  for (const auto format : {Format::csr, Format::sell, Format::packed}) {
    CHECK(optimize(exec, csr, {format}).format() == format);
  }
  CHECK(is_laplacian(optimize(exec, csr, {Format::automatic, true, Symmetry::hermitian})));
}

void products(const Exec& exec) {
  const Csr A = laplacian();
  const auto x = vector({1, 2, 3}), y = vector({1, 1, 1}), z = vector({0, 0, 0});
  spmv(exec, 2, A, x, 1, y, z);
  spmv(exec, Op::transpose, 1, A, x, 1, z);
  spmv(exec, Op::none, 1, A, x, 2, z, y);
  CHECK(holds(y, {2.0, 2.0, 30.0}));
  double result = 0;
  spmv_dot(exec, A, x, y, result);
  CHECK(result == 12);
  std::string message;
  try {
    spmv(exec, 1, A, x, 0, x);
  } catch (const Error& error) {
    message = static_cast<const std::runtime_error&>(error).what();
  }
  CHECK(message.find("spmv") != std::string::npos && std::string(Error("own").what()) == "own");
}

void multivectors(const Exec& exec) {
  static_assert(has_member_types<Vectors> && Vectors::rank == 2);
  const Vectors V = dense(3, 2, {3, 4, 0, 0, 0, 12});
  const Vectors::view_type view = V.view();
  const MultiVector wrapped(view);
  CHECK(Vectors().cols() == 0 && wrapped.rows() == 3 && V.row_range(1, 3).rows() == 2 && V.column(1).extent(0) == 3);

  const auto w = vector({1, 1, 1}), h = vector({0, 0});
  dot(exec, V, w, h);
  CHECK(holds(h, {7.0, 12.0}));
  dot_local(exec, V.with_inner_product(laplacian()), w, h);
  CHECK(holds(h, {3.0, 12.0}));
  column_dots(exec, V.with_inner_product(laplacian()).without_inner_product(), V, h);
  CHECK(holds(h, {25.0, 144.0}));
  column_norms(exec, MultiVector<const double>(V), h);
  CHECK(holds(h, {5.0, 12.0}));
  double length = 0;
  norm(exec, V.columns(0, 1), Norm::two, length);
  CHECK(near(length, 5) && near(norm(exec, V, Norm::frobenius), 13) && norm(exec, V, Norm::one) == 12);
  CHECK(norm_local(exec, V, Norm::infinity) == 12);

  mult(exec, 1, V, vector({1, 2}), 1, w);
  axpby(exec, 1, V.column(0), 2, w);
  scale(exec, 2, w);
  CHECK(holds(w, {22.0, 28.0, 100.0}));
  const Vectors W(exec, "W", 3, 2), C(exec, "C", 1, 1), R(exec, "R", 2, 2);
  copy(exec, V, W);
  mult_in_place(exec, W, dense(2, 1, {1, 1}).view());
  mult_in_place(exec, Op::transpose, W, dense(1, 2, {2, -1}).view());
  CHECK(holds(W.view(), {6.0, 8.0, 12.0, 0.0, 0.0, 12.0}));
  const OrthonormalizeOptions block{1e-10};
  CHECK(block.tolerance == 1e-10 && orthonormalize(exec, W, R.view(), block) == 2);
  set_random(exec, W, 1);
  CHECK(norm(exec, W, Norm::one) > 0 && norm(exec, W, Norm::one) <= 3);

  normalize(exec, V, vector({1, -1}));
  CHECK(near(norm(exec, V, Norm::frobenius), 1));
  normalize(exec, V);
  CHECK(holds(V.view(), {0.6, 0.8, 0.0, 0.0, 0.0, 1.0}));
  CHECK(orthonormalize(exec, V.columns(0, 1), dense(3, 1, {3, 4, 2}), C.view(), dense(1, 1, {0}).view()) == 1);
  CHECK(holds(C.view(), {5.0}));
  for (const auto refinement : {Refinement::if_needed, Refinement::always, Refinement::never}) {
    const OrthogonalizeOptions o{GramSchmidt::modified, refinement, 0.5, 1e-10};
    CHECK(o.method != GramSchmidt::classical && o.refinement == refinement && o.eta == 0.5 && o.tolerance == 1e-10);
    const Remainder<double> left = orthogonalize(exec, V, vector({4, -3, 2}), h, o);
    const auto [rest, dependent] = left;
    CHECK(near(left.length, 5) && !left.dependent && rest == left.length && !dependent && holds(h, {0.0, 2.0}));
  }
  orthogonalize_and_normalize(exec, V, vector({8, -6, 1}), h, length);
  CHECK(near(length, 10));
}

void block_tridiagonal(const Exec& exec) {
  static_assert(has_member_types<BtaMatrix<double>> && has_member_types<BtaFactor<double>>);
  const Csr csr = laplacian();
  const BtaMatrix<double> Q(exec, csr, {1, 3, 0});
  const BtaShape shape = Q.shape();
  CHECK(shape.block_size == 1 && shape.num_blocks == 3 && shape.arrow_size == 0 && Q.rows() == 3 && Q.bytes() > 0);
  const BtaFactor<double> L = cholesky(exec, Q), again(exec, shape);
  CHECK(L.cols() == 3 && L.bytes() > 0 && BtaFactor<double>().rows() == 0 && BtaMatrix<double>().rows() == 0);
  double logdet = 0;
  cholesky(exec, Q, again);
  log_determinant(exec, again, logdet);
  CHECK(near(logdet, std::log(4.0)) && near(log_determinant(exec, L), logdet));
  CHECK(near(log_determinant(exec, csr, shape), logdet));

  const auto x = vector({0, 0, 4}), y = vector({0, 0, 0});
  solve(exec, L, x, x);
  CHECK(holds(x, {1.0, 2.0, 3.0}));
  double energy = 0;
  solve_factor_adjoint(exec, L, x, x);
  spmv_dot(exec, csr, x, y, energy);
  CHECK(near(energy, 1 + 4 + 9));

  const BtaMatrix<double> room(exec, shape);
  selected_inverse(exec, L, room);
  for (const auto& S : {room, selected_inverse(exec, L), selected_inverse_in_place(exec, cholesky_in_place(exec, Q))}) {
    diagonal(exec, S, y);
    CHECK(holds(y, {0.75, 1.0, 0.75}));
  }
  gather_values(exec, room, csr, csr.values());
  CHECK(holds(csr.values(), {0.75, 0.5, 0.5, 1.0, 0.5, 0.5, 0.75}));

  int info = 0;
  Q.zero_values(exec);
  Q.update_values(exec, vector({1, 0, 0, -1, 0, 0, 1}));
  cholesky(exec, Q, L, info);
  std::int64_t block = -1;
  try {
    cholesky(exec, Q);
  } catch (const NotPositiveDefinite& error) {
    block = error.block();
  }
  CHECK(info == 2 && block == 1 && std::is_base_of_v<Error, NotPositiveDefinite>);
}

void dense_utilities(const Exec& exec) {
  const Vectors A = dense(2, 2, {1, 2, 4, 5}), B(exec, "B", 2, 2);
  transpose(exec, A, B);
  make_skew_hermitian(exec, B);
  make_hermitian(exec, A);
  zero_upper(exec, A);
  CHECK(holds(A.view(), {1.0, 3.0, 0.0, 5.0}) && holds(B.view(), {0.0, -2.0, 2.0, 0.0}));

  const auto Z = dense<Complex>(2, 2, {{1, 1}, {2, 2}, {3, 3}, {4, 4}});
  const MultiVector<Complex> H(exec, "H", 2, 2);
  adjoint(exec, Z, H);
  conjugate_in_place(exec, H);
  make_diagonal_real(exec, H);
  set_identity(exec, A);
  to_complex(exec, A, Z);
  CHECK(holds(H.view(), {1.0, {3, 3}, {2, 2}, 4.0}) && holds(Z.view(), {1.0, 0.0, 0.0, 1.0}));

  const GatherOptions options{1, false};
  const auto x = vector({0, 0});
  gather(exec, vector({1, 2, 3}), vector<int>({3, 1}), x, options);
  log_in_place(exec, x);
  CHECK(options.offset == 1 && !options.check && holds(x, {std::log(3.0), 0.0}));

  const int row_map[] = {1, 3, 6, 8}, columns[] = {1, 2, 1, 2, 3, 2, 3};
  const double values[] = {2, -1, -1, 2, -1, -1, 2};
  const Csr csr = csr_from_host(exec, 3, 3, row_map, columns, values, 1);
  const Vectors supernode(exec, "supernode", 3, 1);
  extract_block(exec, csr, 1, 0, A);
  extract_supernode(exec, csr, {1, 2, 1}, 0, supernode);
  CHECK(holds(A.view(), {-1.0, 0.0, 2.0, -1.0}) && holds(supernode.view(), {2.0, -1.0, 0.0}));
}

void files() {
  const WriteOptions w{Field::integer, Symmetry::symmetric, false, FileFormat::matrix_market, false, false};
  CHECK(w.field == Field::integer && w.symmetry == Symmetry::symmetric && !w.array && w.format != FileFormat::petsc);
  const ReadOptions r{10, 1000, 100000, false};
  CHECK(r.max_empty_rows == 10 && r.max_line_bytes == 1000 && r.max_unpacked_bytes == 100000);
  write_matrix("laplacian.mtx.gz", laplacian(), w);
  const FileInfo info = read_file_info("laplacian.mtx.gz", r);
  CHECK(info.rows == 3 && info.cols == 3 && info.field == w.field && info.symmetry == w.symmetry && !info.array);
  CHECK(is_laplacian(read_matrix<double>("laplacian.mtx.gz", r)));

  const WriteOptions petsc{Field::automatic, Symmetry::general, false, FileFormat::automatic, true, false};
  CHECK(petsc.petsc_64_bit_indices && !petsc.petsc_single_precision && !r.petsc_single_precision);
  write_multivector("vector.petsc", dense(2, 1, {1, 2}), petsc);
  CHECK(holds(read_multivector<double>("vector.petsc").view(), {1.0, 2.0}));
  for (const auto field : {Field::real, Field::complex, Field::pattern}) {
    write_matrix("laplacian.mtx", laplacian(), {field});
    CHECK(read_file_info("laplacian.mtx").field == field);
  }
  std::ofstream("skew.mtx") << "%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 3\n";
  CHECK(read_file_info("skew.mtx").symmetry == Symmetry::skew_symmetric);
  CHECK(holds(read_matrix<double>("skew.mtx").values(), {-3.0, 3.0}));
}

void distributed(const Exec& exec) {
#ifdef LAMINA_HAS_MPI
  static_assert(std::is_convertible_v<MPI_Comm, Communicator>);
#endif
  const Communicator alone;
  double sum = 0;
  all_or_none(alone, [&] { sum = 3; });
  all_reduce(exec, alone, sum);
  CHECK(sum == 3 && alone.rank() == 0 && Vectors().with_communicator(alone).communicator().size() == 1);

  write_matrix("rows.mtx", laplacian());
  const DistributedOptions sharing{3, false};
  CHECK(sharing.own_cols == 3 && sharing.device_buffers == false);
  const DistributedMatrix<double> A(exec, alone, read_rows<double>(alone, "rows.mtx", 3, {}), {}, sharing);
  CHECK(A.global_rows() == 3 && A.global_cols() == 3 && A.global_nnz() == 7 && A.first_row() == 0 &&
        A.first_col() == 0);
  CHECK(A.communicator().size() == 1 && !A.describe().empty());
  use_sparse(exec, A);
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  formats(exec);
  products(exec);
  multivectors(exec);
  block_tridiagonal(exec);
  dense_utilities(exec);
  files();
  distributed(exec);
  std::cout << failures << " checks failed\n";
  return failures == 0 ? 0 : 1;
}
