// Lists a tile's arrays from its features and poles, and compares the coefficients within a chunk.
#include "kernels/cpu/tile_arrays.h"

#include <cstring>

namespace wavetile::cpu {

TileArrays::TileArrays(const Tile& tile, const GridTables& tables, const TileLists& lists) {
  SteppedTerms::for_each([&]<class T>(T) {
    constexpr Features kNeededBy = T::kFeature | T::kAlsoReadBy;
    if ((tile.features & kNeededBy) == 0) return;
    uses_.push_back({.array = tables.array<T>(),
                     .needed_by = kNeededBy,
                     .coefficient_plane = RingPlanes::kFirstPlane<typename T::Coefficient>,
                     .state_plane = RingPlanes::kFirstPlane<typename T::State>});
    planes_ = RingPlanes::planes_through(T::kFeature);
  });
  for (int n = 0; n < tile.poles.count; ++n) {
    const PoleArray& pole = tables.poles[lists.poles[tile.poles.first + n]];
    const PoleSide side = n < tile.z_poles ? PoleSide::kZ : PoleSide::kInPlane;
    uses_.push_back({pole.array, side == PoleSide::kZ ? kZPoles : kInPlaneMedia, n,
                     ring_pole_plane(n, PoleTerm::kStrength, side), ring_pole_plane(n, PoleTerm::kCurrent, side)});
    poles_.push_back(pole.constants);
    planes_ = ring_pole_plane(n + 1, PoleTerm::kCurrent, side);
  }
  values_.resize(planes_);
}

SpanMedium TileArrays::medium_of_chunk(const GridTables& tables, int x, int y) {
  bool is_uniform = true;
  // Returns whether any of the chunk's values is not zero.
  const auto read = [&](int plane, const float* values) {
    int changes = 0;
#pragma omp simd reduction(| : changes)
    for (int n = 0; n < kChunk; ++n) changes |= values[n] != values[0] ? 1 : 0;
    is_uniform &= changes == 0;
    values_[plane] = values[0];
    return changes != 0 || values[0] != 0;
  };
  read(ring_plane(YeeTerm::kUpdate), tables.update + tables.frame.cell(x, y));
  SpanMedium medium;
  for (const ArrayUse& use : uses_) {
    const std::int32_t page = use.array.pages[tables.frame.page(x, y)];
    bool is_there = false;
    for (int p = 0; p < use.array.coefficient_planes; ++p)
      is_there |= read(use.coefficient_plane + p, use.array.coefficient(page, p, Frame::in_page(x, y)));
    if (!is_there || use.pole < 0) continue;
    if (medium.end_pole == 0) medium.first_pole = static_cast<std::int16_t>(use.pole);
    medium.end_pole = static_cast<std::int16_t>(use.pole + 1);
  }
  if (is_uniform) medium.uniform = place_of_values();
  return medium;
}

// A graded medium may have other values in every row. Those beyond the first few count as varied.
int TileArrays::place_of_values() {
  constexpr int kMostMedia = 32;
  const auto end = static_cast<int>(uniform_values_.size());
  for (int place = 0; place < end; place += planes_) {
    if (std::memcmp(&uniform_values_[place], values_.data(), planes_ * sizeof(float)) == 0) return place;
  }
  if (end == kMostMedia * planes_) return SpanMedium::kVaried;
  uniform_values_.insert(uniform_values_.end(), values_.begin(), values_.end());
  return end;
}

}  // namespace wavetile::cpu
