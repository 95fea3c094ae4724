// update_values of every format.
#pragma once

#include "Lamina_Overlap.hpp"
#include "Lamina_SymmetryCheck.hpp"
#include "Lamina_ValueKernels.hpp"
#include "Lamina_Views.hpp"

namespace Lamina::Impl {

// The values, or a copy of them if exec cannot reach their memory.
template <class From, class Exec, class Scalar>
Strided<const Scalar> stage_values(const Exec& exec, Scratch& scratch, const Strided<const Scalar>& values) {
  using To = typename Exec::memory_space;
  if (reaches<Exec, From>) return values;
  auto* staged = scratch.get<Scalar>(Scratch::staging, values.rows);
  const std::size_t bytes = static_cast<std::size_t>(values.rows) * sizeof(Scalar);
  if (values.rows <= 1 || values.row_stride == 1) {
    copy_bytes<To, From>(exec, staged, values.data, bytes);
  } else if (reaches<Kokkos::HostSpace, From>) {
    std::vector<Scalar> packed(static_cast<std::size_t>(values.rows));
    for (Index i = 0; i < values.rows; ++i) packed[i] = values(i);
    copy_bytes<To, Kokkos::HostSpace>(exec, staged, packed.data(), bytes);
    fence(exec);
  } else {
    fail("update_values", "values has stride ", values.row_stride, ", but must be contiguous to leave a device");
  }
  return Strided<const Scalar>::contiguous(staged, values.rows);
}

template <class Scalar, class View>
Strided<const Scalar> checked_values(const ValueMap& map, const View& values) {
  static_assert(is_view<View> && rank_of<View> == 1, "Lamina: update_values takes a rank-1 View.");
  static_assert(std::is_same_v<PlainValue<View>, Scalar>,
                "Lamina: update_values takes a View of the matrix's Scalar type.");
  const Strided<const Scalar> source = strided(values).as_const();
  if (source.rows != map.sources) {
    fail("update_values", "values has ", source.rows, " elements, but the matrix was made from ", map.sources);
  }
  return source;
}

template <class Exec, class Layout, class Value, class Scalar>
void store_values(const Exec& exec, const Stored<Layout, Value>& A, const Strided<const Scalar>& source) {
  if constexpr (std::is_same_v<Layout, DiaLayout>) {
    if (A.layout.symmetry != Symmetry::general) {
      check_symmetry("update_values", exec, A.layout, A.map, source, A.layout.symmetry);
    }
  }
  ValueKernels<Exec, Layout, Value, Scalar>::store(exec, A, source);
}

template <class Scalar, class Exec, class Layout, class Value, class View>
void update_values(const Exec& exec, const Stored<Layout, Value>& A, const View& values) {
  static_assert(!std::is_const_v<Value>, "Lamina: the values of a matrix with a const Scalar type cannot be changed.");
  const Strided<const Scalar> source = checked_values<Scalar>(A.map, values);
  const bool in_place = slots_are_entries<Layout> && !A.map.moves_values() && same_elements(source, A.all_values());
  if (!in_place) check_disjoint("update_values", "matrix", A.all_values(), "values", source);
  Scratch scratch = scratch_of(exec);
  store_values(exec, A, stage_values<typename View::memory_space>(exec, scratch, source));
}

}  // namespace Lamina::Impl
