// Finds out whether a matrix file needs a complex scalar type.
#pragma once

#include <string>

#include <Lamina.hpp>

namespace Support {

// Only a regular file is examined, since a pipe cannot be read twice. An error is left for the real read to report.
inline bool is_complex_file(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  try {
    return Lamina::read_file_info(path).field == Lamina::Field::complex;
  } catch (const Lamina::Error&) {
    return false;
  }
}

// Collective. Only rank 0 needs access to the file.
inline bool is_complex_file(const Lamina::Communicator& ranks, const std::string& path) {
  double found = ranks.rank() == 0 && is_complex_file(path) ? 1 : 0;
  Lamina::all_reduce(Kokkos::DefaultExecutionSpace(), ranks, found);
  return found != 0;
}

}  // namespace Support
