#include "OnDevice.hpp"
#include "Subject.hpp"
#include "core/impl/Lamina_TestSwitches.hpp"

namespace Testing {

bool default_space_is_host() { return Lamina::Impl::on_host<Exec>; }

const std::vector<Path>& paths() {
  static const std::vector<Path> on_host{Path::tuned, Path::avx2, Path::baseline, Path::portable, Path::gpu_schedule};
  static const std::vector<Path> on_device{Path::tuned, Path::baseline, Path::portable};
  return default_space_is_host() ? on_host : on_device;
}

void take_path(Path path) {
  using namespace Lamina::Impl;
  test_switches.widest_instructions = path == Path::avx2       ? InstructionSet::avx2
                                      : path == Path::baseline ? InstructionSet::baseline
                                                               : InstructionSet::avx512;
  test_switches.portable = path == Path::portable || path == Path::gpu_schedule;
  test_switches.gpu_schedule = path == Path::gpu_schedule;
  test_switches.basic_cuda_kernels = path == Path::baseline;
}

Sparse read_sparse(const std::string& path) { return sparse_of(Lamina::read_matrix<Kokkos::complex<double>>(path)); }

class ResetSchedule : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& /*test*/) override { Lamina::Impl::test_switches = {}; }
};

}  // namespace Testing

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new Testing::ResetSchedule);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
