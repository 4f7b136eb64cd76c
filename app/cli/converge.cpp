// `wavetile converge`: the options of a convergence study.
#include <memory>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "app/process/terminal_observer.h"
#include "io/job/converge_job.h"
#include "io/job/sweep_job.h"

namespace wavetile {

Action declare_converge(CLI::App& command) {
  const auto request = std::make_shared<RunRequest>();
  ConvergenceAim* const aim = &request->aim.emplace();
  add_run_options(command, *request);
  command.add_flag("--restart", request->checkpoints.restart, "Discard stored work, such as a sweep's finished points");
  const auto set_tolerance = [aim](double share) {
    if (!(share > 0 && share < 1)) {
      throw CLI::ValidationError("--tolerance", "expected a share between 0 and 1, such as 1e-3");
    }
    aim->tolerance = share;
  };
  command
      .add_option_function<double>("--tolerance", set_tolerance,
                                   "Refine until every error is at most this share of its result's size")
      ->type_name("SHARE");
  const auto set_cap = [aim](int factor) {
    if (factor < 4 || factor > 64) throw CLI::ValidationError("--max-refinement", "expected a number from 4 to 64");
    aim->max_refinement = factor;
  };
  command
      .add_option_function<int>("--max-refinement", set_cap,
                                "Stop at cells this many times finer (default: " + std::to_string(aim->max_refinement) +
                                    "); the cost is its cube")
      ->type_name("N");
  return [request] {
    TerminalObserver observer;
    const Config config = Config::load(request->config.file, request->config.settings);
    return exit_code_of(config.sweep() != nullptr ? run_sweep(*config.sweep(), *request, std::nullopt, observer)
                                                  : converge_config(config, *request, observer));
  };
}

}  // namespace wavetile
