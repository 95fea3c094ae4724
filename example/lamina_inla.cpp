// Computes what INLA (integrated nested Laplace approximation) needs of a space-time model at one value of its
// parameters: the log-determinants of the prior and the posterior precision, and the posterior mean and variances.
#include "CommandLine.hpp"
#include "SpaceTimeModel.hpp"

nlohmann::ordered_json infer(const SpaceTimeModel& model) {
  const Kokkos::DefaultExecutionSpace exec;
  const Lamina::BtaShape shape = model.shape();
  nlohmann::ordered_json result;
  result["logdet_prior"] = Lamina::log_determinant(exec, model.precision(0), shape);

  const Lamina::BtaMatrix<double> Q(exec, model.precision(SpaceTimeModel::noise_precision), shape);
  const auto L = Lamina::cholesky_in_place(exec, Q);
  result["logdet_posterior"] = Lamina::log_determinant(exec, L);

  const Lamina::MultiVector<double> moments(exec, "mean and variance", Q.rows(), 2);
  Lamina::solve(exec, L, model.weighted_data(), moments.column(0));
  Lamina::diagonal(exec, Lamina::selected_inverse_in_place(exec, L), moments.column(1));
  result["norm2_mean"] = Lamina::norm(exec, moments.columns(0, 1), Lamina::Norm::two);
  result["sum_variance"] = Lamina::norm(exec, moments.columns(1, 2), Lamina::Norm::one);

  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), moments.view());
  for (const int column : {0, 1}) {
    for (int effect = 0; effect < shape.arrow_size; ++effect) {
      result["fixed_effect_" + std::to_string(effect + 1) + (column == 0 ? "_mean" : "_variance")] =
          on_host(Q.rows() - shape.arrow_size + effect, column);
    }
  }
  return result;
}

int main(int argc, char** argv) {
  CLI::App app("Bayesian inference for a Gaussian field in space and time.", "lamina_inla");
  std::string folder;
  int nodes = 400, steps = 20, fixed_effects = 3;
  bool json = false;
  auto* from_files =
      app.add_option("FOLDER", folder,
                     "With c0, g1, g2, g3, M0, M1, M2, A and y as .mtx files; without it, a model is generated")
          ->check(CLI::ExistingDirectory);
  app.add_option("--nodes", nodes, "Of the generated lattice")
      ->check(CLI::Range(1, 1000000))
      ->excludes(from_files)
      ->capture_default_str();
  app.add_option("--steps", steps, "Its time steps")
      ->check(CLI::Range(1, 1000000))
      ->excludes(from_files)
      ->capture_default_str();
  app.add_option("--fixed-effects", fixed_effects, "Their true values are 1, 2, ...")
      ->check(CLI::Range(0, 1000))
      ->excludes(from_files)
      ->capture_default_str();
  app.add_flag("--json", json, "Print a JSON object");
  return Support::run_program(app, argc, argv, [&] {
    const auto result =
        infer(folder.empty() ? SpaceTimeModel::generate(nodes, steps, fixed_effects) : SpaceTimeModel::read(folder));
    if (json) {
      Support::print_json(result);
    } else {
      for (const auto& item : result.items()) std::cout << item.key() << '\t' << item.value() << '\n';
    }
    return 0;
  });
}
