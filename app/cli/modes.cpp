// `wavetile modes`: solves the modes of a config's guides with no run, and prints them.
#include <memory>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "app/process/terminal_observer.h"
#include "app/terminal/log.h"
#include "io/export/mode_listing.h"
#include "io/job/run_job.h"
#include "io/job/sweep_job.h"

namespace wavetile {
namespace {

ExitCode solve_and_list_modes(RunRequest request) {
  request.config.settings.emplace_back("run.modes_only=true");
  request.device.kind = DeviceRequest::Kind::kCpu;
  request.checkpoints.restart = true;  // nothing that it stores is worth resuming
  // The default name leaves a run's result in place.
  if (request.output.empty()) request.output = output_of(request).replace_extension(".modes.h5");
  TerminalObserver observer;
  const Config config = load_to_continue(request);
  const RunStatus status = config.sweep() != nullptr ? run_sweep(*config.sweep(), request, std::nullopt, observer)
                                                     : run_config(config, request, observer, {});
  if (status == RunStatus::kComplete) {
    SavedResult result(request.output);
    print_output(mode_listing(result));
  }
  return exit_code_of(status);
}

}  // namespace

Action declare_modes(CLI::App& command) {
  const auto request = std::make_shared<RunRequest>();
  add_config_options(command, request->config);
  add_output_option(command, request->output, ".modes.h5");
  add_threads_option(command, request->device);
  return [request] { return solve_and_list_modes(*request); };
}

}  // namespace wavetile
