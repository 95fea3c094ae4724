#include "SubjectOf.hpp"

namespace Testing {

template std::unique_ptr<Subject> make_subject<Float>(const Variant&, const Sparse&);
template std::unique_ptr<Subject> make_subject<ComplexFloat64>(const Variant&, const Sparse&);
template std::unique_ptr<Subject> make_subject<FloatOnComplex>(const Variant&, const Sparse&);

}  // namespace Testing
