// The posterior density of a SpaceTimeModel's parameters, with its exact gradient. With Gaussian data, the Laplace
// approximation of INLA is exact.
#pragma once

#include "Bfgs.hpp"
#include "SpaceTimePrecisions.hpp"

template <class Left, class Right>
double inner_product(const Left& a, const Right& b) {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double*, Kokkos::HostSpace> result("inner product", 1);
  Lamina::dot(exec, a, b, result);
  exec.fence();
  return result(0);
}

inline Parameters from_logarithms(const Point& logarithms) {
  Parameters parameters{};
  for (std::size_t i = 0; i < parameters.size(); ++i) parameters[i] = std::exp(logarithms[i]);
  return parameters;
}

class ParameterPosterior {
 public:
  // The logarithm of each parameter has a normal prior with this variance, and a mean of zero.
  static constexpr double prior_variance = 9;

  explicit ParameterPosterior(const SpaceTimeModel& model)
      : model_(model),
        precisions_(model),
        prior_(exec_, precisions_.prior(default_parameters), model.shape()),
        posterior_(exec_, precisions_.posterior(default_parameters), model.shape()),
        mean_("mean", model.A.cols()),
        work_("work", model.A.cols()),
        misfit_("misfit", model.A.rows()) {}

  // Minus the log density, up to a constant, as a function of the parameters' logarithms. It takes one factorisation
  // and one selected inverse of each precision matrix, all in the memory of that matrix.
  ValueAndGradient operator()(const Point& logarithms) {
    const Parameters at = from_logarithms(logarithms);
    const double noise = at[noise_precision], observations = model_.A.rows();
    posterior_.update_values(exec_, precisions_.posterior(at));
    const auto prior = precisions_.prior(at);
    prior_.update_values(exec_, prior);
    int prior_failed = 0, posterior_failed = 0;
    const auto prior_factor = Lamina::cholesky_in_place(exec_, prior_, prior_failed);
    const auto posterior_factor = Lamina::cholesky_in_place(exec_, posterior_, posterior_failed);
    if (prior_failed != 0 || posterior_failed != 0) return {HUGE_VAL, Point(logarithms.size())};

    Lamina::spmv(exec_, noise, observations_to_field_, model_.y, 0, mean_);
    Lamina::solve(exec_, posterior_factor, mean_, mean_);
    Lamina::spmv(exec_, -1, model_.A, mean_, 1, model_.y, misfit_);
    const double misfit = noise * inner_product(misfit_, misfit_);
    const double twice_value = Lamina::log_determinant(exec_, posterior_factor) -
                               Lamina::log_determinant(exec_, prior_factor) - observations * std::log(noise) + misfit +
                               energy_of_mean(prior);

    // The mean minimises the last two terms, so its own change adds nothing to the gradient.
    const auto prior_inverse = Lamina::selected_inverse_in_place(exec_, prior_factor);
    const auto posterior_inverse = Lamina::selected_inverse_in_place(exec_, posterior_factor);
    Point twice_gradient(logarithms.size());
    twice_gradient[noise_precision] =
        noise * Lamina::trace_product(exec_, posterior_inverse, precisions_.normal_matrix()) - observations + misfit;
    for (const Parameter parameter : {field_scale, space_scale, time_scale}) {
      const auto derivative = precisions_.prior(at, parameter);
      twice_gradient[parameter] = Lamina::trace_product(exec_, posterior_inverse, derivative) -
                                  Lamina::trace_product(exec_, prior_inverse, derivative) + energy_of_mean(derivative);
    }
    return {(twice_value + (logarithms * logarithms).sum() / prior_variance) / 2,
            twice_gradient / 2.0 + logarithms / prior_variance};
  }

 private:
  double energy_of_mean(const SpaceTimeModel::Csr& Q) const {
    double energy = 0;
    Lamina::spmv_dot(exec_, Q, mean_, work_, energy);
    return energy;
  }

  Kokkos::DefaultExecutionSpace exec_;
  SpaceTimeModel model_;
  SpaceTimeModel::Csr observations_to_field_ = Lamina::transpose(exec_, model_.A);
  SpaceTimePrecisions precisions_;
  Lamina::BtaMatrix<double> prior_, posterior_;
  Kokkos::View<double*> mean_, work_, misfit_;
};
