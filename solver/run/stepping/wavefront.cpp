// Grows the rectangle, and scans the strip between it and the fields that are known.
#include "solver/run/stepping/wavefront.h"

#include <algorithm>
#include <span>

#include "kernels/fields/for_each_cell.h"
#include "kernels/fields/nonzero_blocks.h"

namespace wavetile {
namespace {

constexpr Index kScanWidth = MarkNonzeroBlocks::kWidth, kScanHeight = MarkNonzeroBlocks::kHeight;

// A scan reads only u, v and z. The states of poles, surface elements and the PML follow those fields, but may outlast
// them where they underflow, which is within a few cells of the front.
constexpr Index kFrontMargin = kPageSide;

// A periodic axis is taken whole, since a wave that leaves at one end enters at the other.
Rect driven_cells(const Plan& plan, const Rect& frame) {
  const FeatureMap& map = plan.layout().features;
  Rect cells;
  for (std::size_t n = 0; n < map.rects().size(); ++n) {
    if ((map.of_rects()[n] & kDrive) != 0) cells = cells.joined(map.rects()[n]);
  }
  if (plan.patch().grid().x.is_periodic()) cells = {frame.x0, cells.y0, frame.x1, cells.y1};
  if (plan.patch().grid().y.is_periodic()) cells = {cells.x0, frame.y0, cells.x1, frame.y1};
  return cells;
}

}  // namespace

Wavefront::Wavefront(const Plan& plan)
    : plan_(plan),
      frame_{0, 0, plan.tables().frame.width, plan.tables().frame.height},
      seen_(in_whole_blocks(driven_cells(plan, frame_))),
      marks_(plan.device(), frame_.area() / (kScanWidth * kScanHeight)) {
  advance(0);
}

// A GPU's pass over a small grid takes the time of its latencies, however few tiles it has.
bool Wavefront::is_worthwhile(const Plan& plan) {
  const Patch& patch = plan.patch();
  const Index fewest_cells = plan.device().is_gpu() ? Index{1} << 20 : Index{1} << 15;
  return patch.cells() == patch.grid().all_cells() && patch.cells().area() >= fewest_cells;
}

bool Wavefront::covers_most() const {
  const Rect tiled = plan_.patch().tiled();
  return 16 * reached_.clipped(tiled).area() >= 15 * tiled.area();
}

Rect Wavefront::in_whole_blocks(const Rect& cells) const {
  return Rect{round_down(cells.x0, kScanWidth), round_down(cells.y0, kScanHeight), round_up(cells.x1, kScanWidth),
              round_up(cells.y1, kScanHeight)}
      .clipped(frame_);
}

void Wavefront::advance(Index steps) {
  step_ += steps;
  reached_ = reached_.joined(in_whole_blocks(seen_.grown(step_ - seen_step_ + kFrontMargin)));
}

void Wavefront::observe(const float* state) {
  Device& device = plan_.device();
  const Index steps_between = device.is_gpu() ? 128 : 64;
  if (step_ - last_scan_ < steps_between) return;
  last_scan_ = step_;
  const GridTables& tables = plan_.tables();
  const Index columns = reached_.width() / kScanWidth, rows = reached_.height() / kScanHeight;
  for_each_cell(device, columns, rows,
                MarkNonzeroBlocks{state, tables.frame, tables.parts, tables.part_size, reached_, seen_, marks_.data()});
  // Copies of one size reuse the same pinned memory.
  scans_.push_back({step_, reached_, {device, marks_.data(), marks_.size()}});
  const std::size_t most_under_way = device.is_gpu() ? 2 : 0;
  for (; scans_.size() > most_under_way; scans_.pop_front()) take_in(scans_.front());
}

void Wavefront::take_in(const Scan& scan) {
  const Index columns = scan.cells.width() / kScanWidth;
  const std::span<const std::uint8_t> marks = scan.marks.wait();
  for (Index row = 0; row < scan.cells.height() / kScanHeight; ++row) {
    const auto of_row = marks.subspan(row * columns, columns);
    const Index first = std::ranges::find(of_row, 1) - of_row.begin();
    if (first == columns) continue;
    const Index end = of_row.rend() - std::ranges::find(of_row.rbegin(), of_row.rend(), 1);
    const Index y = scan.cells.y0 + row * kScanHeight;
    seen_ = seen_.joined({scan.cells.x0 + first * kScanWidth, y, scan.cells.x0 + end * kScanWidth, y + kScanHeight});
  }
  seen_step_ = scan.step;
}

}  // namespace wavetile
