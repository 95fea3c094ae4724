#include <iostream>

double sum_of_entries(const char* file);

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::cout << "sum " << sum_of_entries(argv[1]) << '\n';
}
