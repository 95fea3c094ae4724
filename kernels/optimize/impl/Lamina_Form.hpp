// What a Matrix can hold.
#pragma once

#include <variant>

#include "formats/Lamina_Options.hpp"
#include "formats/impl/Lamina_Converted.hpp"

namespace Lamina::Impl {

template <class Scalar, class... Extra>
using FormsAnd = std::variant<StoredMatrix<CsrLayout, Scalar>, StoredMatrix<SellLayout, Scalar>,
                              StoredMatrix<DiaLayout, Scalar>, StoredMatrix<PackedLayout, Scalar>, Extra...>;

template <class Scalar>
struct AnyForm {
  std::conditional_t<
      std::is_same_v<Single<Scalar>, Scalar>, FormsAnd<Scalar>,
      FormsAnd<Scalar, StoredMatrix<DiaLayout, Single<Scalar>>, StoredMatrix<PackedLayout, Single<Scalar>>>>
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
