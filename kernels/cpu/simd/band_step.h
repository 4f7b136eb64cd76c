// One step of a band of rows: which loop each of its spans takes, and in what order.
//
// Each instruction set has a file that includes this one and is built with its own flags. So every function that is
// called from here must be a template on the vector type or always inlined. Otherwise the linker might keep a copy with
// instructions that the processor does not have.
#pragma once

#include "kernels/cpu/simd/element_step.h"
#include "kernels/cpu/simd/span_loops.h"

namespace wavetile::cpu {

template <class Real>
class BandStepper {
 public:
  // Spans with nonlocal terms depend on their neighbours both ways, so their fluxes come first. Then z goes from left
  // to right, since a cell needs the new y field to its left and the old z to its right.
  static void step(const TileWork& work, const Band& band) {
    const BandStepper stepper(work, band);
    for (const Span& span : band.plain_below) stepper.take_u_as_field_below(span);
    if ((work.features & kNonlocal) != 0) stepper.step_nonlocal_fluxes();
    int left_fields = kVPlane;
    for (const Span& whole : band.spans) {
      const Span span = stepper.useful(whole);
      if (span.begin >= span.end) continue;
      if (span.features == 0) {
        stepper.run_fixed<SpanLoop::kWholeStep, 0>(span, kVPlane);
      } else if ((span.features & kNonlocal) != 0) {
        stepper.step_z_from_fields(span, left_fields);
      } else if (span.medium.is_uniform()) {
        stepper.step_uniform(span, left_fields);
      } else {
        stepper.step_varied(span, left_fields);
      }
      left_fields = (span.features & kInPlaneTerms) != 0 ? ring_plane(DiagonalTerm::kFieldY) : kVPlane;
    }
  }

 private:
  using enum SpanLoop;
  // Where there are no in-plane terms, the y field is v itself.
  static constexpr int kVPlane = ring_plane(YeeTerm::kV);
  static constexpr Features kOnePole = kLoss | kSinglePole;
  static constexpr Features kLocal = kEveryFeature & ~kNonlocal;

  WAVETILE_INLINE BandStepper(const TileWork& work, const Band& band) : work_(work), band_(band) {}

  // The part of a span that this step must compute, in whole vectors. It may be empty.
  [[nodiscard]] WAVETILE_INLINE Span useful(const Span& span) const {
    const int begin = band_.begin & -Real::kWidth;
    const int end = (band_.end + Real::kWidth - 1) & -Real::kWidth;
    return {span.begin > begin ? span.begin : begin, span.end < end ? span.end : end, span.features & work_.features,
            span.medium};
  }

  WAVETILE_INLINE void take_u_as_field_below(const Span& span) const {
    const RingRow& below = band_.rows[-1];
    for (int x = span.begin; x < span.end; x += Real::kWidth)
      Real::load(below[YeeTerm::kU] + x).store(below[DiagonalTerm::kFieldX] + x);
  }

  // A row at a time, for the short bands at a tile's lower and upper ends.
  template <SpanLoop Loop, SpanKind Kind>
  [[gnu::noinline, gnu::flatten]] void run_rows(const Span& span, int left_fields) const {
    for (int r = 0; r < band_.count; ++r)
      SpanLoops<Real, 1, Kind>::template run<Loop>(work_, band_, r, span, left_fields);
  }

  template <SpanLoop Loop, class Values, SpanKind Kind>
  WAVETILE_INLINE void run(const Span& span, int left_fields) const {
    constexpr Features kMost = (Kind.certain | Kind.possible) == 0 ? 0 : Loop == kWholeStep ? kLocal : kEveryFeature;
    if (band_.count < kBand) return run_rows<Loop, SpanKind{0, kMost, Kind.is_uniform}>(span, left_fields);
    SpanLoops<Values, kBand, Kind>::template run<Loop>(work_, band_, 0, span, left_fields);
  }
  // For a span with exactly the `Certain` features.
  template <SpanLoop Loop, Features Certain, bool IsUniform = false>
  WAVETILE_INLINE void run_fixed(const Span& span, int left_fields) const {
    run<Loop, Real, SpanKind{Certain, 0, IsUniform}>(span, left_fields);
  }
  // For a span with any of the `Possible` features, and any poles.
  template <SpanLoop Loop, Features Possible, bool IsUniform = false>
  [[gnu::noinline, gnu::flatten]] void run_general(const Span& span, int left_fields) const {
    run<Loop, StackOf<Real>, SpanKind{0, Possible, IsUniform}>(span, left_fields);
  }

  // The features must be such as may_be_uniform().
  template <bool IsUniform>
  WAVETILE_INLINE void step_medium(const Span& span, int left_fields) const {
    if (span.features == kLoss) return run_fixed<kWholeStep, kLoss, IsUniform>(span, left_fields);
    if (span.features == kOnePole) return run_fixed<kWholeStep, kOnePole, IsUniform>(span, left_fields);
    if (span.features == kInverse) return run_fixed<kWholeStep, kInverse, IsUniform>(span, left_fields);
    if ((span.features & kInPlaneTerms) == 0) return run_general<kWholeStep, kZMedia, IsUniform>(span, left_fields);
    run_general<kWholeStep, kLocalInPlane, IsUniform>(span, left_fields);
  }

  [[gnu::noinline, gnu::flatten]] void step_uniform(const Span& span, int left_fields) const {
    step_medium<true>(span, left_fields);
  }

  [[gnu::noinline, gnu::flatten]] void step_varied(const Span& span, int left_fields) const {
    if (span.features == kPmlX) return run_fixed<kWholeStep, kPmlX>(span, left_fields);
    if (span.features == kPmlY) return run_fixed<kWholeStep, kPmlY>(span, left_fields);
    if (may_be_uniform(span.features)) return step_medium<false>(span, left_fields);
    run_general<kWholeStep, kLocal>(span, left_fields);
  }

  [[gnu::noinline]] void step_nonlocal_fluxes() const {
    Features stepped = 0;
    for (const Span& whole : band_.spans) {
      const Span span = useful(whole);
      if ((span.features & kNonlocal) == 0 || span.begin >= span.end) continue;
      stepped |= span.features;
      if ((span.features & kFluxFeatures) == 0) {
        run_fixed<kFluxes, 0>(span, kVPlane);
      } else {
        run_general<kFluxes, kEveryFeature>(span, kVPlane);
      }
    }
    if ((stepped & kSurface) != 0) step_elements<Real>(work_, band_);
  }

  [[gnu::noinline, gnu::flatten]] void step_z_from_fields(const Span& span, int left_fields) const {
    if (span.features == kTensor) return run_fixed<kZFromFields, kTensor>(span, left_fields);
    if (span.features == (kInverse | kCorners))
      return run_fixed < kZFromFields, kInverse | kCorners > (span, left_fields);
    run_general<kZFromFields, kEveryFeature>(span, left_fields);
  }

  const TileWork& work_;
  const Band& band_;
};

}  // namespace wavetile::cpu
