// A pass over the lines of a narrow grid, with the vectors' lanes along the lines. See band_step.h for what this file
// may call.
#pragma once

#include "kernels/cpu/simd/narrow_lines.h"
#include "kernels/cpu/simd/vector.h"

namespace wavetile::cpu {

// One vector of cells in a span that has every feature in `Certain`, and may have the others in `Possible`.
template <class Real, Features Certain, Features Possible>
class LineCell : public NarrowCell<LineCell<Real, Certain, Possible>, Real> {
 public:
  WAVETILE_INLINE LineCell(const NarrowLines& lines, const NarrowSpan& span, Real aspect, Index cell)
      : aspect_(aspect), lines_(lines), span_(span), cell_(cell) {}

  [[nodiscard]] WAVETILE_INLINE bool has(Features wanted) const {
    return (Certain & wanted) != 0 || (Possible & span_.features & wanted) != 0;
  }
  [[nodiscard]] WAVETILE_INLINE bool has_poles(PoleSide side) const {
    return side == PoleSide::kInPlane || has(kZPoles);
  }
  [[nodiscard]] WAVETILE_INLINE Real aspect() const { return aspect_; }
  [[nodiscard]] WAVETILE_INLINE Real value(int index) const { return Real::load(lines_.planes[index] + cell_); }
  WAVETILE_INLINE void set(int index, Real value) const { value.store(lines_.planes[index] + cell_); }

  WAVETILE_INLINE void step_elements(Real du, Real dv) const {
    for (int lane = 0; lane < Real::kWidth; ++lane) {
      const LineElements& here = lines_.elements[cell_ + lane];
      if (here.elements.count == 0) continue;
      const CellElements::Fields fields =
          here.elements.step(*lines_.tables, here.state, du.lanes[lane], dv.lanes[lane]);
      lines_.planes[narrow_plane(SurfaceTerm::kFieldX)][cell_ + lane] = fields.x;
      lines_.planes[narrow_plane(SurfaceTerm::kFieldY)][cell_ + lane] = fields.y;
    }
  }

  template <class Visit>
  WAVETILE_INLINE void for_each_pole(PoleSide side, Visit visit) const {
    const ListRange poles = span_.poles[static_cast<int>(side)];
    for (int n = poles.first; n < poles.first + poles.count; ++n) {
      const Pole pole{*this, lines_.poles[n], lines_.tables->poles[lines_.poles[n]].constants};
      visit(pole);
    }
  }

 private:
  struct Pole {
    const LineCell& cell;
    int number;
    PoleConstants shared;

    [[nodiscard]] WAVETILE_INLINE PoleConstants constants() const { return shared; }
    [[nodiscard]] WAVETILE_INLINE Real strength(int axis) const {
      return cell.value(narrow_pole_plane(number, PoleTerm::kStrength) + axis);
    }
    [[nodiscard]] WAVETILE_INLINE PoleState<Real> state(int axis) const {
      return {
          cell.value(narrow_pole_plane(number, PoleTerm::kCurrent) + axis),
          shared.has_polarization() ? cell.value(narrow_pole_plane(number, PoleTerm::kPolarization) + axis) : Real()};
    }
    WAVETILE_INLINE void set_state(int axis, PoleState<Real> state) const {
      cell.set(narrow_pole_plane(number, PoleTerm::kCurrent) + axis, state.current);
      if (shared.has_polarization())
        cell.set(narrow_pole_plane(number, PoleTerm::kPolarization) + axis, state.polarization);
    }
  };

  Real aspect_;
  const NarrowLines& lines_;
  const NarrowSpan& span_;
  Index cell_;
};

template <class Real>
class NarrowStepper {
 public:
  // Long lines are stepped by time skewing: a window of them takes all the steps while it is in the cache, and moves
  // back at each step by as far as a step reaches. So no cell is stepped twice, and none needs a copy.
  static void run(const NarrowLines& lines, const Pass& pass) {
    const NarrowStepper stepper(lines, pass);
    if (lines.window >= lines.length) {
      for (int step = 0; step < pass.steps; ++step) stepper.take_step(step, 0, lines.length, 0);
      return;
    }
    const int lag = (lines.tables->features & kCoupling) != 0 ? kChunk : 0;
    const int skew = lag + kChunk;
    for (int first = 0; first - (pass.steps - 1) * skew - lag < lines.length; first += lines.window) {
      for (int step = 0; step < pass.steps; ++step) {
        stepper.take_step(step, first - step * skew, first + lines.window - step * skew, lag);
      }
    }
  }

 private:
  using enum NarrowStage;
  struct Positions {
    int begin, end;
  };

  WAVETILE_INLINE NarrowStepper(const NarrowLines& lines, const Pass& pass) : lines_(lines), pass_(pass) {}

  [[nodiscard]] WAVETILE_INLINE Positions clipped(int begin, int end) const {
    const auto clamp = [&](int n) { return n < 0 ? 0 : n > lines_.length ? lines_.length : n; };
    return {clamp(begin), clamp(end)};
  }

  // The fields and z stay `lag` behind the fluxes, because a coupled field needs the centre of the next cell.
  void take_step(int step, int begin, int end, int lag) const {
    if (end <= 0 || begin - lag >= lines_.length) return;
    const Positions ahead = clipped(begin, end), behind = clipped(begin - lag, end - lag);
    if (pass_.drive != nullptr) spread_drive(step, {behind.begin, ahead.end});
    sweep<kFluxes>(ahead);
    if ((lines_.tables->features & kCoupling) != 0) {
      sweep<kCentres>(ahead);
      sweep<kFields>(behind);
    }
    sweep<kZField>(behind);
    record(step, behind);
  }

  WAVETILE_INLINE void spread_drive(int step, Positions range) const {
    const SlottedCells& driven = lines_.driven;
    const float* drive = pass_.drive + step * driven.floats_a_step;
    for (int plane = pass_.drives_fluxes ? 0 : kPlaneZ; plane < kDensePlanes; ++plane) {
      float* values = lines_.planes[narrow_plane(NarrowTerm::drive_plane(plane))];
      for (int n = driven.first_of_chunk[range.begin / kChunk]; n < driven.first_of_chunk[range.end / kChunk]; ++n) {
        values[driven.cells[n].cell] = drive[driven.cells[n].slot + plane * kQuad];
      }
    }
  }

  WAVETILE_INLINE void record(int step, Positions range) const {
    const SlottedCells& probed = lines_.probed;
    for (int plane = pass_.records_fluxes ? 0 : kPlaneZ; plane < kDensePlanes; ++plane) {
      const float* values = lines_.planes[recorded_plane(plane)];
      for (int n = probed.first_of_chunk[range.begin / kChunk]; n < probed.first_of_chunk[range.end / kChunk]; ++n) {
        pass_.record[step * probed.floats_a_step + probed.cells[n].slot + plane * kQuad] = values[probed.cells[n].cell];
      }
    }
  }

  template <NarrowStage Stage>
  WAVETILE_INLINE void sweep(Positions range) const {
    if (range.begin >= range.end) return;
    const int long_axis = lines_.grid.long_axis;
    if (lines_.fills_ghost_lines()) fill_ghost_line(plane_read_by(Stage, 1 - long_axis), reads_high_side(Stage), range);
    if (lines_.grid.along.is_periodic) fill_ghost_cells(plane_read_by(Stage, long_axis), reads_high_side(Stage));
    for (const NarrowSpan* next = lines_.spans + lines_.span_of_chunk[range.begin / kChunk];; ++next) {
      NarrowSpan span = *next;
      if (span.begin < range.begin) span.begin = range.begin;
      if (span.end > range.end) span.end = range.end;
      if (pass_.drive == nullptr) span.features &= ~kDrive;
      step_span<Stage>(span);
      if (span.end == range.end) return;
    }
  }

  WAVETILE_INLINE void fill_ghost_line(int plane, bool is_high, Positions range) const {
    const NarrowAxis& across = lines_.grid.across;
    const float* from = lines_.planes[plane] + lines_.start_of(is_high ? 0 : across.cells - 1, 0);
    float* to = lines_.planes[plane] + lines_.start_of(is_high ? across.cells : -1, 0);
    const Phase phase = is_high ? across.phase : across.phase.inverse();
    for (Index n = range.begin; n < range.end; n += Real::kWidth) {
      const Parts<Real> image = rotated<Real>({Real::load(from + n), Real::load(from + lines_.part_size + n)}, phase);
      image.real.store(to + n);
      image.imaginary.store(to + lines_.part_size + n);
    }
  }

  WAVETILE_INLINE void fill_ghost_cells(int plane, bool is_high) const {
    const NarrowAxis& along = lines_.grid.along;
    const Index from = is_high ? 0 : along.cells - 1, to = is_high ? along.cells : -1;
    const Phase phase = is_high ? along.phase : along.phase.inverse();
    for (int line = 0; line < lines_.grid.across.cells; ++line) {
      float* cells = lines_.planes[plane] + lines_.start_of(line, 0);
      if (lines_.tables->parts == 1) {
        cells[to] = cells[from];
        continue;
      }
      const Parts<float> image = rotated<float>({cells[from], cells[lines_.part_size + from]}, phase);
      cells[to] = image.real;
      cells[lines_.part_size + to] = image.imaginary;
    }
  }

  // The commonest sets of features have loops without branches.
  template <NarrowStage Stage>
  WAVETILE_INLINE void step_span(const NarrowSpan& span) const {
    constexpr Features kAny = kEveryFeature & ~kSurface;
    const Features features = span.features;
    if constexpr (Stage == kFluxes) {
      if ((features & kSurface) != 0) return step_lines<Stage, 0, kEveryFeature>(span);
      if ((features & kFluxFeatures) != 0) return step_lines<Stage, 0, kAny>(span);
      const bool finds_fields = (features & (kInverse | kCoupling)) == kInverse;
      finds_fields ? step_lines<Stage, kInverse, 0>(span) : step_lines<Stage, 0, 0>(span);
    } else if constexpr (Stage == kZField) {
      if ((features & (kPml | kDrive | kZPoles)) != 0) return step_lines<Stage, 0, kAny>(span);
      (features & kLoss) != 0 ? step_lines<Stage, kLoss, 0>(span) : step_lines<Stage, 0, 0>(span);
    } else if ((features & kCoupling) != 0) {
      if ((features & kInPlaneTerms) == kTensor) return step_lines<Stage, kTensor, 0>(span);
      if ((features & kInPlaneTerms) == (kInverse | kCorners))
        return step_lines < Stage, kInverse | kCorners, 0 > (span);
      step_lines<Stage, 0, kEveryFeature>(span);
    }
  }

  template <NarrowStage Stage, Features Certain, Features Possible>
  [[gnu::flatten, gnu::noinline]] void step_lines(const NarrowSpan& given) const {
    // These are copies, so that the compiler knows that no store to a plane changes them.
    const NarrowSpan span = given;
    const Real aspect(lines_.tables->aspect);
    for (const NarrowLine* line = lines_.lines; line != lines_.lines + lines_.line_count; ++line) {
      const Index* neighbours = reads_high_side(Stage) ? line->high : line->low;
      const float* along_x = lines_.planes[plane_read_by(Stage, kAxisX)] + neighbours[kAxisX];
      const float* along_y = lines_.planes[plane_read_by(Stage, kAxisY)] + neighbours[kAxisY];
      for (Index n = span.begin; n < span.end; n += Real::kWidth) {
        const LineCell<Real, Certain, Possible> cell(lines_, span, aspect, line->cell + n);
        cell.template step<Stage>(Real::load(along_x + n), Real::load(along_y + n));
      }
    }
  }

  const NarrowLines& lines_;
  const Pass& pass_;
};

}  // namespace wavetile::cpu
