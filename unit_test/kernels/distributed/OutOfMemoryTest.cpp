// One rank is refused each of its allocations in turn. Every rank must throw, and the inputs must stay whole.
#include "PlainAlgebra.hpp"
#include "Shares.hpp"
#include "ToolsEvents.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "CudaStream.hpp"
#endif

namespace Testing {
namespace {

Index allocations_left = -1;

// Returns whether the allocation with this number was reached, on the last rank.
bool with_refusal(Index number, const std::function<void()>& call) {
  const Tools::EventSet before = Tools::get_callbacks();
  allocations_left = is_last_rank() ? number : -1;
  // Kokkos tells a tool after it has allocated, so the memory is lost. These cases are small.
  Tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t) {
    if (is_lamina_label(label) && allocations_left-- == 0) throw std::runtime_error("the cap");
  });
  call();
  Tools::set_callbacks(before);
  double was_reached = is_last_rank() && allocations_left < 0 ? 1 : 0;
  PMPI_Allreduce(MPI_IN_PLACE, &was_reached, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return was_reached != 0;
}

// Whether scratch must grow depends on earlier tests, so a kernel of multigrid's cycle fails here instead.
void expect_all_ranks_to_leave_the_cycle(const std::function<void()>& solve) {
  const Tools::EventSet before = Tools::get_callbacks();
  Tools::set_begin_parallel_for_callback([](const char* label, std::uint32_t, std::uint64_t*) {
    if (is_last_rank() && std::string(label) == "Lamina::amg::enter") throw std::runtime_error("the cap");
  });
  EXPECT_TRUE(throws(solve, "the cap"));
  Tools::set_callbacks(before);
}

struct OutOfMemory : SolverFixture<double> {
  Sparse A = shuffled(random, Grid{16, false, true, 0, 1}.matrix());
  Cuts cuts = Cuts::even(A.rows);
  Lamina::DistributedMatrix<double> D = distribute(A, cuts);
  Dense b = vectors(A.rows);

  void SetUp() override { LAMINA_SKIP_UNLESS(tools_see_allocations()); }

  // `check` runs after each failure.
  static void expect_all_ranks_to_throw(
      const std::function<void()>& call, const std::function<void()>& check = [] {}) {
    for (Index number = 0;; ++number) {
      testing::AssertionResult threw = testing::AssertionSuccess();
      const bool was_refused = with_refusal(number, [&] { threw = throws(call, "the cap"); });
      EXPECT_EQ(static_cast<bool>(threw), was_refused) << number << ": " << threw.message();
      EXPECT_TRUE(was_refused || number > 0);
      if (!was_refused) return;
      check();
    }
  }
};

TEST_F(OutOfMemory, InTheAlgebra) {
  const auto triplets = dealt_triplets(A, {});
  expect_all_ranks_to_throw([&] { Lamina::DistributedMatrix<double>(exec, world(), triplets, cuts.count()); });
  expect_all_ranks_to_throw([&] { Lamina::transpose(exec, D); });
  expect_all_ranks_to_throw([&] { Lamina::galerkin(exec, D, D); });
  expect_all_ranks_to_throw([&] { Lamina::spgemm(exec, D, D); });
  const auto C = Lamina::spgemm(exec, D, D), twice = distribute(times(2, A), cuts);
  const Sparse square = sparse_product(A, A);
  expect_all_ranks_to_throw([&] { Lamina::spgemm(exec, twice, D, C); }, [&] { EXPECT_TRUE(holds(C, square, cuts)); });
  const auto indices = view_of<int>(std::vector{world().rank(), 200});
  expect_all_ranks_to_throw([&] { Lamina::fix_unknowns(exec, D, indices); }, [&] { EXPECT_TRUE(holds(D, A, cuts)); });
}

TEST_F(OutOfMemory, InTheSetUpOfMultigrid) {
  const auto options = reporting(Lamina::Method::automatic, Lamina::Preconditioner::amg);
  expect_all_ranks_to_throw([&] { Lamina::Solver<double>(exec, D, options); });
  const auto M = Lamina::amg(exec, D);
  expect_all_ranks_to_throw([&] { M.update_values(exec, D); }, [&] { M.update_values(exec, D); });
  EXPECT_TRUE(solves(A, b, solved_on_ranks<double>({exec, D, M}, cuts, b)));
}

TEST_F(OutOfMemory, InASolve) {
  const Lamina::Solver<double> solver(exec, D, reporting(Lamina::Method::gmres, Lamina::Preconditioner::amg));
  expect_all_ranks_to_throw([&] { solved(solver, cuts.own(b)); });
  EXPECT_TRUE(solves(A, b, solved_on_ranks(solver, cuts, b)));
}

// A rank that fails within the cycle has left the others waiting in the preconditioner's messages.
TEST_F(OutOfMemory, InAPreconditionerOnAnotherDuplicateOfTheCommunicator) {
  const Lamina::DistributedMatrix<double> other(exec, MPI_COMM_WORLD, csr_of(cuts.own(A)));
  const Lamina::Solver<double> solver(exec, D, Lamina::amg(exec, other), reporting(Lamina::Method::bicgstab));
  expect_all_ranks_to_leave_the_cycle([&] { solved(solver, cuts.own(b)); });
  EXPECT_TRUE(solves(A, b, solved_on_ranks(solver, cuts, b)));
}

#ifdef KOKKOS_ENABLE_CUDA
TEST_F(OutOfMemory, InALaterSolveOnAnotherInstance) {
  const Lamina::Solver<double> solver(exec, D, reporting(Lamina::Method::bicgstab, Lamina::Preconditioner::amg));
  EXPECT_TRUE(solves(A, b, solved_on_ranks(solver, cuts, b)));
  Stream stream;
  const auto own_b = multivector_of<double>(cuts.own(b)), x = multivector_of<double>(cuts.own(b));
  expect_all_ranks_to_leave_the_cycle([&] { Lamina::solve(is_last_rank() ? stream.exec : exec, solver, own_b, x); });
  EXPECT_TRUE(solves(A, b, solved_on_ranks(solver, cuts, b)));
}
#endif

TEST_F(OutOfMemory, MultigridThatNobodyAskedForGivesWayOnAllRanks) {
  const auto ones = multivector_of<double>(cuts.own(Dense(A.rows, 1, 1)));
  Lamina::Solver<double> solver;
  EXPECT_TRUE(with_refusal(40, [&] { solver = {exec, D, ones}; }));
  EXPECT_TRUE(mentions(solver.describe(), "could not be set up"));
  EXPECT_TRUE(solves(A, b, solved_on_ranks(solver, cuts, b)));
}

}  // namespace
}  // namespace Testing
