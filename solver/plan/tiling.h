// One cut of a plan into tiles, with each tile's lists of poles and surface elements, ready to step.
#pragma once

#include <string>

#include "kernels/dispatch/pass_runners.h"
#include "kernels/tiling/cut.h"
#include "solver/plan/plan.h"

namespace wavetile {

// The tiles of all the areas, sorted by class as a single cut would be.
std::vector<Tile> cut_areas(Device& device, const RectIndex& features, std::span<const Rect> areas,
                            const CutRule& rule);

class Tiling {
 public:
  // `features` is an index of the plan's feature map. `areas` are the parts to cover, each some whole rows of
  // Patch::tiled().
  Tiling(const Plan& plan, const RectIndex& features, std::span<const Rect> areas, const CutRule& rule,
         const PassOptions& options);

  [[nodiscard]] int depth() const { return depth_; }
  [[nodiscard]] Index tile_count() const { return tiles_.size(); }
  // The sum of its tiles' costs for one step.
  [[nodiscard]] double cost() const { return cost_; }
  // How many tiles each class has, for the log.
  [[nodiscard]] const std::string& census() const { return census_; }
  [[nodiscard]] bool is_resident() const { return is_resident_; }
  [[nodiscard]] bool can_repeat() const { return runner_->can_repeat(); }
  void begin_run(const Pass& pass) { runner_->begin_run(pass); }
  void run(const Pass& pass) { runner_->run(pass); }

 private:
  int depth_;
  bool is_resident_ = false;
  double cost_ = 0;
  std::string census_;
  Buffer<Tile> tiles_;
  Buffer<std::int32_t> poles_;
  Buffer<TileElement> elements_;
  Buffer<SurfacePoint> points_;
  Buffer<ElementWeight> weights_;
  std::unique_ptr<PassRunner> runner_;
};

}  // namespace wavetile
