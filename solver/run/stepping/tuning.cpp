#include "solver/run/stepping/tuning.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <limits>

#include "kernels/cpu/ring_row.h"
#include "kernels/tiling/gpu_classes.h"

namespace wavetile {
namespace {

constexpr int kNoBudget = 1 << 20;

CutRule limited_by(CutRule rule, const Schedule& schedule, bool is_gpu) {
  if (schedule.tile_width) {
    const int widest = is_gpu ? rule.width : cpu::kMostTileWidth;
    rule.width = static_cast<int>(round_up(std::clamp(*schedule.tile_width, 1, widest), kQuad));
  }
  for (TileKind& kind : rule.kinds) {
    const int tallest = is_gpu ? kind.height : std::numeric_limits<int>::max();
    if (schedule.tile_height) kind.height = std::clamp(*schedule.tile_height, 1, tallest);
  }
  return rule;
}

// The planes of a CPU's ring that an average cell uses.
double planes_of(const Layout& layout) {
  double planes = kDensePlanes + 1;
  for (const HostLayer& layer : layout.layers) {
    const double share = (layer.page_count - 1.0) / static_cast<double>(layer.pages.size());
    planes += share * (layer.shape.coefficient_planes + layer.shape.state_planes);
  }
  return planes;
}

// Deep passes spare the memory; but each side of a tile that is not a wall costs a halo as deep.
int cpu_depth(const Plan& plan) {
  const Grid& grid = plan.patch().grid();
  const Rect tiled = plan.patch().tiled();
  const int threads = plan.device().threads();
  Index side = threads > 1 ? cpu_cut_rule(cpu::kMostDepth, tiled, threads, planes_of(plan.layout())).kinds[0].height
                           : tiled.area();
  if (grid.x.is_periodic()) side = std::min(side, std::max<Index>(tiled.width(), 64));
  if (grid.y.is_periodic() || plan.patch().cells() != grid.all_cells()) side = std::min(side, tiled.height());
  return side >= 192 ? 32 : side >= 64 ? 16 : side >= 16 ? 8 : 4;
}

double seconds_a_step(const Plan& plan, Tiling& tiling, Index steps_between_stops, Pass pass) {
  Device& device = plan.device();
  const auto run_to_stop = [&] {
    for (Index left = steps_between_stops; left > 0; left -= pass.steps * pass.repeats) {
      fit_pass(pass, left, plan, tiling);
      tiling.run(pass);
    }
  };
  const Index stops = tiling.tile_count() > kFewWaves * tiles_at_once(device) ? 1 : 4;
  fit_pass(pass, 2 * tiling.depth(), plan, tiling);
  tiling.run(pass);  // loads the kernel
  device.synchronize();
  const auto start = std::chrono::steady_clock::now();
  for (Index n = 0; n < stops; ++n) run_to_stop();
  device.synchronize();
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return seconds / static_cast<double>(stops * steps_between_stops);
}

}  // namespace

void fit_pass(Pass& pass, Index steps, const Plan& plan, const Tiling& tiling) {
  pass.steps = static_cast<int>(ceil_div(steps, ceil_div(steps, tiling.depth())));
  // A halo is filled between launches.
  const Patch& patch = plan.patch();
  const bool has_halo =
      patch.grid().x.is_periodic() || patch.grid().y.is_periodic() || patch.cells() != patch.grid().all_cells();
  pass.repeats = !has_halo && tiling.can_repeat() ? static_cast<int>(steps / pass.steps) : 1;
}

std::unique_ptr<Tiling> choose_tiling(const Plan& plan, const Schedule& schedule, const Workload& workload,
                                      Pass idle_pass) {
  Device& device = plan.device();
  const FeatureMap& map = plan.layout().features;
  const RectIndex features(device, map.rects(), map.of_rects());
  const auto make = [&](CutRule rule) {
    rule.live = plan.tables().live;
    return std::make_unique<Tiling>(
        plan, features, workload.areas, limited_by(rule, schedule, device.is_gpu()),
        PassOptions{schedule.instruction_set.value_or(best_instruction_set()), schedule.shares_device});
  };
  if (!device.is_gpu()) {
    const int depth = std::clamp(schedule.depth.value_or(cpu_depth(plan)), 1, cpu::kMostDepth);
    return make(cpu_cut_rule(depth, workload.areas[0], device.threads(), planes_of(plan.layout())));
  }

  constexpr Index kFewestStepsWorthTuning = 2000;
  // Timings mean nothing on a shared card.
  if (schedule.depth || schedule.shares_device || workload.steps < kFewestStepsWorthTuning) {
    return make(gpu_cut_rule(std::clamp(schedule.depth.value_or(8), 1, kMostGpuDepth), kNoBudget));
  }
  const Index sample = std::min<Index>(workload.steps_between_stops, 96);
  std::unique_ptr<Tiling> best;
  double best_seconds = std::numeric_limits<double>::infinity();
  for (int depth = kQuad; depth <= kMostGpuDepth; depth += kQuad) {
    for (const int budget : {kNoBudget, 180, 120}) {
      std::unique_ptr<Tiling> tiling = make(gpu_cut_rule(depth, budget));
      const Index tiles = tiling->tile_count();
      const double seconds = seconds_a_step(plan, *tiling, sample, idle_pass);
      spdlog::debug("depth {}, {} tiles: {:.3f} µs a step", depth, tiles, seconds * 1e6);
      if (seconds < best_seconds) {
        best_seconds = seconds;
        best = std::move(tiling);
      }
      if (tiles > tiles_at_once(device)) break;  // lower tiles would only add halos
    }
  }
  return best;
}

}  // namespace wavetile
