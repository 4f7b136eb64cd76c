// `wavetile import`: turns a gprMax model into a config, and validates that.
#include "io/gprmax/import.h"

#include <spdlog/fmt/fmt.h>

#include <iostream>
#include <memory>

#include "app/cli/commands.h"
#include "app/terminal/log.h"
#include "io/config/sweep.h"
#include "io/job/request.h"
#include "io/text/text.h"

namespace wavetile {
namespace {

struct ImportOptions {
  std::string model, config;
  Index traces = 1;
  bool force = false;
};

gprmax::Imported import_from_disk(const ImportOptions& options) {
  gprmax::ImportRequest request{.model = options.model, .config = options.config, .traces = options.traces};
  if (request.config.empty()) request.config = request.model.filename().replace_extension(".yaml");
  try {
    return gprmax::import_model(request.read(request.model), request);
  } catch (const TextError& error) {
    throw ConfigError(error.what());
  }
}

// A config that will not run is kept, since it is the place to put things right.
ExitCode import_and_check(const ImportOptions& options) {
  const gprmax::Imported imported = import_from_disk(options);
  gprmax::save(imported, options.force);
  for (const std::string& note : imported.notes) log_warning(note);
  for (const gprmax::ImportedFile& table : imported.tables) std::cerr << "waveform: " << table.path.string() << '\n';
  std::cerr << "config: " << imported.config.path.string() << '\n';
  const Config config = Config::load(imported.config.path);
  const Job job = job_of(config.sweep() != nullptr ? config.sweep()->point(0) : config);
  for (const std::string& warning : job.description().forecast.warnings) log_warning(warning);
  return ExitCode::kDone;
}

}  // namespace

Action declare_import(CLI::App& command) {
  const auto options = std::make_shared<ImportOptions>();
  command.add_option("MODEL", options->model, "A 2D gprMax input file")->required()->type_name("");
  command.add_option("-o,--output", options->config, "The config to write (default: the model's name with .yaml)")
      ->type_name("CONFIG.yaml");
  const auto set_traces = [options](Index traces) {
    if (traces < 1 || traces > kMostSweepPoints) {
      throw CLI::ValidationError("-n", fmt::format("expected a number from 1 to {}", kMostSweepPoints));
    }
    options->traces = traces;
  };
  command
      .add_option_function<Index>("-n,--traces", set_traces,
                                  "Make a sweep of this many traces, by #src_steps and #rx_steps")
      ->type_name("N");
  command.add_flag("--force", options->force, "Replace the config even if it has been edited");
  return [options] { return import_and_check(*options); };
}

}  // namespace wavetile
