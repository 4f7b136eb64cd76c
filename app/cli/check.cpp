// `wavetile check`: validates a config, and prints it resolved, with what a run would take.
#include <memory>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "app/terminal/log.h"
#include "io/config/config.h"
#include "io/job/costs.h"
#include "io/job/sweep_check.h"

namespace wavetile {
namespace {

// The forecast follows as comments, so that the output is a config that runs.
void print_with_comments(const std::string& config, const std::vector<std::string>& comments,
                         const std::vector<std::string>& warnings) {
  std::string text = config + "\n";
  for (const std::string& line : comments) text += "# " + line + "\n";
  print_output(text);
  for (const std::string& warning : warnings) log_warning(warning);
}

ExitCode print_check(const RunDescription& run) {
  print_with_comments(to_yaml(run.model), describe_forecast(run), run.forecast.warnings);
  if (const auto lack = lack_of_memory(memory_need(run), *Device::cpu(1))) log_warning("the run " + *lack);
  return ExitCode::kDone;
}

ExitCode check_config(const ConfigRequest& request) {
  const Config config = Config::load(request.file, request.settings);
  if (config.sweep() == nullptr) return print_check(job_of(config).description());
  const CheckedSweep checked = check_sweep(*config.sweep(), request, Shard{}, 0);
  print_with_comments(checked.config, checked.description, checked.warnings);
  return ExitCode::kDone;
}

}  // namespace

Action declare_check(CLI::App& command) {
  const auto request = std::make_shared<ConfigRequest>();
  add_config_options(command, *request);
  return [request] { return check_config(*request); };
}

}  // namespace wavetile
