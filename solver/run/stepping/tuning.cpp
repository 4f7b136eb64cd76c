// The rules for a CPU's tiles, and the timing of a GPU's candidates.
#include "solver/run/stepping/tuning.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <limits>

#include "kernels/tiling/cpu_limits.h"
#include "kernels/tiling/gpu_classes.h"
#include "solver/model/interruption.h"

namespace wavetile {
namespace {

constexpr int kNoBudget = 1 << 20;

CutRule limited_by(CutRule rule, const Schedule& schedule, bool is_gpu) {
  if (schedule.tile_width) {
    const int widest = is_gpu ? rule.width : kMostCpuTileWidth;
    rule.width = static_cast<int>(round_up(std::clamp(*schedule.tile_width, 1, widest), kQuad));
  }
  for (TileClass& kind : rule.classes) {
    const int wanted = std::max(schedule.tile_height.value_or(kind.height), 1);
    kind.height = is_gpu ? std::min(wanted, kind.height) : wanted;
  }
  return rule;
}

// The number of planes in a CPU's ring of rows that an average cell uses.
double planes_of(const Layout& layout) {
  double planes = kDensePlanes + 1;
  for (const HostArray& array : layout.arrays) {
    const double share = (array.page_count - 1.0) / static_cast<double>(array.pages.size());
    planes += share * (array.shape.coefficient_planes + array.shape.state_planes);
  }
  return planes;
}

// A deeper pass makes fewer trips through memory. But each side of a tile that is not a wall needs a halo as deep as
// the pass, so the depth grows with the shortest distance between two such sides.
int cpu_depth(const Plan& plan) {
  const Grid& grid = plan.patch().grid();
  const Rect tiled = plan.patch().tiled();
  const int threads = plan.device().threads();
  Index side = threads > 1 ? cpu_cut_rule(kMostCpuDepth, tiled, threads, planes_of(plan.layout())).classes[0].height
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
  // The record holds no more steps than lie between two stops.
  fit_pass(pass, std::min<Index>(2 * tiling.depth(), steps_between_stops), plan, tiling);
  tiling.run(pass);  // loads the kernel
  device.synchronize();
  const auto start = std::chrono::steady_clock::now();
  for (Index n = 0; n < stops; ++n) run_to_stop();
  device.synchronize();
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return seconds / static_cast<double>(stops * steps_between_stops);
}

class TilingMaker {
 public:
  TilingMaker(const Plan& plan, const Schedule& schedule, std::span<const Rect> areas)
      : plan_(plan),
        schedule_(schedule),
        areas_(areas),
        features_(plan.device(), plan.layout().features.rects(), plan.layout().features.of_rects()) {}

  [[nodiscard]] std::unique_ptr<Tiling> make(CutRule rule) const {
    rule.live = plan_.tables().live;
    return std::make_unique<Tiling>(plan_, features_, areas_, limited_by(rule, schedule_, plan_.device().is_gpu()),
                                    PassOptions{schedule_.instruction_set.value_or(best_instruction_set()),
                                                schedule_.shares_device, schedule_.steps_all_cells});
  }

  // The tiles are resident only if the cut asks for that and it is possible.
  [[nodiscard]] std::unique_ptr<Tiling> make_for_gpu(const GpuCut& cut) const {
    std::unique_ptr<Tiling> tiling = cut.is_resident ? make_resident(cut) : nullptr;
    return tiling ? std::move(tiling) : make(gpu_cut_rule(cut.depth, cut.budget, false));
  }

  // Makes cuts whose tiles have ever fewer rows, until there are enough tiles to fill the card. Still smaller tiles
  // would only add halos.
  [[nodiscard]] std::vector<std::pair<GpuCut, std::unique_ptr<Tiling>>> gpu_candidates(int depth) const {
    std::vector<std::pair<GpuCut, std::unique_ptr<Tiling>>> candidates;
    for (const bool is_resident : {true, false}) {
      Index tiles = 0;
      for (const int budget : {kNoBudget, 180, 144, 120}) {
        const GpuCut cut{depth, budget, is_resident};
        std::unique_ptr<Tiling> tiling = is_resident ? make_resident(cut) : make_for_gpu(cut);
        if (!tiling) break;
        if (std::exchange(tiles, tiling->tile_count()) != tiling->tile_count())
          candidates.emplace_back(cut, std::move(tiling));
        if (tiles > tiles_at_once(plan_.device())) break;
      }
    }
    return candidates;
  }

 private:
  // Null if the tiles cannot all stay in the registers.
  [[nodiscard]] std::unique_ptr<Tiling> make_resident(const GpuCut& cut) const {
    constexpr Index kMostResidentCells = kGpuTileWidth * kGpuWarps * kGpuClasses.back().resident_rows;
    const bool is_small = plan_.patch().tiled().area() <= kMostResidentCells * tiles_at_once(plan_.device());
    if (schedule_.shares_device || !is_small) return nullptr;
    std::unique_ptr<Tiling> tiling = make(gpu_cut_rule(cut.depth, cut.budget, true));
    return tiling->is_resident() ? std::move(tiling) : nullptr;
  }

  const Plan& plan_;
  const Schedule& schedule_;
  std::span<const Rect> areas_;
  RectIndex features_;
};

}  // namespace

void fit_pass(Pass& pass, Index steps, const Plan& plan, const Tiling& tiling) {
  // A periodic or MPI halo is filled between launches, so a grid that has one cannot repeat a pass within a launch.
  const Patch& patch = plan.patch();
  const bool has_halo =
      patch.grid().x.is_periodic() || patch.grid().y.is_periodic() || patch.cells() != patch.grid().all_cells();
  const bool repeats = !has_halo && tiling.can_repeat();
  Index passes = ceil_div(steps, tiling.depth());
  // A launch repeats passes of one length, and a second launch for the rest costs more than one more pass.
  if (repeats && steps % passes != 0 && steps % (passes + 1) == 0) ++passes;
  pass.steps = static_cast<int>(ceil_div(steps, passes));
  pass.repeats = repeats ? static_cast<int>(steps / pass.steps) : 1;
}

// Timings mean nothing on a card that other runs share.
bool TileTuner::would_tune(const Workload& workload) const {
  constexpr Index kFewestStepsWorthTuning = 2000;
  return plan_.device().is_gpu() && !fastest_ && !schedule_.depth && !schedule_.shares_device &&
         workload.steps >= kFewestStepsWorthTuning;
}

std::unique_ptr<Tiling> TileTuner::tile_at_depth(std::span<const Rect> areas, int depth) const {
  const TilingMaker maker(plan_, schedule_, areas);
  if (plan_.device().is_gpu()) return maker.make_for_gpu({std::clamp(depth, 1, kMostGpuDepth), kNoBudget, true});
  return maker.make(
      cpu_cut_rule(std::clamp(depth, 1, kMostCpuDepth), areas[0], plan_.device().threads(), planes_of(plan_.layout())));
}

std::unique_ptr<Tiling> TileTuner::tile(std::span<const Rect> areas, const Workload& workload, const Pass& idle_pass) {
  constexpr int kUsualGpuDepth = 8;
  if (fastest_) return TilingMaker(plan_, schedule_, areas).make_for_gpu(*fastest_);
  if (!would_tune(workload)) {
    return tile_at_depth(areas, schedule_.depth.value_or(plan_.device().is_gpu() ? kUsualGpuDepth : cpu_depth(plan_)));
  }
  const TilingMaker maker(plan_, schedule_, areas);
  const Index sample = std::min<Index>(workload.steps_between_stops, 96);
  std::unique_ptr<Tiling> best;
  double best_seconds = std::numeric_limits<double>::infinity();
  for (int depth = kQuad; depth <= kMostGpuDepth; depth += kQuad) {
    throw_if_interrupted();
    for (auto& [cut, tiling] : maker.gpu_candidates(depth)) {
      const double seconds = seconds_a_step(plan_, *tiling, sample, idle_pass);
      spdlog::debug("depth {}, {} {}tiles: {:.3f} µs a step", depth, tiling->tile_count(),
                    tiling->is_resident() ? "resident " : "", seconds * 1e6);
      if (seconds < best_seconds) {
        best_seconds = seconds;
        best = std::move(tiling);
        fastest_ = cut;
      }
    }
  }
  return best;
}

}  // namespace wavetile
