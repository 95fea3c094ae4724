// What a Matrix can hold.
#pragma once

#include <variant>

#include "Lamina_Converted.hpp"
#include "Lamina_Options.hpp"

namespace Lamina::Impl {

template <class Scalar, class... Extra>
using FormsAnd = std::variant<Stored<CsrLayout, Scalar>, Stored<SellLayout, Scalar>, Stored<DiaLayout, Scalar>,
                              Stored<PackedLayout, Scalar>, Extra...>;

template <class Scalar>
struct AnyForm {
  std::conditional_t<std::is_same_v<Single<Scalar>, Scalar>, FormsAnd<Scalar>,
                     FormsAnd<Scalar, Stored<DiaLayout, Single<Scalar>>, Stored<PackedLayout, Single<Scalar>>>>
      stored;
  std::string reason = "it is empty";
};

template <class Scalar, class Visit>
void visit_form(const AnyForm<Scalar>& form, const Visit& visit) {
  std::visit(visit, form.stored);
}

template <class Scalar>
void translate_form(AnyForm<Scalar>& form, const Arena& original, const Arena& copy) {
  std::visit([&](auto& A) { translate_form(A, original, copy); }, form.stored);
}

}  // namespace Lamina::Impl
