#include <iostream>

double sum_of_entries(const char* file);

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  // Kokkos may print a warning, which must not land within the line below.
  const double sum = sum_of_entries(argv[1]);
  std::cout << "sum " << sum << '\n';
}
