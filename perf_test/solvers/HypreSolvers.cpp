// hypre's BoomerAMG as a preconditioner, which Lamina's multigrid is timed against.
#include <HYPRE.h>
#include <HYPRE_krylov.h>
#include <HYPRE_parcsr_ls.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "PeerCalls.hpp"
#include "SolverPeers.hpp"

namespace Bench {
namespace {

// hypre adds up its errors in one flag. Not to converge is a result here.
void check_hypre() {
  const HYPRE_Int flags = HYPRE_GetError() & ~HYPRE_ERROR_CONV;
  HYPRE_ClearAllErrors();
  if (flags != 0) throw std::runtime_error("hypre failed with status " + std::to_string(flags));
}

// The rows of this rank.
struct Range {
  std::vector<HYPRE_BigInt> numbers;
  int first = 0, last = 0;

  explicit Range(int count) : numbers(count) {
    MPI_Scan(&count, &last, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    first = last-- - count;
    std::iota(numbers.begin(), numbers.end(), first);
  }

  int count() const { return last + 1 - first; }
};

struct HypreVector {
  Owned<HYPRE_IJVector> owner{[](HYPRE_IJVector* v) { HYPRE_IJVectorDestroy(*v); }};
  HYPRE_ParVector vector = nullptr;

  HypreVector(const Range& rows, const std::vector<double>& elements) {
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, rows.first, rows.last, &owner.object);
    HYPRE_IJVectorSetObjectType(owner, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(owner);
    HYPRE_IJVectorSetValues(owner, rows.count(), rows.numbers.data(), elements.data());
    HYPRE_IJVectorAssemble(owner);
    HYPRE_IJVectorGetObject(owner, reinterpret_cast<void**>(&vector));
  }

  double norm() const {
    double square = 0;
    HYPRE_ParVectorInnerProd(vector, vector, &square);
    return std::sqrt(square);
  }
};

struct HypreMatrix {
  Owned<HYPRE_IJMatrix> owner{[](HYPRE_IJMatrix* A) { HYPRE_IJMatrixDestroy(*A); }};
  HYPRE_ParCSRMatrix matrix = nullptr;

  HypreMatrix(const Range& range, const OwnRows& rows) {
    std::vector<HYPRE_Int> lengths(range.count());
    std::transform(rows.row_map.begin() + 1, rows.row_map.end(), rows.row_map.begin(), lengths.begin(), std::minus());
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, range.first, range.last, range.first, range.last, &owner.object);
    HYPRE_IJMatrixSetObjectType(owner, HYPRE_PARCSR);
    HYPRE_IJMatrixSetRowSizes(owner, lengths.data());
    HYPRE_IJMatrixInitialize(owner);
    HYPRE_IJMatrixSetValues(owner, range.count(), lengths.data(), range.numbers.data(), rows.columns.data(),
                            rows.values.data());
    HYPRE_IJMatrixAssemble(owner);
    HYPRE_IJMatrixGetObject(owner, reinterpret_cast<void**>(&matrix));
  }
};

// All have HMIS coarsening and extended+i interpolation with four entries a row, which are hypre's defaults.
struct BoomerSetting {
  double threshold;
  int aggressive_levels;
  bool has_jacobi;  // l1-Jacobi, in place of the default Gauss-Seidel

  std::string name() const {
    return "hypre_" + std::to_string(threshold).substr(0, 4) + (aggressive_levels > 0 ? "_aggressive" : "") +
           (has_jacobi ? "_jacobi" : "");
  }
};

SolverRun solve_once(const Range& range, HYPRE_ParCSRMatrix A, const OwnRows& rows, const SolverSettings& settings,
                     const BoomerSetting& setting) {
  const HypreVector b(range, rows.x), x(range, std::vector<double>(rows.x.size()));
  Owned<HYPRE_Solver> amg{[](HYPRE_Solver* solver) { HYPRE_BoomerAMGDestroy(*solver); }};
  HYPRE_BoomerAMGCreate(&amg.object);
  HYPRE_BoomerAMGSetMaxIter(amg, 1);
  HYPRE_BoomerAMGSetTol(amg, 0);
  HYPRE_BoomerAMGSetStrongThreshold(amg, setting.threshold);
  HYPRE_BoomerAMGSetAggNumLevels(amg, setting.aggressive_levels);
  HYPRE_BoomerAMGSetNumFunctions(amg, settings.dimension);
  if (setting.has_jacobi) HYPRE_BoomerAMGSetRelaxType(amg, 18);

  SolverRun run;
  const auto time = [&](auto create, auto destroy, auto set_tolerance, auto set_limit, auto set_preconditioner,
                        auto set_up, auto solve, auto get_iterations, auto prepare) {
    Owned<HYPRE_Solver> krylov{[destroy](HYPRE_Solver* solver) { destroy(*solver); }};
    create(MPI_COMM_WORLD, &krylov.object);
    set_tolerance(krylov, settings.tolerance);
    set_limit(krylov, settings.max_iterations);
    prepare(krylov);
    set_preconditioner(krylov, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
    run.setup_ms = milliseconds_of([&] { set_up(krylov, A, b.vector, x.vector); });
    run.solve_ms = milliseconds_of([&] { run.converged = solve(krylov, A, b.vector, x.vector) == 0; });
    get_iterations(krylov, &run.iterations);
  };
  if (settings.method == "cg") {
    time(HYPRE_ParCSRPCGCreate, HYPRE_ParCSRPCGDestroy, HYPRE_ParCSRPCGSetTol, HYPRE_ParCSRPCGSetMaxIter,
         HYPRE_ParCSRPCGSetPrecond, HYPRE_ParCSRPCGSetup, HYPRE_ParCSRPCGSolve, HYPRE_ParCSRPCGGetNumIterations,
         [](HYPRE_Solver cg) { HYPRE_ParCSRPCGSetTwoNorm(cg, 1); });
  } else {
    time(HYPRE_ParCSRBiCGSTABCreate, HYPRE_ParCSRBiCGSTABDestroy, HYPRE_ParCSRBiCGSTABSetTol,
         HYPRE_ParCSRBiCGSTABSetMaxIter, HYPRE_ParCSRBiCGSTABSetPrecond, HYPRE_ParCSRBiCGSTABSetup,
         HYPRE_ParCSRBiCGSTABSolve, HYPRE_ParCSRBiCGSTABGetNumIterations, [](HYPRE_Solver /*bicgstab*/) {});
  }
  const double b_norm = b.norm();
  HYPRE_ParCSRMatrixMatvec(-1, A, x.vector, 1, b.vector);
  run.residual = b.norm() / b_norm;
  check_hypre();
  return run;
}

}  // namespace

std::vector<SolverRun> hypre_solves(const OwnRows& rows, const SolverSettings& settings) {
  std::vector<SolverRun> runs;
  if (settings.method != "cg" && settings.method != "bicgstab") return runs;
  HYPRE_Init();
  {
    const Range range(static_cast<int>(rows.x.size()));
    const HypreMatrix A(range, rows);
    check_hypre();
    for (const double threshold : {0.25, 0.6}) {
      for (const int aggressive_levels : {0, 1}) {
        for (const bool has_jacobi : {false, true}) {
          const BoomerSetting setting{threshold, aggressive_levels, has_jacobi};
          runs.push_back(better_of_two([&] { return solve_once(range, A.matrix, rows, settings, setting); }));
          runs.back().name = setting.name();
        }
      }
    }
  }
  HYPRE_Finalize();
  return runs;
}

}  // namespace Bench
