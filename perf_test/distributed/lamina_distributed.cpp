// Times the product of a DistributedMatrix: on one rank beside the plain Matrix, and on CPUs beside PETSc's MatMult.
#include <algorithm>

#include "../Measure.hpp"
#include "Contender.hpp"
#include "Generators.hpp"
#include "OnRanks.hpp"

using Bench::Contender;
using Bench::Exec;
using Vector = Kokkos::View<double*>;

double probe(std::int64_t column) { return 1 + static_cast<double>(column % 7) / 8; }

// The time of the slowest rank.
double slowest_microseconds(const Lamina::Communicator& ranks, const std::function<void()>& call, int repeats = 1) {
  Exec().fence();
  if (ranks.size() > 1) MPI_Barrier(MPI_COMM_WORLD);
  double time = Bench::batch_microseconds(call, repeats);
  if (ranks.size() > 1) MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return time;
}

// Returns the median time of each. Their batches alternate, so that a drift in the machine's speed affects all equally.
std::vector<double> microseconds(const Lamina::Communicator& ranks, const std::vector<Contender>& contenders) {
  constexpr int rounds = 21;
  const int repeats =
      static_cast<int>(std::clamp(5000 / slowest_microseconds(ranks, contenders[0].multiply), 2.0, 500.0));
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t c = 0; c < contenders.size(); ++c)
      times[c].push_back(slowest_microseconds(ranks, contenders[c].multiply, repeats));
  }
  std::vector<double> medians(times.size());
  std::transform(times.begin(), times.end(), medians.begin(), Bench::median);
  return medians;
}

void check_results(const Lamina::Communicator& ranks, const Bench::OwnRows& rows,
                   const std::vector<Contender>& contenders) {
  std::vector<double> expected(rows.x.size()), sizes(rows.x.size());
  const int* columns = rows.columns.data();
  const double* values = rows.values.data();
  for (std::size_t row = 0; row < expected.size(); ++row) {
    double sum = 0, size = 0;
    for (int e = rows.row_map[row], end = rows.row_map[row + 1]; e < end; ++e) {
      const double term = values[e] * probe(columns[e]);
      sum += term;
      size += std::abs(term);
    }
    expected[row] = sum;
    sizes[row] = size;
  }
  for (const Contender& contender : contenders) {
    contender.multiply();
    const std::vector<double> y = contender.result();
    Lamina::all_or_none(ranks, [&] {
      for (std::size_t row = 0; row < y.size(); ++row) {
        if (!(std::abs(y[row] - expected[row]) <= 1e-12 * sizes[row]))
          throw std::runtime_error(contender.name + " is wrong in its row " + std::to_string(row));
      }
    });
  }
}

template <class Matrix>
Contender contender_of(const std::string& name, const Matrix& A, const Vector& x, const Vector& y) {
  const auto take_result = [y] {
    std::vector<double> result = Bench::vector_of(y);
    Kokkos::deep_copy(y, std::nan(""));  // so that the next product cannot pass with this result
    return result;
  };
  return {name, [=] { Lamina::spmv(Exec(), 1, A, x, 0, y); }, take_result};
}

void compare(const Lamina::Communicator& ranks, const std::string& name, int shrink, [[maybe_unused]] bool with_petsc) {
  const Exec exec;
  const Lamina::CsrMatrix<double, Exec, int, int> csr(exec,
                                                      Support::generate(name, shrink, {ranks.rank(), ranks.size()}));
  Lamina::DistributedMatrix<double> D;
  const double setup_us = slowest_microseconds(ranks, [&] { D = {exec, ranks, csr}; });

  Bench::OwnRows rows{
      csr.cols(), Bench::vector_of(csr.row_map()), Bench::vector_of(csr.entries()), Bench::vector_of(csr.values()), {}};
  for (int i = 0; i < D.cols(); ++i) rows.x.push_back(probe(D.first_col() + i));
  const Vector x("x", D.cols()), y("y", D.rows());
  Kokkos::deep_copy(x, Kokkos::View<double*, Kokkos::HostSpace>(rows.x.data(), rows.x.size()));
  std::vector<Contender> contenders{contender_of("lamina", D, x, y)};
  if (ranks.size() == 1) contenders.push_back(contender_of("plain", Lamina::optimize(exec, csr), x, y));
#ifdef LAMINA_HAS_PETSC
  if (with_petsc) {
    for (const Contender& peer : Bench::petsc_peers(rows)) contenders.push_back(peer);
  }
#endif
  check_results(ranks, rows, contenders);
  const std::vector<double> times = microseconds(ranks, contenders);

  auto bytes = static_cast<double>(D.bytes());
  Lamina::all_reduce(exec, ranks, bytes);
  nlohmann::ordered_json result{
      {"matrix", name},
      {"rows", D.global_rows()},
      {"nnz", D.global_nnz()},
      {"backend", Exec::name()},
      {"ranks", ranks.size()},
      {"time_us", times[0]},
      {"setup_spmvs", setup_us / times[0]},
      {"kept_bytes_per_entry", bytes / static_cast<double>(std::max<std::int64_t>(1, D.global_nnz()))}};
  for (std::size_t c = 1; c < contenders.size(); ++c) {
    if (contenders[c].name == "plain") {
      result["plain_us"] = times[c];
      result["cost_over_plain"] = times[0] / times[c];
    } else {
      result["peers"][contenders[c].name] = times[c];
      result["speedup"] = std::min(result.value("speedup", HUGE_VAL), times[c] / times[0]);
    }
  }
  Support::print_json(result);
}

int main(int argc, char** argv) {
  Bench::restart_with_huge_pages(argv);
  CLI::App app(
      "Times the product of a DistributedMatrix, and prints JSON. On one rank it is compared with the plain Matrix; "
      "under mpirun on CPUs, with one thread a rank, also with PETSc's MatMult.",
      "lamina_distributed");
  std::vector<std::string> names{"stencil27", "mesh"};
  int shrink = 1;
  app.add_option("NAME", names, "Generated matrices")
      ->check(CLI::IsMember({"stencil7", "stencil27", "elasticity", "small", "mesh", "circuit", "powerlaw"}))
      ->capture_default_str();
  Support::add_shrink_option(app, shrink);
  return Support::run_on_ranks(app, argc, argv, [&](const Lamina::Communicator& ranks) {
    // PETSc uses no threads, so the comparison is fair only with one thread for each rank.
    const bool with_petsc = Support::has_launcher() && Exec().concurrency() == 1;
    for (const std::string& name : names) compare(ranks, name, shrink, with_petsc);
    return 0;
  });
}
