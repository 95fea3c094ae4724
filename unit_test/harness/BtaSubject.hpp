// The block tridiagonal operations of any scalar type behind one interface.
#pragma once

#include "PlainBta.hpp"
#include "VectorSubject.hpp"

namespace Testing {

// Where the factor and the inverse go.
enum class Room { fresh, existing, in_place };

class BtaSubject {
 public:
  virtual ~BtaSubject() = default;

  virtual void update_values(const Numbers& values, bool from_host) = 0;
  virtual Numbers gather(const Sparse& pattern) const = 0;

  virtual void factor(Room room) = 0;
  virtual int factor_with_info(bool in_view) = 0;
  virtual double log_determinant() const = 0;
  virtual double reciprocal_condition() const = 0;
  virtual Dense solve(Placement placement, const Dense& b, bool in_place) const = 0;
  virtual Dense solve_factor_adjoint(Placement placement, const Dense& z) const = 0;

  // Afterwards, `gather` and `diagonal` read the inverse.
  virtual void invert(Room room) = 0;
  virtual Numbers diagonal() const = 0;
  virtual Number trace_product(const Sparse& dQ) const = 0;
  virtual Numbers predictor_variances(const Sparse& A) const = 0;
};

// In the scalar type of `like`.
std::unique_ptr<BtaSubject> make_bta(const VectorSubject& like, const Sparse& Q, const Lamina::BtaShape& shape);
double streaming_log_determinant(const VectorSubject& like, const Sparse& Q, const Lamina::BtaShape& shape);

}  // namespace Testing
