// Reads or generates a Hermitian matrix, and distributes its rows over the ranks.
#pragma once

#include "Generators.hpp"
#include "MatrixFiles.hpp"
#include "OnRanks.hpp"

// Tests with a random vector whether A^H differs from A by more than rounding errors.
template <class Scalar>
void require_hermitian(const Lamina::DistributedMatrix<Scalar>& A, const std::string& name) {
  const Kokkos::DefaultExecutionSpace exec;
  if (A.global_rows() != A.global_cols()) {
    throw std::runtime_error(name + " is not Hermitian: it is " + std::to_string(A.global_rows()) + " x " +
                             std::to_string(A.global_cols()));
  }
  const auto both = Lamina::MultiVector<Scalar>(exec, "x, y", A.rows(), 2).with_communicator(A.communicator());
  const auto x = both.columns(0, 1), y = both.columns(1, 2);
  Lamina::set_random(exec, x, 0);
  Lamina::spmv(exec, 1, A, x, 0, y);
  const double length = Lamina::norm(exec, y, Lamina::Norm::two);
  Lamina::spmv(exec, Lamina::Op::adjoint, 1, A, x, -1, y);
  if (Lamina::norm(exec, y, Lamina::Norm::two) > 1e-12 * length) throw std::runtime_error(name + " is not Hermitian");
}

struct HermitianInput {
  std::string file;
  std::string generated = {};
  int shrink = 1;

  // Returns the option --generate.
  CLI::Option* add_options(CLI::App& app, const std::string& description) {
    CLI::App* source = app.add_option_group("Matrix", description)->require_option(1);
    source->add_option("FILE", file, "A matrix file, which is split among the ranks by its entries");
    CLI::Option* generate = source->add_option("--generate", generated, "A matrix of which each rank builds its rows")
                                ->check(CLI::IsMember(Support::stencil_names()));
    Support::add_shrink_option(app, shrink)->needs(generate);
    return generate;
  }

  const std::string& name() const { return generated.empty() ? file : generated; }

  template <class Scalar>
  Lamina::DistributedMatrix<Scalar> load(const Lamina::Communicator& ranks, const Lamina::Options& options = {},
                                         const std::optional<std::int64_t>& own_rows = {}) const {
    const Kokkos::DefaultExecutionSpace exec;
    if constexpr (std::is_same_v<Scalar, double>) {
      if (!generated.empty())
        return {exec, ranks, Support::generate(generated, shrink, {ranks.rank(), ranks.size()}), options};
    }
    Lamina::DistributedMatrix<Scalar> A(exec, ranks, Lamina::read_rows<Scalar>(ranks, file, own_rows), options);
    require_hermitian(A, file);
    return A;
  }
};
