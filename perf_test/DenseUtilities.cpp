// Checks each dense utility, and times it against a plain copy.
#include "DenseUtilities.hpp"

#include <Lamina.hpp>
#include <Lamina_Dense.hpp>

#include "Measure.hpp"

namespace Bench {

using Square = Kokkos::View<double**, Kokkos::LayoutLeft>;
using ComplexSquare = Kokkos::View<Complex**, Kokkos::LayoutLeft>;

KOKKOS_INLINE_FUNCTION double first_value(int i, int j) { return 2 + (3 * i + 5 * j) % 11; }

// An input differs everywhere from what the output first holds, so that doing nothing is never right.
KOKKOS_INLINE_FUNCTION double input_value(int i, int j) { return first_value(i, j) + 11; }

struct Utility {
  std::string name;
  double bytes;  // read and written for each element
  std::function<void()> run;
  std::function<Complex(int, int)> expected;  // of the output, after one run
  bool is_complex = false;
};

std::vector<UtilityTime> time_dense_utilities(int size) {
  const Exec exec;
  const std::size_t count = std::size_t(size) * size;
  const Square A("A", size, size), B("B", size, size);
  const ComplexSquare Y("Y", size, size), Z("Z", size, size);
  const Kokkos::View<double*> a(A.data(), count), b(B.data(), count);
  const Kokkos::View<int*> index("index", count);
  // The gather takes whole columns in reverse order, as a gather of a sparse pattern takes runs.
  const auto fill = [=] {
    Kokkos::parallel_for(
        "fill", count, KOKKOS_LAMBDA(int e) {
          const int i = e % size, j = e / size;
          A(i, j) = input_value(i, j);
          B(i, j) = first_value(i, j);
          Y(i, j) = Complex(input_value(i, j), 1);
          Z(i, j) = Complex(first_value(i, j), 1);
          index(e) = (size - 1 - j) * size + i;
        });
  };
  const auto at = first_value, input = input_value;
  const auto reversed = [=](int i, int j) { return input(i, size - 1 - j); };
  const std::vector<Utility> utilities{
      {"deep_copy", 16, [=] { Kokkos::deep_copy(exec, B, A); }, input},
      {"copy", 16, [=] { Lamina::copy(exec, A, B); }, input},
      {"transpose", 16, [=] { Lamina::transpose(exec, A, B); }, [=](int i, int j) { return input(j, i); }},
      {"adjoint", 32, [=] { Lamina::adjoint(exec, Y, Z); }, [=](int i, int j) { return Complex(input(j, i), -1); },
       true},
      {"gather", 24, [=] { Lamina::gather(exec, a, index, b); }, reversed},
      {"gather_unchecked", 20,
       [=] {
         Lamina::gather(exec, a, index, b, {0, false});
       },
       reversed},
      {"set_identity", 8, [=] { Lamina::set_identity(exec, B); }, [](int i, int j) { return i == j ? 1.0 : 0.0; }},
      {"zero_upper", 4, [=] { Lamina::zero_upper(exec, B); }, [=](int i, int j) { return i < j ? 0 : at(i, j); }},
      {"make_hermitian", 16, [=] { Lamina::make_hermitian(exec, B); },
       [=](int i, int j) { return (at(i, j) + at(j, i)) / 2; }},
      {"make_skew_hermitian", 16, [=] { Lamina::make_skew_hermitian(exec, B); },
       [=](int i, int j) { return i < j   ? at(i, j)
                                  : i > j ? -at(j, i)
                                          : 0; }},
      {"to_complex", 24, [=] { Lamina::to_complex(exec, A, Z); }, input, true},
      {"conjugate_in_place", 32, [=] { Lamina::conjugate_in_place(exec, Z); },
       [=](int i, int j) { return Complex(at(i, j), -1); }, true},
      // The copy keeps the input positive, and its time is subtracted.
      {"log_in_place", 16, [=] { Kokkos::deep_copy(exec, B, A), Lamina::log_in_place(exec, B); },
       [=](int i, int j) { return std::log(input(i, j)); }}};

  std::vector<std::function<void()>> calls;
  for (const Utility& utility : utilities) {
    fill();
    utility.run();
    for (const int j : {0, size / 3, size - 1}) {
      const auto column = [&](const auto& out) {
        return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), Kokkos::subview(out, Kokkos::ALL, j));
      };
      const auto real = column(B);
      const auto complex = column(Z);
      for (int i = 0; i < size; ++i) {
        if (!(Kokkos::abs((utility.is_complex ? complex(i) : Complex(real(i))) - utility.expected(i, j)) < 1e-14))
          throw std::runtime_error(utility.name + " is wrong");
      }
    }
    calls.push_back(utility.run);
  }
  std::vector<double> times = microseconds(calls);
  times[utilities.size() - 1] -= times[0];
  const double copy_time = std::min(times[0], times[1]);
  std::vector<UtilityTime> results;
  for (std::size_t u = 2; u < utilities.size(); ++u)
    results.push_back({utilities[u].name, times[u], utilities[u].bytes / 16 * copy_time / times[u]});
  return results;
}

}  // namespace Bench
