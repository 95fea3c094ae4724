#pragma once

#include "formats/io/impl/Lamina_FileLayout.hpp"
#include "formats/io/impl/Lamina_FileOutput.hpp"

namespace Lamina::Impl {

// A matrix and options that have been checked, with nothing left automatic.
struct WriteJob : WrittenMatrix {
  WriteOptions options;
  Index listed = 0;  // the values that the file will hold

  ArrayOrder order() const { return {layout.rows, layout.cols, options.symmetry, options.format == FileFormat::petsc}; }

  // The number of an entry, or -1.
  Index find(Index row, Index column) const {
    return is_dense() ? column * layout.rows + row : layout.find(row, column);
  }

  // Zero for -1.
  Complex<double> value(Index entry) const {
    if (entry < 0) return {};
    const auto part = [&](Index i) {
      return scalar.single ? widened(static_cast<const float*>(values)[i]) : static_cast<const double*>(values)[i];
    };
    return scalar.complex ? Complex<double>{part(2 * entry), part(2 * entry + 1)} : Complex<double>{part(entry), 0};
  }

  template <class Visit>
  void for_entries(Index first, Index last, const Visit& visit) const {
    Index row = is_dense() ? 0 : layout.row_of(first);
    for (Index entry = first; entry < last; ++entry) {
      while (!is_dense() && layout.row_map[row + 1] <= entry) ++row;
      if (is_dense()) row = entry % layout.rows;
      visit(row, is_dense() ? entry / layout.rows : layout.columns[entry], value(entry));
    }
  }

  template <class Visit>
  void for_array_values(Index first, Index last, const Visit& visit) const {
    ArrayOrder::Position at = order().position(first);
    for (Index i = first; i < last; ++i, order().advance(at)) visit(value(find(at.row, at.column)));
  }
};

void write_matrix_market(FileOutput& file, const WriteJob& job);
void write_petsc(FileOutput& file, const WriteJob& job);

}  // namespace Lamina::Impl
