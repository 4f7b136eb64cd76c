// Claims the output, chooses the device, and writes the result of one run.
#include "io/job/run_job.h"

#include <spdlog/spdlog.h>

#include "io/job/amounts.h"
#include "io/job/costs.h"
#include "io/job/provenance.h"
#include "io/result/scene_file.h"
#include "solver/model/interruption.h"
#include "solver/model/set_up_threads.h"
#include "solver/run/problem.h"
#include "solver/study/cuda_start.h"

namespace wavetile {
namespace {

void report_outcome(const RunSummary& summary, const Grid& grid, const WrittenFiles& files) {
  spdlog::info("{} {} steps in {}, {}; set-up took {}",
               summary.interrupted() ? "interrupted after" : "ended by " + summary.end_reason + " after", summary.steps,
               duration_in_words(summary.stepping_seconds),
               rate_in_words(grid, summary.steps, summary.stepping_seconds), duration_in_words(summary.setup_seconds));
  spdlog::info("{}result: {}", summary.interrupted() ? "partial " : "", files.result.string());
  for (const std::filesystem::path& file : files.xdmf) spdlog::info("for ParaView: {}", file.string());
}

RunStatus run_and_record(Run run, const Device& device, const Solve& solve, const OutputClaim& output,
                         const CheckpointPolicy& checkpoints, JobObserver& observer) {
  const RunDescription description = run.description();
  const Model& model = description.model;
  ResumableResult result(output, opening_attributes(description, device), identity_of_run(model), model.format,
                         checkpoints);
  ResultFile& file = result.file();
  Index steps = 0;
  const auto keep_going = [&, show = observer.follow(description)](const Progress& progress) {
    steps = progress.step;
    show(progress);
    return !observer.wants_stop();
  };
  const auto discard_unless_resumed = [&] {
    if (!result.resumes()) file.discard();  // nothing has run
  };
  try {
    const RunSummary summary = solve(std::move(run), file.sink(), {keep_going, &result});
    const RunStatus status = summary.interrupted() ? RunStatus::kInterrupted : RunStatus::kComplete;
    if (!summary.interrupted()) keep_scene(file.flush(), model);
    report_outcome(summary, description.grid, file.finish(status, closing_attributes(summary)));
    if (summary.interrupted()) {
      spdlog::info("the same command resumes from {}", output.checkpoint().string());
    } else {
      result.remove_checkpoint();
    }
    return status;
  } catch (const InputError&) {
    discard_unless_resumed();
    throw;
  } catch (const Interrupted&) {
    discard_unless_resumed();
    throw;
  } catch (const std::exception& failure) {
    record_failure(file, steps, failure);
    throw;
  }
}

// Is thrown to leave a run on the CPU that is to begin again on a GPU.
struct MovesToGpu : Interrupted {};

// Returns nothing, and leaves no file, if the run turns out not to be short.
std::optional<RunStatus> try_on_cpu(Run run, const DeviceRequest& cpu, const RunRequest& request,
                                    const OutputClaim& output, JobObserver& observer) {
  const std::unique_ptr<Device> device = choose_device(cpu, memory_need(run.description()));
  CpuTrial trial;
  const auto solve = [&](Run own, ResultSink& sink, const RunControl& control) {
    const auto keep_going = [&](const Progress& progress) {
      if (!control.keep_going(progress)) return false;
      if (trial.has_failed(static_cast<double>(progress.step) / static_cast<double>(progress.expected_steps))) {
        throw MovesToGpu();
      }
      return true;
    };
    return simulate(std::move(own), *device, sink, request.schedule, {keep_going, control.checkpoints});
  };
  try {
    return run_to_file(std::move(run), *device, solve, output, request.checkpoints, observer);
  } catch (const MovesToGpu&) {
    std::filesystem::remove(output.checkpoint());
    spdlog::info("the run is longer than forecast, and begins again on a GPU");
    return std::nullopt;
  }
}

// Everything that can be refused without a device comes first, while CUDA starts.
RunStatus run_as_root(Run run, const Config& config, const RunRequest& request, CudaStart& cuda, JobObserver& observer,
                      const MpiWorld& world) {
  const OutputClaim output(output_of(request), input_files(request.config, run.description().model));
  require_disk(run.description(), output);
  for (const std::string& line : describe_forecast(run.description())) spdlog::info(line);
  for (const std::string& warning : run.description().forecast.warnings) spdlog::warn(warning);
  observer.work_begins();

  const bool resumes = !request.checkpoints.restart && std::filesystem::exists(output.checkpoint());
  const auto cpu = world.comm.size() > 1 || resumes
                       ? std::nullopt
                       : request_for_short_job(request.device, cpu_work_of(run.description()));
  cuda.decide(!cpu);
  if (cpu) {
    if (const auto status = try_on_cpu(std::move(run), *cpu, request, output, observer)) return *status;
    run = run_of(config, world.comm);
  }
  if (cuda.is_under_way())
    run.sample_ahead(Device::cpu(request.device.threads)->threads(), [&] { return cuda.is_under_way(); });

  const std::unique_ptr<Device> device =
      choose_device(request_of_rank(request.device, world), memory_need(run.description()));
  world.comm.barrier();  // no file is touched until every rank is ready
  const auto solve = [&](Run own, ResultSink& sink, const RunControl& control) {
    return simulate(std::move(own), *device, sink, request.schedule, control);
  };
  return run_to_file(std::move(run), *device, solve, output, request.checkpoints, observer);
}

void run_as_other_rank(Run run, const RunRequest& request, JobObserver& observer, const MpiWorld& world) {
  observer.work_begins();
  const bool is_member = run.description().comm.is_member();
  const DeviceRequest own = request_of_rank(request.device, world, is_member);
  const std::unique_ptr<Device> device = is_member ? choose_device(own, memory_need(run.description())) : nullptr;
  world.comm.barrier();
  DiscardingSink nowhere;
  const auto keep_going = [&](const Progress& /*progress*/) { return !observer.wants_stop(); };
  if (device) simulate(std::move(run), *device, nowhere, request.schedule, {keep_going});
}

}  // namespace

RunStatus run_to_file(Run run, const Device& device, const Solve& solve, const OutputClaim& output,
                      const CheckpointPolicy& checkpoints, JobObserver& observer) {
  try {
    return run_and_record(std::move(run), device, solve, output, checkpoints, observer);
  } catch (const hdf5::Error& error) {
    throw RunError(fmt::format("cannot write {}: {}", output.partial().string(), error.what()));
  }
}

RunStatus run_config(const Config& config, const RunRequest& request, JobObserver& observer, const MpiWorld& world) {
  const InterruptionScope scope([&] { return observer.abandons_set_up(); });
  const SetUpThreads threads(request.device.threads);
  CudaStart cuda(request_at(request.device, world.placement));
  return locating_errors(config, [&] {
    Run run = run_of(config, world.comm);
    if (world.comm.size() > 1) {
      require_one_job(world.comm, version() + output_of(request).string() + identity_of_run(run.description().model));
    }
    if (world.comm.is_loopback() && !run.description().grid.y.is_periodic()) {
      throw InputError("boundaries.y", "--mpi-loopback needs a grid that is periodic along y");
    }
    if (world.comm.is_root()) return run_as_root(std::move(run), config, request, cuda, observer, world);
    cuda.decide(false);
    run_as_other_rank(std::move(run), request, observer, world);
    return RunStatus::kComplete;
  });
}

}  // namespace wavetile
