#include "SubjectOf.hpp"

namespace Testing {

template std::unique_ptr<Subject> make_subject<Double>(const Variant&, const Sparse&);
template std::unique_ptr<Subject> make_subject<Double64>(const Variant&, const Sparse&);
template std::unique_ptr<Subject> make_subject<ComplexDouble>(const Variant&, const Sparse&);
template std::unique_ptr<Subject> make_subject<DoubleOnComplex>(const Variant&, const Sparse&);

}  // namespace Testing
