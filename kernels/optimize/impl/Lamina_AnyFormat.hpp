// What a Matrix holds: a StoredMatrix in any format of the list.
#pragma once

#include <variant>

#include "formats/impl/Lamina_Converted.hpp"

namespace Lamina::Impl {

template <class... Types>
struct TypeList {
  using Variant = std::variant<Types...>;

  template <class... More>
  TypeList<Types..., More...> operator+(TypeList<More...> /*more*/) const;
};

template <class Layout, template <class> class Values, class Scalar, bool HasFloatStorage>
using StoredTypes =
    std::conditional_t<HasFloatStorage && !std::is_same_v<Single<Scalar>, Scalar>,
                       TypeList<StoredMatrix<Layout, Values<Scalar>>, StoredMatrix<Layout, Values<Single<Scalar>>>>,
                       TypeList<StoredMatrix<Layout, Values<Scalar>>>>;

template <class Scalar>
struct AnyFormat {
#define LAMINA_APPEND(X, name, Layout, Values, floats, ...) +StoredTypes<Layout, Values, Scalar, floats>()
  typename decltype(TypeList<>() LAMINA_FORMATS(LAMINA_APPEND, ))::Variant variant;
#undef LAMINA_APPEND
  std::string reason = "it is empty";  // why the format was chosen
};

template <class Scalar, class Visit>
auto visit_stored(const AnyFormat<Scalar>& any, const Visit& visit) {
  return std::visit(visit, any.variant);
}

template <class Scalar>
void translate_stored(AnyFormat<Scalar>& any, const Arena& original, const Arena& copy) {
  std::visit([&](auto& A) { translate_stored(A, original, copy); }, any.variant);
}

}  // namespace Lamina::Impl
