// Times sparse products, sums, transposition, assembly and reordering, beside other libraries.
#include "AlgebraInputs.hpp"
#include "CommandLine.hpp"
#include "Measure.hpp"

using namespace Bench;
using Json = nlohmann::ordered_json;
using Vector = Kokkos::View<double*>;
using Call = std::function<void()>;

struct Arguments {
  std::vector<std::string> files;
  std::vector<std::string> operations{"spgemm", "galerkin", "spadd", "transpose", "assemble", "locality_order"};
  bool no_peers = false;
  bool json = false;
};

// The median of five runs after a warm-up, or of fewer if they take over a fifth of a second together.
double milliseconds(const Call& restore, const Call& run) {
  std::vector<double> times;
  for (double total = 0; times.size() < 2 || (times.size() < 6 && total < 200); total += times.back()) {
    restore();
    times.push_back(batch_microseconds(run) / 1000);
  }
  times.erase(times.begin());
  return median(times);
}

Vector times(const Csr& A, const Vector& x, Lamina::Op op = Lamina::Op::none) {
  Vector y("y", op == Lamina::Op::none ? A.rows() : A.cols());
  Lamina::spmv(Exec(), op, 1, A, x, 0, y);
  return y;
}

Vector random_vector(int size) {
  Vector x("x", size);
  Lamina::set_random(Exec(), x, 1);
  return x;
}

// One operation on one matrix. Each result must have Lamina's number of entries, and take x to `expected`.
struct Contest {
  const Arguments& arguments;
  Json line;
  Vector x, expected;

  void check(const Arrays& result) {
    const Vector error = times(Csr(result.rows, result.cols, result.row_map, result.entries, result.values), x);
    Lamina::axpby(Exec(), -1, expected, 1, error);
    if (!line.contains("result_nnz")) line["result_nnz"] = result.nnz();
    if (line["result_nnz"] != result.nnz() ||
        !(Lamina::norm(Exec(), error, Lamina::Norm::two) <= 1e-10 * Lamina::norm(Exec(), expected, Lamina::Norm::two)))
      throw std::runtime_error("the result is wrong");
  }

  // Returns Lamina's result.
  Csr start(const std::string& operation, const std::function<Csr()>& make) {
    Csr result;
    line["operation"] = operation;
    line["time_ms"] = milliseconds([&] { result = {}; }, [&] { result = make(); });
    line["peers"] = line["failed_peers"] = Json::object();
    check(arrays_of(result));
    return result;
  }

  // A peer that runs out of memory, or gives a wrong result, is named and does not count.
  void try_peer(const std::string& name, const Call& measure) {
    try {
      if (!arguments.no_peers) measure();
    } catch (const std::exception& error) {
      line["failed_peers"][name] = error.what();
    }
  }

  void compare(const std::string& operation, const std::function<Csr()>& make, const std::vector<AlgebraPeer>& peers) {
    start(operation, make);
    for (const AlgebraPeer& peer : peers) {
      try_peer(peer.name, [&] {
        Arrays result;
        const double time = milliseconds([&] { result = {}, peer.restore(); }, [&] { result = peer.run(); });
        check(result);
        line["peers"][peer.name] = time;
      });
    }
    print(line);
  }

  // The peers multiply `factors` from the right. A whole product counts as a refill too. `prepare` is more work that
  // they need for a whole product.
  void compare_products(
      const std::string& operation, const std::function<Csr()>& make, const std::function<void(const Csr&)>& refill,
      const std::vector<Arrays>& factors, const Call& prepare = [] {}) {
    Csr result = start(operation, make);
    Json refills = line;
    refills["operation"] = operation + "_refill";
    refills["time_ms"] = milliseconds([&] { result.zero_values(Exec()); }, [&] { refill(result); });
    check(arrays_of(result));
    result = {};
    auto peers = vendor_products();
    peers.push_back(kokkos_kernels_product());
    for (const NamedProductPeer& peer : peers) {
      try_peer(peer.name, [&] {
        std::vector<std::unique_ptr<ProductPeer>> steps(factors.size() - 1);
        std::generate(steps.begin(), steps.end(), peer.make);
        Arrays product;
        const auto forget = [&] {
          product = factors.back();
          for (const auto& step : steps) step->forget();
        };
        const double time = milliseconds(forget, [&] {
          prepare();
          for (std::size_t i = 0; i < steps.size(); ++i)
            product = steps[i]->multiply(factors[steps.size() - 1 - i], product);
        });
        check(product);
        line["peers"][peer.name] = refills["peers"][peer.name] = time;
        if (!steps[0]->refill()) return;
        const double again = milliseconds([&] { Kokkos::deep_copy(product.values, 0); },
                                          [&] {
                                            for (const auto& step : steps) step->refill();
                                          });
        check(product);
        refills["peers"][peer.name] = again;
      });
    }
    refills["failed_peers"] = line["failed_peers"];
    print(line);
    print(refills);
  }

  void print(Json result) const {
    if (result.contains("peers") && !result["peers"].empty()) {
      const Json& peers = result["peers"];
      result["speedup"] = std::min_element(peers.begin(), peers.end())->get<double>() / result["time_ms"].get<double>();
    }
    if (arguments.json) return Support::print_json(result);
    Support::print_pairs(result);
  }
};

double product_microseconds(const Csr& csr) {
  const auto A = Lamina::optimize(Exec(), csr);
  const Vector x = random_vector(A.cols()), y("y", A.rows());
  return microseconds({[&] { Lamina::spmv(Exec(), 1, A, x, 0, y); }})[0];
}

void time_order(const Contest& contest, const Csr& A) {
  Kokkos::View<int*> order;
  Csr reordered;
  Json line = contest.line;
  line["operation"] = "locality_order";
  const double time = milliseconds([&] { order = {}; }, [&] { order = Lamina::locality_order(Exec(), A); });
  line["time_ms"] = time;
  line["submatrix_ms"] =
      milliseconds([&] { reordered = {}; }, [&] { reordered = Lamina::submatrix(Exec(), A, order, order); });
  // Only a permutation keeps every entry, and so the norm of the values.
  const double norm = Lamina::norm(Exec(), A.values(), Lamina::Norm::two);
  if (reordered.nnz() != A.nnz() ||
      !(std::abs(Lamina::norm(Exec(), reordered.values(), Lamina::Norm::two) - norm) <= 1e-10 * norm))
    throw std::runtime_error("the order is no permutation");
  const double before = product_microseconds(A);
  line["time_spmvs"] = 1000 * time / before;
  line["spmv_before_us"] = before;
  line["spmv_after_us"] = product_microseconds(reordered);
  contest.print(line);
}

void run(const Arguments& arguments, const std::string& file, const Csr& A, const std::string& operation) {
  const Exec exec;
  const Json header{{"matrix", file}, {"rows", A.rows()}, {"nnz", A.nnz()}, {"backend", Exec::name()}};
  const auto contest = [&](const Vector& x, const Vector& expected) { return Contest{arguments, header, x, expected}; };
  const Vector x = random_vector(A.cols()), Ax = times(A, x);
  const Arrays arrays = arrays_of(A);
  if (operation == "spgemm") {
    contest(x, times(A, Ax))
        .compare_products(
            operation, [&] { return Lamina::spgemm(exec, A, A); }, [&](const Csr& C) { Lamina::spgemm(exec, A, A, C); },
            {arrays, arrays});
  } else if (operation == "galerkin") {
    const Csr P = smoothed_aggregates(A), R = Lamina::transpose(exec, P);
    // A CPU's peers get R for nothing, since the plain transposition would hold them back.
    const bool on_host = std::is_same_v<Exec::memory_space, Kokkos::HostSpace>;
    const auto transposers = on_host ? std::vector<AlgebraPeer>() : transpose_peers(arrays_of(P));
    std::vector<Arrays> transposed;  // kept, so that freeing them is not timed
    const Vector coarse = random_vector(P.cols());
    contest(coarse, times(P, times(A, times(P, coarse)), Lamina::Op::transpose))
        .compare_products(
            operation, [&] { return Lamina::galerkin(exec, P, A); },
            [&](const Csr& G) { Lamina::galerkin(exec, P, A, G); }, {arrays_of(R), arrays, arrays_of(P)},
            [&] {
              for (const AlgebraPeer& peer : transposers) transposed.push_back(peer.run());
            });
  } else if (operation == "spadd") {
    const Csr B = with_columns_rotated(A);
    Lamina::spmv(exec, 1, B, x, 1, Ax);
    contest(x, Ax).compare(
        operation, [&] { return Lamina::spadd(exec, 1, A, 1, B); }, sum_peers(arrays, arrays_of(B)));
  } else if (operation == "transpose") {
    contest(x, times(A, x, Lamina::Op::transpose))
        .compare(
            operation, [&] { return Lamina::transpose(exec, A); }, transpose_peers(arrays));
  } else if (operation == "assemble") {
    for (const bool scattered : {false, true}) {
      const Arrays triplets = triplets_of(A, scattered);
      const Lamina::CooMatrix<double> coo(A.rows(), A.cols(), triplets.row_map, triplets.entries, triplets.values);
      contest(x, Ax).compare(
          scattered ? "assemble_scattered" : operation, [&] { return Csr(exec, coo); }, assembly_peers(triplets));
    }
  } else {
    time_order(contest(x, Ax), A);
  }
}

int main(int argc, char** argv) {
  Bench::restart_with_huge_pages(argv);
  CLI::App app("Times the sparse algebra beside cuSPARSE or MKL, and Kokkos Kernels.", "lamina_algebra");
  Arguments arguments;
  app.add_option("FILE", arguments.files, "Square, real matrices")->required()->check(CLI::ExistingFile);
  app.add_option("--operations", arguments.operations, "What to time")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(arguments.operations))
      ->capture_default_str();
  app.add_flag("--no-peers", arguments.no_peers, "Time Lamina alone");
  app.add_flag("--json", arguments.json, "Print a JSON object a line");
  return Support::run_program(app, argc, argv, [&] {
    for (const std::string& file : arguments.files) {
      const Csr A(Exec(), Lamina::read_matrix<double>(file));
      if (A.rows() != A.cols() || A.nnz() == 0) throw std::runtime_error(file + " must be square, and have entries");
      for (const std::string& operation : arguments.operations) run(arguments, file, A, operation);
    }
    return 0;
  });
}
