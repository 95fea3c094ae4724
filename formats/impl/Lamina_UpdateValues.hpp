// update_values of every format.
#pragma once

#include "core/impl/Lamina_Overlap.hpp"
#include "core/impl/Lamina_Views.hpp"
#include "formats/impl/Lamina_Origin.hpp"
#include "formats/impl/Lamina_SymmetryCheck.hpp"
#include "formats/impl/Lamina_ValueKernels.hpp"

namespace Lamina::Impl {

// The values, or a copy of them if exec cannot reach their memory.
template <class From, class Exec, class Scalar>
Strided<const Scalar> stage_values(const Exec& exec, Scratch& scratch, const Strided<const Scalar>& values) {
  using To = typename Exec::memory_space;
  if (reaches<Exec, From>) return values;
  auto* staged = scratch.get<Scalar>(values.rows);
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
  static_assert(is_view<View> && rank_of<View> == 1, "Lamina: update_values takes a matrix or a rank-1 View.");
  static_assert(std::is_same_v<KernelValue<View>, Scalar>,
                "Lamina: update_values takes a View of the matrix's Scalar type.");
  const Strided<const Scalar> source = strided(values).as_const();
  if (source.rows != map.sources) {
    fail("update_values", "values has ", source.rows, " elements, but the matrix was made from ", map.sources);
  }
  return source;
}

// Whether its type can have Options::compress_values. That is a Matrix, whose header brings store_compressed.
template <class Matrix, class = void>
inline constexpr bool can_compress = false;
template <class Matrix>
inline constexpr bool
    can_compress<Matrix, std::void_t<decltype(std::declval<Matrix>().impl_options().compress_values)>> = true;

template <class Exec, class Matrix, class Scalar>
void store_values(const Exec& exec, const Matrix& matrix, const Strided<const Scalar>& source) {
  if constexpr (can_compress<Matrix>) {
    if (matrix.impl_options().compress_values) return store_compressed(exec, *matrix.impl_shared(), source);
  }
  matrix.impl_visit([&](const auto& A) {
    if constexpr (decltype(A.values)::is_half)
      check_symmetry("update_values", exec, A.layout, A.map, source, A.values.symmetry);
    ValueKernels<Exec, std::decay_t<decltype(A)>, Scalar>::store(exec, A, source);
  });
}

template <class Scalar, class Exec, class Matrix, class View>
void update_values(const Exec& exec, const Matrix& matrix, const View& values) {
  const Strided<const Scalar> source = matrix.impl_visit([&](const auto& A) {
    const Strided<const Scalar> given = checked_values<Scalar>(A.map, values);
    const bool in_place =
        slots_are_entries<decltype(A.layout)> && !A.map.moves_values() && same_elements(given, A.all_values());
    if (!in_place) check_disjoint("update_values", "matrix", A.all_values(), "values", given);
    return given;
  });
  Scratch scratch = scratch_of(exec);
  store_values(exec, matrix, stage_values<typename View::memory_space>(exec, scratch, source));
}

[[noreturn]] inline void refuse_source(const char* how_it_differs) {
  fail("update_values", "the matrix given is not the one that this one was made from: ", how_it_differs,
       "; update each matrix from its own source, in turn");
}

inline void require_source(const PatternKey& source, const PatternKey& given) {
  if (given.fingerprint == source.fingerprint) return;
  const Shape &a = given.shape, &b = source.shape;
  if (same_shape(a, b)) refuse_source("it has another format or pattern, or its entries are in another order");
  refuse_source(
      text("it is ", a.rows, " x ", a.cols, " with ", a.nnz, " values, not ", b.rows, " x ", b.cols, " with ", b.nnz)
          .c_str());
}

// A View as it is, or the values of a matrix whose pattern is that of `source`.
template <class Exec, class Given>
auto new_values([[maybe_unused]] const Exec& exec, [[maybe_unused]] const PatternKey& source, const Given& given) {
  if constexpr (has_value_array<Given>) {
    require_source(source, key_of(exec, given));
    return value_array_of(given);
  } else {
    static_assert(is_view<Given>, "Lamina: update_values takes the matrix that this one was made from, or a View.");
    return given;
  }
}

// For a copy, whose values lie exactly as the original's do.
template <class To, class From, class Exec>
void copy_values(const Exec& exec, const Strided<const char>& to, const Strided<const char>& from) {
  if (same_elements(to, from)) return;
  check_disjoint("update_values", "matrix", to, "values", from);
  copy_bytes<To, From>(exec, const_cast<char*>(to.data), from.data, to.rows);
}

template <class Matrix>
Strided<const char> value_bytes(const Matrix& A) {
  const auto as_bytes = [](const auto& values) {
    return Strided<const char>::contiguous(reinterpret_cast<const char*>(values.data),
                                           values.rows * sizeof(*values.data));
  };
  if constexpr (has_value_array<Matrix>) {
    return as_bytes(strided(value_array_of(A)));
  } else {
    return A.impl_visit([&](const auto& stored) { return as_bytes(stored.all_values()); });
  }
}

// For a result of transpose or to_csr, whose parent has no array of values: they are written out into scratch first.
template <class Scalar, class Exec, class Matrix, class Parent>
void update_through_scratch(const Exec& exec, const Matrix& A, const Parent& parent, bool by_source) {
  Scratch scratch = scratch_of(exec);
  const auto values = parent.impl_visit([&](const auto& stored) {
    const Index count = by_source ? stored.map.sources : stored.layout.nnz;
    const Export<Scalar> out{{}, {}, scratch.get<Scalar>(count), by_source};
    ValueKernels<Exec, std::decay_t<decltype(stored)>, Scalar>::write_out(exec, stored, out);
    return Strided<const Scalar>::contiguous(out.values, count);
  });
  store_values(exec, A, values);
}

// Whether a copy of a CSR matrix should take the values of `given` as it took its original's, and not through the map
// that it inherited. The pattern tells, unless the original and its source have the same, as a transpose may.
template <class Copy, class Given>
bool takes_values_as_they_lie(const Copy& copy, [[maybe_unused]] const Given& given, const PatternKey& key) {
  if (key.fingerprint != copy.impl_key().fingerprint) return false;
  if constexpr (!is_crs<Given>) {
    if (given.impl_origin().identity == copy.impl_origin().parent) return true;
  }
  const ValueMap map = copy.impl_stored().map;
  if (key.fingerprint == copy.impl_origin().source.fingerprint && (map.moves_values() || map.conjugate))
    refuse_source("this is a copy of a transpose, and the pattern does not tell which of the two is meant");
  return true;
}

// update_values of a matrix that has a StoredMatrix, from a View or from another matrix.
template <class Scalar, class Exec, class Matrix, class Given>
void update_matrix(const Exec& exec, const Matrix& A, const Given& given) {
  if constexpr (!is_matrix<Given> && !is_bsr<Given>) {
    update_values<Scalar>(exec, A, given);
  } else {
    static_assert(std::is_same_v<KernelScalar<ScalarOf<Given>>, Scalar> && !is_distributed<Given>,
                  "Lamina: update_values takes the matrix that this one was made from, which has its Scalar type.");
    const Origin& origin = A.impl_origin();
    const auto copy = [&] { copy_values<MemoryOf<Matrix>, MemoryOf<Given>>(exec, value_bytes(A), value_bytes(given)); };
    if constexpr (has_value_array<Given>) {
      const PatternKey key = key_of(exec, given);
      if constexpr (is_csr<Matrix> && is_csr<Given>) {
        if (origin.step == Origin::Step::copy && takes_values_as_they_lie(A, given, key)) return copy();
      }
      require_source(origin.source, key);
      update_values<Scalar>(exec, A, value_array_of(given));
    } else {
      if (origin.step == Origin::Step::none || origin.parent != given.impl_origin().identity)
        refuse_source("it comes from another conversion");
      if constexpr (can_compress<Matrix> && can_compress<Given>) {
        // The two may have different tables by now.
        if (origin.step == Origin::Step::copy && A.impl_options().compress_values)
          return A.impl_copy_again(exec, given);
      }
      if (origin.step == Origin::Step::copy) return copy();
      // The other steps stay in one memory space.
      if constexpr (same_memory<Matrix, Given>)
        update_through_scratch<Scalar>(exec, A, given, origin.step == Origin::Step::transpose);
    }
  }
}

}  // namespace Lamina::Impl
