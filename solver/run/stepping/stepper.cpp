// Remakes the state and the tiles when the plan changes, and runs passes around the halo exchange.
#include "solver/run/stepping/stepper.h"

#include <spdlog/spdlog.h>

#include "solver/run/stepping/narrow_choice.h"

namespace wavetile {
namespace {

// Interpolation reads three cells beyond an edge, so a halo is at least that deep.
int halo_depth_for(int depth) { return std::max(depth, 3); }

struct SlabAreas {
  std::vector<Rect> edges, interior;
};

// The edges are the `rows` next to each neighbouring rank, or the whole slab if that would leave too little interior.
SlabAreas split_slab(const Patch& patch, Index rows) {
  const Axis& y = patch.grid().y;
  const Rect all = patch.tiled();
  Rect interior = all;
  SlabAreas areas;
  if (y.is_periodic() || patch.cells().y0 > 0) areas.edges.push_back({all.x0, all.y0, all.x1, interior.y0 += rows});
  if (y.is_periodic() || patch.cells().y1 < y.cells)
    areas.edges.push_back({all.x0, interior.y1 -= rows, all.x1, all.y1});
  if (interior.height() < 2 * rows) return {.edges = {all}};
  areas.interior = {interior};
  return areas;
}

}  // namespace

Stepper::Stepper(Plan& plan, const Schedule& schedule, Communicator comm)
    : plan_(plan), comm_(std::move(comm)), schedule_(schedule), tuner_(plan, schedule) {}

void Stepper::reset(const Workload& workload, Pass idle_pass) {
  const Index size = plan_.tables().parts * plan_.tables().part_size;
  for (Buffer<float>* copy : {&state_, &next_state_}) {
    if (copy->size() == size) {
      plan_.device().zero(copy->data(), size * sizeof(float));
    } else {
      *copy = {};
      *copy = Buffer<float>(plan_.device(), size);
    }
  }
  idle_pass.from = state_.data();
  idle_pass.to = next_state_.data();
  // A change may show on one rank alone, but all must cut their tiles and make their halos together.
  const std::optional<Plan::Revision> earlier = std::exchange(revision_, std::nullopt);
  const bool is_known = earlier && comm_.size() == 1;
  // Lines hold a copy of the coefficients, which may have been rewritten.
  if (!is_known || *earlier != plan_.revision() || narrow_ || tuner_.would_tune(workload)) {
    const int earlier_depth = depth_;
    cut_tiles(workload, idle_pass);
    if (!is_known || earlier->layout != plan_.revision().layout || depth_ != earlier_depth) {
      halo_.emplace(plan_, comm_, halo_depth_for(depth_));
    }
  }
  revision_ = plan_.revision();
  for (Tiling* tiling : {edges_.get(), interior_.get()}) {
    if (tiling != nullptr) tiling->begin_run(idle_pass);
  }
  wavefront_.reset();
  const bool can_skip_tiles = interior_ && !interior_->is_resident();
  if (can_skip_tiles && !schedule_.steps_all_cells && Wavefront::is_worthwhile(plan_)) wavefront_.emplace(plan_);
}

void Stepper::cut_tiles(const Workload& workload, const Pass& idle_pass) {
  is_state_stale_ = false;
  const bool sends_halos = comm_.size() > 1 || comm_.is_loopback();
  narrow_ = sends_halos ? nullptr : narrow_runner_for(plan_, schedule_);
  if (narrow_) {
    spdlog::debug("lines in place of tiles, up to {} steps a pass", narrow_->depth());
    interior_ = nullptr;
    depth_ = 0;
    return;
  }
  interior_ = tuner_.tile(std::vector{plan_.patch().tiled()}, workload, idle_pass);
  depth_ = std::ranges::min(comm_.all_gather<int>({interior_->depth()}));
  spdlog::debug("{} tiles, {} steps a pass", interior_->tile_count(), depth_);
  if (sends_halos) {
    const SlabAreas areas = split_slab(plan_.patch(), Patch::kMargin);
    edges_ = areas.edges.empty() ? nullptr : tuner_.tile_at_depth(areas.edges, depth_);
    interior_ = areas.interior.empty() ? nullptr : tuner_.tile_at_depth(areas.interior, depth_);
  }
}

Index Stepper::advance(Pass pass, Index steps) {
  pass.from = state_.data();
  pass.to = next_state_.data();
  if (narrow_) {
    pass.steps = static_cast<int>(ceil_div(steps, ceil_div(steps, narrow_->depth())));
    narrow_->run(pass);
    std::swap(state_, next_state_);
    is_state_stale_ = true;
    return pass.steps;
  }
  fit_pass(pass, steps, plan_, edges_ ? *edges_ : *interior_);
  if (wavefront_) {
    wavefront_->advance(Index{pass.steps} * pass.repeats);
    if (wavefront_->covers_most()) wavefront_.reset();
  }
  pass.active = reached();
  if (edges_) edges_->run(pass);
  halo_->start(pass.to);
  if (interior_) interior_->run(pass);
  halo_->finish(pass.to);
  if (pass.repeats % 2 == 1) std::swap(state_, next_state_);
  if (wavefront_) wavefront_->observe(state_.data());
  return Index{pass.steps} * pass.repeats;
}

float* Stepper::state() {
  if (std::exchange(is_state_stale_, false)) {
    narrow_->store(state_.data());
    exchange_halo();
  }
  return state_.data();
}

const float* Stepper::state_of(std::span<const CellPlace> cells) {
  if (is_state_stale_) narrow_->store_cells(state_.data(), cells);
  return state_.data();
}

void Stepper::adopt_state() {
  if (narrow_) narrow_->load(state_.data());
  wavefront_.reset();
  exchange_halo();
}

void Stepper::exchange_halo() {
  halo_->start(state_.data());
  halo_->finish(state_.data());
}

}  // namespace wavetile
