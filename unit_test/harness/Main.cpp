#include "OnDevice.hpp"
#include "Subject.hpp"

namespace Testing {

bool default_space_is_host() { return Lamina::Impl::on_host<Exec>; }

Sparse read_sparse(const std::string& path) { return sparse_of(Lamina::read_matrix<Kokkos::complex<double>>(path)); }

class ResetSchedule : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& /*test*/) override { Lamina::Impl::force_gpu_schedule = false; }
};

}  // namespace Testing

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new Testing::ResetSchedule);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
