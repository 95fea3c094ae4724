// Times read_matrix beside Kokkos Kernels' reader, and measures the peak of resident memory.
#include <sys/resource.h>

#include <Lamina.hpp>
#include <algorithm>
#include <iomanip>
#include <iostream>

#if __has_include(<KokkosSparse_IOUtils.hpp>)
#include <KokkosSparse_IOUtils.hpp>
using KokkosSparse::Impl::read_kokkos_crst_matrix;
#else
#include <KokkosKernels_IOUtils.hpp>
using KokkosKernels::Impl::read_kokkos_crst_matrix;
#endif

namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using Crs = KokkosSparse::CrsMatrix<double, int, Host, void, std::int64_t>;

const char* const usage =
    "Usage: lamina_read FILE [--peer]\n"
    "Times the reading of a real matrix, and measures the peak of memory.\n"
    "  --peer  have Kokkos Kernels read it too, which needs a plain file named *.mtx\n";

double peak_resident_bytes() {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  return 1024.0 * static_cast<double>(used.ru_maxrss);
}

template <class View, class OtherView>
bool same_array(const View& a, const OtherView& b) {
  return std::equal(a.data(), a.data() + a.size(), b.data(), b.data() + b.size());
}

void measure(const char* file, bool with_peer) {
  // The first read gives the peak, and brings the file into the page cache.
  const auto csr = Lamina::read_matrix<double, Host>(file);
  const double peak = peak_resident_bytes();
  Kokkos::Timer timer;
  const auto again = Lamina::read_matrix<double, Host>(file);
  const double seconds = timer.seconds();
  std::cout << std::setprecision(3) << file << ": " << again.nnz() << " entries in " << seconds << " s on "
            << Host().concurrency() << " threads; peak of memory " << peak / static_cast<double>(csr.bytes())
            << " times the matrix" << std::endl;
  if (!with_peer) return;

  timer.reset();
  const auto crs = read_kokkos_crst_matrix<Crs>(file);
  const double peer_seconds = timer.seconds();
  if (!same_array(again.row_map(), crs.graph.row_map) || !same_array(again.entries(), crs.graph.entries) ||
      !same_array(again.values(), crs.values))
    throw std::runtime_error("Kokkos Kernels read another matrix; it does not sum repeats");
  std::cout << "Kokkos Kernels: " << peer_seconds << " s; speed-up " << peer_seconds / seconds << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2 && std::string(argv[1]) == "--help") return (std::cout << usage) ? 0 : 1;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const bool with_peer = argc == 3 && std::string(argv[2]) == "--peer";
  if ((argc != 2 && !with_peer) || argv[1][0] == '-') {
    std::cerr << usage;
    return 2;
  }
  try {
    measure(argv[1], with_peer);
  } catch (const std::exception& error) {
    std::cerr << "lamina_read: " << error.what() << '\n';
    return 1;
  }
  return 0;
}
