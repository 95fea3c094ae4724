// The reference.tsv of a folder of public matrices, whose numbers SciPy computed.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#include "DefaultMatrices.hpp"
#include "Plain.hpp"

namespace Testing {

// Empty if there is none.
inline std::string matrices_folder() {
  const char* named = std::getenv("LAMINA_MATRICES");
  const std::string folder = named != nullptr ? named : LAMINA_DEFAULT_MATRICES;
  return std::filesystem::exists(folder + "/reference.tsv") ? folder : "";
}

inline constexpr const char* no_matrices = "LAMINA_MATRICES names no folder with a reference.tsv";

struct ReferenceRow {
  std::string file, field, symmetry;
  Index rows = 0, cols = 0, nnz = 0, longest_row = 0, diagonals = 0;
  double norm_Ax = 0, norm_AHx = 0;  // for reference_x
  std::vector<double> eigenvalues;   // none, unless the matrix is Hermitian
  std::optional<double> log_determinant;

  // Only the name of such a file says so.
  bool is_petsc_single_precision() const { return file.find("float32") != std::string::npos; }
};

// `count` elements of the table's vector, from `first` on.
inline Dense reference_x(Index count, Index first = 0) {
  Dense x(count, 1);
  for (Index j = 0; j < count; ++j) x(j) = 1 + static_cast<double>((first + j) % 7) / 8;
  return x;
}

// The rows whose file has these letters in its name.
inline std::vector<ReferenceRow> reference_rows(const std::string& folder, const std::string& in_name) {
  std::vector<ReferenceRow> table;
  std::ifstream lines(folder + "/reference.tsv");
  for (std::string line; std::getline(lines, line);) {
    ReferenceRow row;
    std::istringstream words(line);
    words >> row.file;
    if (row.file.find(in_name) == std::string::npos) continue;
    words >> row.rows >> row.cols >> row.nnz >> row.field >> row.symmetry >> row.longest_row >> row.diagonals >>
        row.norm_Ax >> row.norm_AHx;
    std::string word;
    for (int i = 0; i < 3; ++i) {
      if (words >> word && word != "-") row.eigenvalues.push_back(std::stod(word));
    }
    if (words >> word && word != "-") row.log_determinant = std::stod(word);
    table.push_back(row);
  }
  return table;
}

}  // namespace Testing
