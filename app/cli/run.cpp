// `wavetile run`: runs a config or its sweep, alone or as one of several MPI ranks.
#include <memory>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "app/process/ranks.h"
#include "app/process/terminal_observer.h"
#include "io/job/run_job.h"
#include "io/job/sweep_job.h"

namespace wavetile {
namespace {

RunStatus run_once_or_sweep(const RunRequest& request, const std::optional<Shard>& shard, const MpiWorld& world) {
  TerminalObserver observer;
  // Ranks that are given their shards may have different outputs.
  const Config config = load_to_continue(request, shard ? Communicator() : world.comm);
  if (const Sweep* sweep = config.sweep()) {
    if (world.comm.is_loopback()) throw ConfigError("--mpi-loopback: it takes one run; add --set sweep=null");
    return world.comm.size() > 1 ? run_sweep_on_ranks(*sweep, request, shard, observer, world)
                                 : run_sweep(*sweep, request, shard, observer);
  }
  if (shard) throw ConfigError("--shard: the config has no sweep; mpirun splits one grid");
  return run_config(config, request, observer, world);
}

}  // namespace

Action declare_run(CLI::App& command) {
  const auto request = std::make_shared<RunRequest>();
  const auto shard = std::make_shared<std::optional<Shard>>();
  add_run_options(command, *request);
  add_checkpoint_options(command, request->checkpoints);
  add_shard_option(command, *shard);
  const CLI::Option* loopback =
      command.add_flag("--mpi-loopback")
          ->description("On one rank, send the halo across a periodic y edge through MPI, to test and time that");
  return [request, shard, loopback] {
    return on_each_rank(loopback->count() > 0, [&](const MpiWorld& world) {
      return exit_code_of(run_once_or_sweep(*request, *shard, world));
    });
  };
}

}  // namespace wavetile
