// Counts what multigrid sends on a 7-point stencil, through MPI's profiling interface. multigrid_model.py compares the
// counts with its model.
#include <array>

#include "OnRanks.hpp"
#include "SolverFlags.hpp"

using Exec = Kokkos::DefaultExecutionSpace;
using Triple = std::array<int, 3>;

namespace {

// Of this rank so far: messages, their bytes, and calls that all ranks take part in.
std::array<double, 3> counted;

void count_message(int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  counted[0] += 1;
  counted[1] += static_cast<double>(count) * size;
}

std::array<double, 3> counts_of(const std::function<void()>& call) {
  counted = {};
  call();
  return counted;
}

// Those of the busiest rank.
nlohmann::ordered_json most_of(std::array<double, 3> counts) {
  PMPI_Allreduce(MPI_IN_PLACE, counts.data(), 3, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return {{"messages", counts[0]}, {"bytes", counts[1]}, {"collectives", counts[2]}};
}

// Each rank has a cube of points, and the cubes make up a box.
Lamina::DistributedMatrix<double> stencil_on_cubes(const Lamina::Communicator& ranks, const Triple& box, int edge) {
  const std::int64_t own_rows = std::int64_t{edge} * edge * edge;
  const auto number_of = [&](const Triple& point) -> std::int64_t {
    std::int64_t rank = 0, place = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (point[axis] < 0 || point[axis] >= box[axis] * edge) return -1;
      rank = rank * box[axis] + point[axis] / edge;
      place = place * edge + point[axis] % edge;
    }
    return rank * own_rows + place;
  };
  const Kokkos::View<std::int64_t*, Kokkos::HostSpace> rows("rows", 7 * own_rows), columns("columns", 7 * own_rows);
  const Kokkos::View<double*, Kokkos::HostSpace> values("values", 7 * own_rows);
  const Triple cube{ranks.rank() / box[2] / box[1], ranks.rank() / box[2] % box[1], ranks.rank() % box[2]};
  for (int t = 0; t < 7 * own_rows; ++t) {
    const int place = t / 7, side = t % 7;
    Triple point{cube[0] * edge + place / edge / edge, cube[1] * edge + place / edge % edge,
                 cube[2] * edge + place % edge};
    rows(t) = number_of(point);
    if (side < 6) point[side / 2] += side % 2 == 0 ? -1 : 1;
    columns(t) = number_of(point);
    values(t) = side < 6 ? -1 : 6;
  }
  const std::int64_t all_rows = own_rows * ranks.size();
  const Lamina::CooMatrix<double, Kokkos::DefaultHostExecutionSpace, std::int64_t> on_host(all_rows, all_rows, rows,
                                                                                           columns, values);
  const Exec exec;
  return {exec, ranks, Lamina::CooMatrix<double, Exec, std::int64_t>(exec, on_host), own_rows, {}, {}, {true}};
}

void count_traffic(const Lamina::Communicator& ranks, int edge) {
  if (ranks.size() == 1) throw std::runtime_error("one rank sends nothing; run it under mpirun");
  const Exec exec;
  Triple box{};
  MPI_Dims_create(ranks.size(), 3, box.data());
  const auto A = stencil_on_cubes(ranks, box, edge);
  const auto b = Support::standard_right_hand_side<double>(A.first_row(), A.rows());
  const Lamina::MultiVector<double> x(exec, "x", A.rows(), 1);
  // The monitor keeps the counts at each step, and its own reduction is taken off below.
  std::vector<std::array<double, 3>> at_steps;
  Lamina::SolverOptions options;
  options.preconditioner = Lamina::Preconditioner::amg;
  options.monitor = [&](int /*iteration*/, double /*residual*/) { at_steps.push_back(counted); };
  Lamina::Solver<double> solver;
  const auto setup = counts_of([&] { solver = {exec, A, options}; });
  const Lamina::SolveReport report = Lamina::solve(exec, solver, b, x);
  if (at_steps.size() < 3) throw std::runtime_error("the solve took too few steps to count; take a larger --edge");
  std::array<double, 3> step{0, 0, -1};
  for (int i = 0; i < 3; ++i) step[i] += at_steps[2][i] - at_steps[1][i];
  Support::print_json({{"ranks", ranks.size()},
                       {"on_gpu", !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible},
                       {"box", box},
                       {"edge", edge},
                       {"iterations", report.iterations},
                       {"setup", most_of(setup)},
                       {"step", most_of(step)},
                       {"solver", solver.describe()}});
}

}  // namespace

extern "C" {

int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request) {
  count_message(count, type);
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Issend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request) {
  count_message(count, type);
  return PMPI_Issend(data, count, type, to, tag, comm, request);
}

int MPI_Allreduce(const void* own, void* all, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  ++counted[2];
  return PMPI_Allreduce(own, all, count, type, op, comm);
}

int MPI_Allgather(const void* own, int own_count, MPI_Datatype own_type, void* all, int count, MPI_Datatype type,
                  MPI_Comm comm) {
  ++counted[2];
  return PMPI_Allgather(own, own_count, own_type, all, count, type, comm);
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request) {
  ++counted[2];
  return PMPI_Ibarrier(comm, request);
}
}

int main(int argc, char** argv) {
  CLI::App app(
      "Counts the messages, bytes and collective calls of the busiest rank, in the set-up of multigrid and in a step "
      "of CG with it, and prints JSON. Each rank has a cube of a 7-point stencil.",
      "lamina_traffic");
  int edge = 40;
  app.add_option("--edge", edge, "The points along each rank's cube")->check(CLI::Range(4, 600))->capture_default_str();
  return Support::run_on_ranks(app, argc, argv, [&](const Lamina::Communicator& ranks) {
    count_traffic(ranks, edge);
    return 0;
  });
}
