#include "OnDevice.hpp"
#include "Subject.hpp"
#include "core/impl/Lamina_TestSwitches.hpp"
#include "kernels/dense/impl/Lamina_DenseKernels.hpp"

namespace Testing {

bool default_space_is_host() { return Lamina::Impl::on_host<Exec>; }

bool default_space_is_cuda() { return std::string(Exec::name()) == "Cuda"; }

bool has_simd_kernels() { return Lamina::Impl::Simd::product_kernel() != nullptr; }

bool default_space_has_blas() { return default_space_is_host() ? Lamina::Impl::has_lapack : default_space_is_cuda(); }

const std::vector<Path>& paths() {
  static const std::vector<Path> on_host{Path::tuned, Path::avx2, Path::baseline, Path::portable, Path::gpu_schedule};
#ifdef KOKKOS_ENABLE_CUDA
  static const std::vector<Path> on_device{Path::tuned, Path::baseline, Path::small_gpu, Path::shared_gpu,
                                           Path::portable};
#else
  static const std::vector<Path> on_device{Path::portable};
#endif
  return default_space_is_host() ? on_host : on_device;
}

#ifdef KOKKOS_ENABLE_CUDA
// What the launch code is told on a path, or null for the truth. CUDA enforces the limit on shared memory.
const cudaDeviceProp* pretended_gpu(Path path) {
  static cudaDeviceProp gpu;
  gpu = Exec().cuda_device_prop();
  if (path == Path::shared_gpu) {
    // As under MPS, the process has far fewer multiprocessors than the device reports.
    gpu.multiProcessorCount *= 64;
    return &gpu;
  }
  if (path != Path::baseline && path != Path::small_gpu) return nullptr;
  // Turing has no tensor cores for doubles and no early launch. The baseline has less than any supported GPU.
  gpu.major = 7;
  gpu.minor = 5;
  gpu.sharedMemPerBlockOptin = (path == Path::baseline ? 48 : 64) << 10;
  gpu.multiProcessorCount = path == Path::baseline ? 3 : 14;
  gpu.l2CacheSize = 1 << 20;
  gpu.cooperativeLaunch = path == Path::baseline ? 0 : 1;
  return &gpu;
}
#endif

void take_path(Path path) {
  using namespace Lamina::Impl;
  test_switches.widest_instructions = path == Path::avx2       ? InstructionSet::avx2
                                      : path == Path::baseline ? InstructionSet::baseline
                                                               : InstructionSet::avx512;
  test_switches.portable = path >= Path::portable;
  test_switches.gpu_schedule = path >= Path::gpu_schedule;
  test_switches.wide_warps = path == Path::wide_warps;
#ifdef KOKKOS_ENABLE_CUDA
  test_switches.gpu = pretended_gpu(path);
#endif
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
