// One matrix of any format and types behind one interface, so that a single suite tests them all, and compiles
// without Kokkos.
#pragma once

#include <memory>
#include <optional>

#include "Plain.hpp"
#include "formats/Lamina_Options.hpp"
#include "formats/packed/impl/Lamina_PackedLayout.hpp"

namespace Testing {

// How vectors lie in memory. The gaps between their elements must stay untouched.
enum class Placement { left, right, padded_left, padded_right, strided, misaligned };

inline Placement any_placement(Random& random) { return static_cast<Placement>(uniform(random, 0, 5)); }

enum class Scalars { on_host, in_views, in_real_views };

struct Call {
  Lamina::Op op = Lamina::Op::none;
  Number alpha = 1;
  Number beta = 0;
  Placement placement = Placement::left;
  Scalars scalars = Scalars::on_host;
  bool separate_z = false;
};

struct ResidualCall {
  Placement placement = Placement::left;
  bool overwrites_b = false;
  bool through_operator = false;  // and with the norm in a View
};

class Subject {
 public:
  virtual ~Subject() = default;

  virtual std::vector<Index> rows_cols_nnz() const = 0;
  // Empty unless it comes from optimize.
  virtual std::string describe() const = 0;

  // A single vector goes as a View of rank 1.
  virtual Dense multiply(const Call& call, const Dense& x, const Dense& y) const = 0;
  // A x by a CPU's tuned kernel, on a copy in host memory; nothing where there is no such kernel.
  virtual std::optional<Dense> multiply_on_host(const Dense& x) const = 0;
  virtual std::pair<Dense, Number> multiply_dot(const Dense& x, bool result_in_view) const = 0;
  virtual std::pair<Dense, double> residual(const ResidualCall& call, const Dense& x, const Dense& b) const = 0;
  virtual Numbers diagonal() const = 0;
  virtual Sparse to_csr() const = 0;

  // Both go through a copy of the handle.
  virtual void update_values(const Numbers& values, bool from_host, bool strided) const = 0;
  virtual void zero_values() const = 0;

  virtual std::unique_ptr<Subject> transposed(Lamina::Op op) const = 0;
  virtual std::unique_ptr<Subject> copied_through_host() const = 0;
};

// The best tuned kernels, those for lesser hardware, or the portable ones: as they are, in a GPU's order, or in that
// order on slices for AMD's wavefronts.
enum class Path { tuned, avx2, baseline, small_gpu, shared_gpu, portable, gpu_schedule, wide_warps };

enum class Kind { coo, csr, assembled, crs, sell, dia, optimized };

struct Variant {
  std::string name;
  Kind kind;
  Lamina::Options options = {};
  std::optional<Lamina::Impl::PackedTuning> tuning = {};
  Path path = Path::tuned;
  Index shares = 0;  // of the threads of a CPU, if not zero

  bool is_dia() const { return kind == Kind::dia || options.format == Lamina::Format::dia; }
  bool merges_repeats() const { return kind != Kind::coo && kind != Kind::csr && kind != Kind::crs; }
  // Whether the list of formats gives the format in `options` no tuned kernel for a CPU, or else for a GPU.
  bool has_only_portable_kernel(bool on_host) const;
};

// Every format, kernel and schedule.
const std::vector<Variant>& variants();

// The precision, whether the matrix and the vectors are complex, and the ordinal.
template <class R, bool ComplexMatrix, bool ComplexVectors, class O>
struct Types {
  using Real = R;
  using Ordinal = O;
  static constexpr bool complex_matrix = ComplexMatrix;
  static constexpr bool complex_vectors = ComplexVectors;
};

using Float = Types<float, false, false, int>;
using Double = Types<double, false, false, int>;
using Double64 = Types<double, false, false, std::int64_t>;
using ComplexFloat64 = Types<float, true, true, std::int64_t>;
using ComplexDouble = Types<double, true, true, int>;
using FloatOnComplex = Types<float, false, true, int>;
using DoubleOnComplex = Types<double, false, true, int>;
using AllTypes =
    testing::Types<Float, Double, Double64, ComplexFloat64, ComplexDouble, FloatOnComplex, DoubleOnComplex>;

// Also sets the variant's path and shares, until the end of the test.
template <class T>
std::unique_ptr<Subject> make_subject(const Variant& variant, const Sparse& A);

bool default_space_is_host();
bool default_space_is_cuda();
bool has_simd_kernels();

// Whether cuBLAS or a BLAS does the arithmetic of dense blocks there.
bool default_space_has_blas();

// The paths of the dense families that differ on the default execution space.
const std::vector<Path>& paths();

// Holds until the end of the test.
void take_path(Path path);

Sparse read_sparse(const std::string& path);

}  // namespace Testing
