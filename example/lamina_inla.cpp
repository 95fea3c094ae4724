// INLA (integrated nested Laplace approximation) for a space-time model. It finds the most probable parameters, or
// takes given ones, and computes the log-determinants of the precision matrices and the posterior mean and variances.
#include <numeric>

#include "CommandLine.hpp"
#include "ParameterPosterior.hpp"

using Json = nlohmann::ordered_json;
using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::View<double*>;

struct Arguments {
  std::string folder;
  int nodes = 400, steps = 20, fixed_effects = 3, every = 4;
  Parameters parameters = default_parameters, truth = {};
  std::uint64_t seed = 1;
  bool fit = false, check_gradient = false, sum_to_zero = false, json = false;
};

// Replaces the data by a draw from the model with these parameters, and with fixed effects of 1, 2, ...
void simulate(const SpaceTimeModel& model, const Parameters& truth, std::uint64_t seed) {
  const Exec exec;
  const Lamina::BtaMatrix<double> Q(exec, SpaceTimePrecisions(model).prior(truth), model.shape());
  const Vector x("x", Q.rows());
  Lamina::set_normal(exec, x, 2 * seed);
  Lamina::solve_factor_adjoint(exec, Lamina::cholesky_in_place(exec, Q), x, x);
  std::vector<double> effects(model.shape().arrow_size);
  std::iota(effects.begin(), effects.end(), 1);
  Lamina::copy(exec, on_device(effects), Kokkos::subview(x, std::pair(x.size() - effects.size(), x.size())));
  Lamina::set_normal(exec, model.y, 2 * seed + 1);
  Lamina::spmv(exec, 1, model.A, x, 1 / std::sqrt(truth[noise_precision]), model.y);
}

Point logarithms_of(const Parameters& parameters) { return std::log(Point(parameters.data(), parameters.size())); }

void check_gradient(const SpaceTimeModel& model, const Parameters& at, Json& result) {
  ParameterPosterior density(model);
  const Point centre = logarithms_of(at), gradient = density(centre).gradient;
  for (std::size_t i = 0; i < at.size(); ++i) {
    Point step(at.size());
    step[i] = 1e-4;
    result[std::string("gradient_") + parameter_names[i]] = gradient[i];
    result[std::string("difference_") + parameter_names[i]] =
        (density(centre + step).value - density(centre - step).value) / (2 * step[i]);
  }
}

Parameters fit(const SpaceTimeModel& model, const Parameters& start, Json& result) {
  ParameterPosterior density(model);
  const Minimum mode = minimise([&](const Point& at) { return density(at); }, logarithms_of(start), 1e-3, 300);
  if (!std::isfinite(mode.there.value))
    throw std::runtime_error(
        "at the first parameters, a precision matrix is not positive definite or the data are not finite");
  if (!mode.converged) throw std::runtime_error("the fit has not converged; try other --parameters to start from");
  const Parameters found = from_logarithms(mode.point);
  for (std::size_t i = 0; i < found.size(); ++i) result[parameter_names[i]] = found[i];
  result["log_density"] = -mode.there.value;
  result["evaluations"] = mode.evaluations;
  return found;
}

void subtract_squares(const Vector& variances, double factor, const Vector& v) {
  Kokkos::parallel_for(
      "subtract squares", v.size(), KOKKOS_LAMBDA(std::size_t i) { variances(i) -= factor * v(i) * v(i); });
}

void infer(const SpaceTimeModel& model, const Parameters& at, const Arguments& arguments, Json& result) {
  const Exec exec;
  const Lamina::BtaShape shape = model.shape();
  SpaceTimePrecisions precisions(model);
  result["logdet_prior"] = Lamina::log_determinant(exec, precisions.prior(at), shape);

  const Lamina::BtaMatrix<double> Q(exec, precisions.posterior(at), shape);
  const auto L = Lamina::cholesky_in_place(exec, Q);
  result["logdet_posterior"] = Lamina::log_determinant(exec, L);

  const std::int64_t field = Q.rows() - shape.arrow_size;
  const Vector mean("mean", Q.rows()), variances("variances", Q.rows()), of_predictors("of A x", model.A.rows());
  const Vector c("constraint", Q.rows()), w("Q^-1 c", Q.rows()), Aw("A w", model.A.rows());
  Lamina::spmv(exec, at[noise_precision], Lamina::transpose(exec, model.A), model.y, 0, mean);
  Lamina::solve(exec, L, mean, mean);
  if (arguments.sum_to_zero) {
    Kokkos::deep_copy(exec, Kokkos::subview(c, std::pair<std::int64_t, std::int64_t>(0, field)), 1);
    Lamina::solve(exec, L, c, w);
  }
  const auto S = Lamina::selected_inverse_in_place(exec, L);
  Lamina::diagonal(exec, S, variances);
  const bool with_predictors = arguments.fit || arguments.sum_to_zero;
  if (with_predictors) Lamina::predictor_variances(exec, S, model.A, of_predictors);

  // Kriging: given c^T x = 0, the mean loses its part along w, and the covariance loses w w^T / c^T w.
  if (arguments.sum_to_zero) {
    const double variance_of_sum = inner_product(c, w);
    Lamina::axpby(exec, -inner_product(c, mean) / variance_of_sum, w, 1, mean);
    Lamina::spmv(exec, 1, model.A, w, 0, Aw);
    subtract_squares(variances, 1 / variance_of_sum, w);
    subtract_squares(of_predictors, 1 / variance_of_sum, Aw);
    result["sum_field"] = inner_product(c, mean);
  }

  result["norm2_mean"] = Lamina::norm(exec, mean, Lamina::Norm::two);
  result["sum_variance"] = Lamina::norm(exec, variances, Lamina::Norm::one);
  if (with_predictors) result["sum_predictor_variance"] = Lamina::norm(exec, of_predictors, Lamina::Norm::one);
  for (const auto& [name, moment] : {std::pair("_mean", mean), std::pair("_variance", variances)}) {
    const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), moment);
    for (int effect = 0; effect < shape.arrow_size; ++effect)
      result["fixed_effect_" + std::to_string(effect + 1) + name] = on_host(field + effect);
  }
}

int main(int argc, char** argv) {
  CLI::App app("Bayesian inference for a Gaussian field in space and time.", "lamina_inla");
  Arguments arguments;
  auto* from_files =
      app.add_option("FOLDER", arguments.folder,
                     "With c0, g1, g2, g3, M0, M1, M2, A and y as .mtx files; without it, a model is generated")
          ->check(CLI::ExistingDirectory);
  const auto add_size = [&](const char* name, int& size, const char* meaning, int least, int most) {
    app.add_option(name, size, meaning)->check(CLI::Range(least, most))->excludes(from_files)->capture_default_str();
  };
  add_size("--nodes", arguments.nodes, "Of the generated lattice", 1, 1000000);
  add_size("--steps", arguments.steps, "Its time steps", 1, 1000000);
  add_size("--fixed-effects", arguments.fixed_effects, "Their true values are 1, 2, ...", 0, 1000);
  add_size("--every", arguments.every, "One in this many values of the field is observed", 1, 1000000);
  const auto add_parameters = [&](const char* name, Parameters& parameters, const char* meaning) {
    const auto take = [&parameters](const std::vector<double>& given) {
      std::copy(given.begin(), given.end(), parameters.begin());
    };
    return app.add_option_function<std::vector<double>>(name, take, meaning)
        ->expected(4)
        ->allow_extra_args(false)
        ->delimiter(',')
        ->check(Support::positive_number());
  };
  add_parameters("--parameters", arguments.parameters,
                 "The noise precision, and the scales of the field, space and time")
      ->default_str("0.25,0.5,1.5,2");
  auto* simulated = add_parameters("--simulate", arguments.truth, "Draw the data from the model with these parameters");
  app.add_option("--seed", arguments.seed, "Of that draw")->needs(simulated)->capture_default_str();
  app.add_flag("--fit", arguments.fit, "Find the most probable parameters, starting from --parameters");
  app.add_flag("--check-gradient", arguments.check_gradient,
               "Print the gradient at --parameters beside finite differences");
  app.add_flag("--sum-to-zero", arguments.sum_to_zero, "Condition the mean and variances on a field whose sum is zero");
  app.add_flag("--json", arguments.json, "Print a JSON object");
  return Support::run_program(app, argc, argv, [&] {
    const auto model = arguments.folder.empty() ? SpaceTimeModel::generate(arguments.nodes, arguments.steps,
                                                                           arguments.fixed_effects, arguments.every)
                                                : SpaceTimeModel::read(arguments.folder);
    if (*simulated) simulate(model, arguments.truth, arguments.seed);
    Json result;
    if (arguments.check_gradient) check_gradient(model, arguments.parameters, result);
    infer(model, arguments.fit ? fit(model, arguments.parameters, result) : arguments.parameters, arguments, result);
    if (arguments.json) {
      Support::print_json(result);
    } else {
      for (const auto& item : result.items()) std::cout << item.key() << '\t' << item.value() << '\n';
    }
    return 0;
  });
}
