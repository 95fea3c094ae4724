#include "Lamina_InstructionSet.hpp"
#include "OnDevice.hpp"
#include "Subject.hpp"

namespace Testing {

bool default_space_is_host() { return Lamina::Impl::on_host<Exec>; }

const std::vector<Path>& paths() {
  static const std::vector<Path> on_host{Path::tuned, Path::avx2, Path::baseline, Path::portable, Path::gpu_schedule};
  static const std::vector<Path> on_device{Path::tuned, Path::baseline, Path::portable};
  return default_space_is_host() ? on_host : on_device;
}

void take_path(Path path) {
  using namespace Lamina::Impl;
  widest_allowed = path == Path::avx2       ? InstructionSet::avx2
                   : path == Path::baseline ? InstructionSet::baseline
                                            : InstructionSet::avx512;
  force_portable = path == Path::portable || path == Path::gpu_schedule;
  force_gpu_schedule = path == Path::gpu_schedule;
#ifdef KOKKOS_ENABLE_CUDA
  Cuda::force_basic_kernels = path == Path::baseline;
#endif
}

Sparse read_sparse(const std::string& path) { return sparse_of(Lamina::read_matrix<Kokkos::complex<double>>(path)); }

class ResetSchedule : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    take_path(Path::tuned);
    Lamina::Impl::force_shares = 0;
    Lamina::Impl::Simd::force_prefetch = Lamina::Impl::Simd::Prefetch::none;
  }
};

}  // namespace Testing

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new Testing::ResetSchedule);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
