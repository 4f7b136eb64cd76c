// Copies a row into the ring and out of it. These are RowCode's `load` and `store`.
#pragma once

#include "kernels/cpu/simd/ring_row.h"
#include "kernels/cpu/simd/vector.h"

namespace wavetile::cpu {

// Calls visit(span, use, page, in_page, x, count) for each paged array that a span needs, and each piece of the span
// that lies in one page, between the columns `begin` and `end` of row y.
template <class Visit>
WAVETILE_INLINE void for_each_piece(const TileWork& work, int y, Spans spans, int begin, int end, Visit visit) {
  const int left = work.left;
  for (const Span& span : spans) {
    const int first = left + (span.begin > begin ? span.begin : begin), last = left + (span.end < end ? span.end : end);
    for (const ArrayUse& use : work.arrays) {
      if (!use.is_needed_by(span)) continue;
      const std::int32_t* pages = use.array.pages + work.tables->frame.page(0, y);
      for (int x = first, next = 0; x < last; x = next) {
        next = (x | (kPageSide - 1)) + 1;
        visit(span, use, pages[x / kPageSide], Frame::in_page(x, y), x - left, (next < last ? next : last) - x);
      }
    }
  }
}

// Copies `count` floats, a multiple of kQuad, in each of `planes` planes.
template <class Real, int ToPitch, int FromPitch>
WAVETILE_INLINE void copy_planes(float* to, const float* from, int planes, int count) {
  for (int p = 0; p < planes; ++p, to += ToPitch, from += FromPitch) {
    if (count == kPageSide) {
#pragma GCC unroll 8
      for (int x = 0; x < kPageSide; x += Real::kWidth) Real::load(from + x).store(to + x);
    } else if (count == kChunk) {
#pragma GCC unroll 4
      for (int x = 0; x < kChunk; x += Real::kWidth) Real::load(from + x).store(to + x);
    } else {
      for (int x = 0; x < count; x += kQuad) __builtin_memcpy(to + x, from + x, kQuad * sizeof(float));
    }
  }
}

template <class Real>
void load_row(const TileWork& work, const RingRow& row, Spans spans, int begin, int end) {
  const RingRow to = row;
  const Index first = work.tables->frame.cell(work.left, to.y), plane_size = work.tables->frame.plane_size();
  const float *state = work.from + first, *update = work.tables->update + first;
  for (Index x = begin; x < end; x += Real::kWidth) {
#pragma GCC unroll 3
    for (int plane = 0; plane < kDensePlanes; ++plane)
      Real::load(state + plane * plane_size + x).store(to[static_cast<YeeTerm::State>(plane)] + x);
    Real::load(update + x).store(to[YeeTerm::kUpdate] + x);
  }
  // The loops read these planes one cell beyond what is loaded.
  to[YeeTerm::kV][begin - 1] = to[YeeTerm::kU][end] = to[YeeTerm::kZ][end] = 0;
  for (const Span& span : spans) {
    const int next = span.end < end ? span.end : end;
    if (span.features & kCross) to[CrossTerm::kOffDiagonal][next] = 0;
    if (span.features & kCorners) to[CornerTerm::kUpperLeft][next] = to[CornerTerm::kLowerLeft][next] = 0;
  }
  for_each_piece(
      work, to.y, spans, begin, end,
      [&](const Span& span, const ArrayUse& use, std::int32_t page, int in_page, int x, int count) {
        const PagedArray& array = use.array;
        copy_planes<Real, kPitch, kPageCells>(to.at(use.coefficient_plane) + x, array.coefficient(page, 0, in_page),
                                              span.medium.is_uniform() ? 0 : array.coefficient_planes, count);
        copy_planes<Real, kPitch, kPageCells>(
            to.at(use.state_plane) + x, work.from + array.state_offset(page, 0, in_page), array.state_planes, count);
      });
}

template <class Real>
bool store_row(const TileWork& work, const RingRow& row, Spans spans, int begin, int end) {
  const RingRow from = row;
  for_each_piece(work, from.y, spans, begin, end,
                 [&](const Span& /*span*/, const ArrayUse& use, std::int32_t page, int in_page, int x, int count) {
                   copy_planes<Real, kPageCells, kPitch>(work.to + use.array.state_offset(page, 0, in_page),
                                                         from.at(use.state_plane) + x,
                                                         page == 0 ? 0 : use.array.state_planes, count);
                 });
  const Index plane_size = work.tables->frame.plane_size();
  float* state = work.to + work.tables->frame.cell(work.left, from.y);
  // 0 × z is NaN if z is not finite.
  float zero_or_nan = 0;
  Real zero_or_nans;
  for (Index x = begin; x < end;) {
    if (x % Real::kWidth != 0 || x + Real::kWidth > end) {
      for (int plane = 0; plane < kDensePlanes; ++plane) {
        __builtin_memcpy(state + plane * plane_size + x, from[static_cast<YeeTerm::State>(plane)] + x,
                         kQuad * sizeof(float));
      }
      for (int n = 0; n < kQuad; ++n) zero_or_nan += 0 * from[YeeTerm::kZ][x++];
      continue;
    }
#pragma GCC unroll 3
    for (int plane = 0; plane < kDensePlanes; ++plane)
      Real::load(from[static_cast<YeeTerm::State>(plane)] + x).store(state + plane * plane_size + x);
    zero_or_nans = zero_or_nans + Real() * Real::load(from[YeeTerm::kZ] + x);
    x += Real::kWidth;
  }
  for (int n = 0; n < Real::kWidth; ++n) zero_or_nan += zero_or_nans.lanes[n];
  return zero_or_nan == 0;
}

}  // namespace wavetile::cpu
