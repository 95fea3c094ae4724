// Times Lamina's sparse product against other libraries (its peers). docs/performance.md gives the rules.
#include "CommandLine.hpp"
#include "Generators.hpp"
#include "MatrixFiles.hpp"
#include "Measure.hpp"
#include "SpmvReport.hpp"

namespace {

using Lamina::Format;
using Lamina::SellKernel;
using Lamina::Symmetry;

using Bench::formats;
const std::map<std::string, SellKernel> kernels{{"auto", SellKernel::automatic},
                                                {"portable", SellKernel::automatic},
                                                {"thread_per_row", SellKernel::thread_per_row},
                                                {"threads_per_row", SellKernel::threads_per_row},
                                                {"warp_per_slice", SellKernel::warp_per_slice},
                                                {"block_per_slice", SellKernel::block_per_slice},
                                                {"chunks", SellKernel::chunks}};
const std::map<std::string, Symmetry> symmetries{
    {"general", Symmetry::general}, {"symmetric", Symmetry::symmetric}, {"hermitian", Symmetry::hermitian}};

struct Arguments {
  std::vector<std::string> files;
  std::vector<std::string> generated;
  bool suite = false;
  bool json = false;
  std::string format = "auto";
  std::string kernel = "auto";
  std::string symmetry = "general";
  std::string layout = "left";
  double tile_to = 0;
  Bench::Settings settings;
};

void declare_inputs(CLI::App& app, Arguments& a) {
  app.add_option("FILE", a.files, "Matrix Market, Harwell-Boeing, Rutherford-Boeing or PETSc files, plain or gzipped");
  app.add_option("--generate", a.generated, "A matrix of the suite; may be repeated")
      ->check(CLI::IsMember(Support::suite_names()))
      ->allow_extra_args(false);
  app.add_flag("--suite", a.suite, "All generated matrices");
  Support::add_shrink_option(app, a.settings.shrink);
  app.add_option("--tile-to", a.tile_to, "Repeat each matrix along the diagonal to this many entries, as in 30e6")
      ->check(Support::count_from(1));
  app.add_option("--scalar", a.settings.scalar, "double by default, and complex for a complex file")
      ->check(CLI::IsMember({"double", "float", "complex"}));
  auto* vectors =
      app.add_option("--vectors", a.settings.vectors, "Multiply this many vectors at once")->check(CLI::Range(1, 1024));
  app.add_flag("--transposed", a.settings.transposed, "Multiply one vector by the transpose, without making it")
      ->excludes(vectors);
  app.add_option("--layout", a.layout, "Of several vectors: column-major or row-major")
      ->check(CLI::IsMember({"left", "right"}));
  app.add_flag("--json", a.json, "Print a JSON object a line, in place of the table");
}

void declare_options(CLI::App& app, Arguments& a) {
  Lamina::Options& options = a.settings.options;
  app.add_option("--format", a.format, "How Lamina stores the matrix")->check(CLI::IsMember(formats));
  app.add_option("--kernel", a.kernel, "The portable kernel, or a CUDA kernel for SELL, which implies --format sell")
      ->check(CLI::IsMember(kernels));
  app.add_flag("--measure", options.measure, "Choose by timing the candidates that --format allows");
  app.add_flag("--compare-formats", a.settings.compare_formats,
               "Also time every forced format, and --measure, with all other options at their defaults");
  app.add_option("--symmetry", a.symmetry, "A claim, which is checked, that lets dia keep half of the values")
      ->check(CLI::IsMember(symmetries));
  app.add_flag("--float-storage", options.float_storage, "Round the matrix's values to float");
  app.add_flag("--compress-values", options.compress_values, "Keep values or rows that repeat in a table");
  app.add_option("--max-fill", options.max_fill, "The most padding that --format dia accepts")->capture_default_str();
  auto* sell = app.add_option_group("SELL", "Tuning values; any of them implies --format sell");
  sell->add_option("--slice-height", options.sell.slice_height, "1, 2, 4, ..., 64");
  sell->add_option("--sorting-window", options.sell.sorting_window, "Rows sorted together; 1 sorts nothing");
  sell->add_option("--threads-per-row", options.sell.threads_per_row, "For threads_per_row: 2, 4, ..., 32");
  sell->add_option("--warps-per-slice", options.sell.warps_per_slice, "For block_per_slice: 2, 4, ..., 32");
  sell->add_option("--chunk-size", options.sell.chunk_size, "For chunks: a multiple of 64");
  sell->add_option("--chunks-per-block", options.sell.chunks_per_block, "For chunks: 1 to 32");
  app.callback([&a, &options, sell] {
    if (a.files.empty() && a.generated.empty() && !a.suite)
      throw CLI::RequiredError("FILE, --generate NAME or --suite");
    if (a.settings.shrink > 1 && a.generated.empty() && !a.suite)
      throw CLI::RequiresError("--shrink", "--generate or --suite");
    options.format = formats.at(a.format);
    options.portable = a.kernel == "portable";
    options.symmetry = symmetries.at(a.symmetry);
    options.sell.kernel = kernels.at(a.kernel);
    if (options.sell.kernel != SellKernel::automatic || sell->count_all() > 0) {
      if (a.format != "auto" && a.format != "sell")
        throw CLI::ValidationError("--format", a.format + " takes no SELL kernel or tuning value");
      options.format = Format::sell;
    }
    a.settings.row_major = a.layout == "right";
    a.settings.tile_to = static_cast<std::int64_t>(a.tile_to);
  });
}

std::vector<Bench::Input> inputs_of(const Arguments& a) {
  std::vector<Bench::Input> inputs;
  for (const auto& file : a.files) inputs.push_back({file, false, Support::is_complex_file(file)});
  for (const auto& name : a.generated) inputs.push_back({name, true});
  if (a.suite) {
    for (const auto& name : Support::suite_names()) inputs.push_back({name, true});
  }
  return inputs;
}

// An input that fails does not stop the others.
int run_all(const Arguments& a) {
  const std::vector<Bench::Input> inputs = inputs_of(a);
  std::vector<Bench::Result> results;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].generated || a.tile_to > 0 || inputs.size() > 1)
      std::cerr << '[' << i + 1 << '/' << inputs.size() << "] " << inputs[i].name << '\n';
    try {
      results.push_back(Bench::run_benchmark(inputs[i], a.settings));
    } catch (const std::exception& error) {
      std::cerr << "lamina_spmv: " << inputs[i].name << ": " << error.what() << '\n';
      continue;
    }
    for (const auto& peer : results.back().wrong_peers)
      std::cerr << "lamina_spmv: " << peer << " differs from the reference, and is not timed\n";
    if (a.json) Support::print_json(Bench::to_json(results.back(), a.settings));
  }
  if (!a.json && !results.empty()) {
    Bench::print_heading(results.front());
    for (const auto& result : results) Bench::print_row(result);
    if (inputs.size() == 1) Bench::print_details(results.front());
    Bench::print_mean(results);
  }
  return results.size() == inputs.size() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  Bench::restart_with_huge_pages(argv);
  CLI::App app("Times y = A x in Lamina and in its peers, after checking each against a reference.", "lamina_spmv");
  Arguments arguments;
  declare_inputs(app, arguments);
  declare_options(app, arguments);
  return Support::run_program(app, argc, argv, [&] { return run_all(arguments); });
}
