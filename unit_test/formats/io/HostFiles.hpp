// Lamina's readers and writers without Kokkos, on threads of their own.
#pragma once

#include <complex>
#include <string>
#include <vector>

#include "formats/io/impl/Lamina_HostFiles.hpp"

namespace Testing::Files {

using Lamina::Field;
using Lamina::Symmetry;
using Lamina::Impl::Index;
using Lamina::Impl::ReadRequest;
using Lamina::Impl::ScalarKind;

inline constexpr ScalarKind real_double{false, false}, real_float{true, false};
inline constexpr ScalarKind complex_double{false, true}, complex_float{true, true};

// A matrix down to its bits. With no row map, it is dense.
struct Arrays {
  Index rows = 0;
  Index cols = 0;
  ScalarKind scalar;
  std::vector<Index> row_map;
  std::vector<Index> columns;
  std::vector<char> values;

  std::vector<std::complex<double>> numbers() const;
  bool operator==(const Arrays& other) const;
};

// The pieces are so small by default that short files take several tasks and rounds.
ReadRequest request_for(ScalarKind scalar, int threads = 1, Index piece_bytes = 5);

Arrays read_arrays(const std::filesystem::path& path, const ReadRequest& request, bool dense = false);
void write_arrays(const std::filesystem::path& path, const Arrays& A, const Lamina::WriteOptions& options = {});

void save(const std::filesystem::path& path, const std::string& bytes);
std::string gzipped(const std::string& bytes);

// Numbers as PETSc writes them.
std::string big_endian_integers(const std::vector<Index>& integers, int width = 4);
std::string big_endian_reals(const std::vector<double>& reals, int width = 8);

// Small files of every format, to damage.
std::vector<std::string> fuzz_seeds();

// Reads the bytes in several ways, which `choice` varies. Returns whether they were accepted, and throws a
// std::logic_error if the ways disagree or the matrix is invalid.
bool read_every_way(const std::filesystem::path& scratch, const std::string& bytes, unsigned choice);

}  // namespace Testing::Files
