// The precision matrices of a SpaceTimeModel and their derivatives, built on the device.
#pragma once

#include <optional>

#include "SpaceTimeModel.hpp"

enum Parameter { noise_precision, field_scale, space_scale, time_scale };
using Parameters = std::array<double, 4>;

inline constexpr Parameters default_parameters{0.25, 0.5, 1.5, 2};
inline constexpr std::array<const char*, 4> parameter_names{"noise_precision", "field_scale", "space_scale",
                                                            "time_scale"};

// The first call builds each sum and product. Later calls only refill them, and so overwrite the earlier result.
class SpaceTimePrecisions {
 public:
  using Csr = SpaceTimeModel::Csr;
  static constexpr double fixed_precision = 1e-3;

  explicit SpaceTimePrecisions(const SpaceTimeModel& model)
      : model_(model),
        normal_matrix_(Lamina::spgemm(exec_, Lamina::transpose(exec_, model.A), model.A)),
        of_fixed_effects_(Lamina::diagonal_matrix(exec_, Kokkos::View<double*>("zeros", model.shape().arrow_size))) {}

  // A^T A
  const Csr& normal_matrix() const { return normal_matrix_; }

  // The prior precision, or its derivative by the logarithm of a parameter. Without the fixed effects, it is the sum
  // over t of field_scale^2 time_scale^t kron(time[t], (space_scale^2 + stiffness)^(3 - t)).
  Csr prior(const Parameters& at, std::optional<Parameter> derivative = {}) {
    steps_taken_ = 0;
    constexpr int binomials[4][4] = {{1}, {1, 1}, {1, 2, 1}, {1, 3, 3, 1}};
    Csr field;
    for (int t = 0; t < 3; ++t) {
      const auto weight = [&](int power) {
        const std::array<int, 4> exponents{0, 2, 2 * (3 - t - power), t};
        double product = binomials[3 - t][power];
        for (std::size_t i = 0; i < at.size(); ++i) product *= std::pow(at[i], exponents[i]);
        return derivative ? exponents[*derivative] * product : product;
      };
      Csr in_space = sum(weight(0), model_.space[0], weight(1), model_.space[1]);
      for (int power = 2; power <= 3 - t; ++power) in_space = sum(1, in_space, weight(power), model_.space[power]);
      const Csr term = step([&](auto... old) { return Lamina::kron(exec_, model_.time[t], in_space, old...); });
      field = t == 0 ? term : sum(1, field, 1, term);
    }
    Kokkos::deep_copy(exec_, of_fixed_effects_.values(), derivative ? 0 : fixed_precision);
    return step([&](auto... old) { return Lamina::block_diagonal(exec_, field, of_fixed_effects_, old...); });
  }

  Csr posterior(const Parameters& at) { return sum(1, prior(at), at[noise_precision], normal_matrix_); }

 private:
  // The operations come in the same order each time, so the count of them tells which result is whose.
  template <class Operation>
  Csr step(const Operation& operation) {
    if (steps_taken_ == results_.size()) {
      results_.push_back(operation());
    } else {
      operation(results_[steps_taken_]);
    }
    return results_[steps_taken_++];
  }

  Csr sum(double alpha, const Csr& A, double beta, const Csr& B) {
    return step([&](auto... old) { return Lamina::spadd(exec_, alpha, A, beta, B, old...); });
  }

  Kokkos::DefaultExecutionSpace exec_;
  SpaceTimeModel model_;
  Csr normal_matrix_;
  Csr of_fixed_effects_;
  std::vector<Csr> results_;
  std::size_t steps_taken_ = 0;
};
