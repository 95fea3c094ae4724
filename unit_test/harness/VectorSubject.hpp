// The multivector operations of any scalar type behind one interface, so that a single suite tests them all, and
// compiles without Kokkos. A single column goes as a View of rank 1 where an operation takes one.
#pragma once

#include "PlainDense.hpp"
#include "Subject.hpp"
#include "kernels/multivector/Lamina_VectorOptions.hpp"

namespace Testing {

struct Setting {
  Placement tall = Placement::left;
  Placement small = Placement::left;
  bool small_on_host = false;  // and so staged, on any back end
  Scalars scalars = Scalars::on_host;
  const Sparse* B = nullptr;
  Lamina::OrthonormalizeOptions block_options = {};
};

struct Orthogonalized {
  Dense w;
  Dense h;
  double length;
  bool dependent;
};

struct Orthonormalized {
  Dense W;
  Dense C;
  Dense R;
  int rank;
};

class VectorSubject {
 public:
  virtual ~VectorSubject() = default;

  const char* name = "";
  bool complex = false;
  double epsilon = 0;

  bool is_double() const { return epsilon < 1e-10; }

  virtual Dense dot(const Setting& s, const Dense& V, const Dense& W, bool local = false) const = 0;
  virtual Dense column_dots(const Setting& s, const Dense& V, const Dense& W) const = 0;
  virtual Dense column_norms(const Setting& s, const Dense& V) const = 0;
  virtual double norm(const Setting& s, const Dense& V, Lamina::Norm kind, bool local = false) const = 0;
  virtual Dense normalize(const Setting& s, const Dense& V, const Dense* imag = nullptr) const = 0;

  virtual Dense mult(const Setting& s, Number alpha, const Dense& V, const Dense& Q, Number beta,
                     const Dense& W) const = 0;
  virtual Dense mult_in_place(const Setting& s, Lamina::Op op, const Dense& V, const Dense& Q) const = 0;
  virtual Dense axpby(const Setting& s, Number alpha, const Dense& V, Number beta, const Dense& W) const = 0;
  virtual Dense axpby(const Setting& s, const Dense& alphas, const Dense& V, const Dense& real_betas,
                      const Dense& W) const = 0;
  virtual Dense scale(const Setting& s, const Dense& alphas, const Dense& V) const = 0;
  virtual Dense copy(const Setting& s, const Dense& V) const = 0;  // from the tall placement to the small one
  virtual Dense spmv(const Setting& s, const Sparse& A, const Dense& V) const = 0;
  virtual Dense random(const Setting& s, Index rows, Index cols, std::uint64_t seed) const = 0;

  virtual Orthogonalized orthogonalize(const Setting& s, const Dense& V, const Dense& w, bool normalizes,
                                       const Lamina::OrthogonalizeOptions& options = {}) const = 0;
  // With a null V, the form that takes none.
  virtual Orthonormalized orthonormalize(const Setting& s, const Dense* V, const Dense& W) const = 0;
};

// Float, double, complex float and complex double.
const std::vector<const VectorSubject*>& vector_subjects();

inline const VectorSubject& subject_in_double(bool complex) { return *vector_subjects()[complex ? 3 : 1]; }

// A test for each scalar type and path.
class OnVectors : public testing::TestWithParam<std::tuple<const VectorSubject*, Path>> {
 protected:
  OnVectors() { take_path(std::get<1>(GetParam())); }

  Dense integers(Index rows, Index cols) { return random_dense(random, rows, cols, subject.complex); }
  Dense fractions(Index rows, Index cols) { return random_fractions(random, rows, cols, subject.complex); }

  // Half of them have contiguous, aligned columns, which the tuned kernels need.
  Setting any_setting(const Sparse* B = nullptr) {
    const Placement tall = uniform(random, 0, 2) == 0 ? Placement::padded_left : any_placement(random);
    return {tall, any_placement(random), uniform(random, 0, 1) == 1, static_cast<Scalars>(uniform(random, 0, 1)), B};
  }

  const VectorSubject& subject = *std::get<0>(GetParam());
  Random random{static_cast<std::uint64_t>(std::get<1>(GetParam()))};
};

inline std::string name_of_case(const testing::TestParamInfo<OnVectors::ParamType>& info) {
  const char* names[] = {"tuned", "avx2", "baseline", "small_gpu", "shared_gpu", "portable", "gpu_schedule"};
  return std::string(std::get<0>(info.param)->name) + "_" + names[static_cast<int>(std::get<1>(info.param))];
}

#define LAMINA_VECTOR_SUITE(Name)   \
  class Name : public OnVectors {}; \
  INSTANTIATE_TEST_SUITE_P(         \
      Vectors, Name, testing::Combine(testing::ValuesIn(vector_subjects()), testing::ValuesIn(paths())), name_of_case)

}  // namespace Testing
