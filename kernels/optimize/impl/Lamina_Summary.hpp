// A stored matrix in words and numbers, for Matrix::describe.
#pragma once

#include <string>

#include "core/impl/Lamina_Messages.hpp"
#include "formats/impl/Lamina_Formats.hpp"

namespace Lamina::Impl {

struct Summary {
  const char* cuda_kernel = nullptr;  // null if there is none
  std::string details;
};

// `fill` says how many values are stored for each entry, which is all that a layout needs to tell.
inline Summary summarize(const Shape& /*layout*/, const std::string& fill) { return {nullptr, fill}; }

Summary summarize(const CsrLayout& layout, const std::string& fill);
Summary summarize(const SellLayout& layout, const std::string& fill);
Summary summarize(const DiaLayout& layout, const std::string& fill);
Summary summarize(const PackedLayout& layout, const std::string& fill);

// Begins with a comma, unless it is empty.
template <class Scalar, class Values>
std::string summarize_values([[maybe_unused]] const Values& values) {
  if constexpr (Values::is_table) {
    if (values.row_codes != nullptr) {
      return text(", a table of ", values.distinct_rows, " distinct rows",
                  values.varying_diagonal < 0 ? "" : " and the main diagonal");
    }
    if (values.codes == nullptr) return ", one constant";
    return text(", a table of common values and ", values.count - values.common_values, " odd ones");
  } else {
    return sizeof(typename Values::Value) < sizeof(Scalar) ? ", float storage" : "";
  }
}

// By a product with one vector.
template <class Layout, class Values>
Index slots_read_of(const StoredMatrix<Layout, Values>& A) {
  if constexpr (std::is_same_v<Layout, PackedLayout>) {
    if (A.layout.sorted.blocks > 0) return A.layout.sorted.slots;
  }
  return A.layout.slots() - A.values.first_kept;
}

template <class Layout, class Values>
Index bytes_read_of(const StoredMatrix<Layout, Values>& A) {
  if constexpr (Values::is_table) {
    return A.values.bytes_read(slots_read_of(A), A.layout.slots()) + A.layout.index_bytes_read();
  } else {
    return slots_read_of(A) * Index{sizeof(typename Values::Value)} + A.layout.index_bytes_read();
  }
}

}  // namespace Lamina::Impl
