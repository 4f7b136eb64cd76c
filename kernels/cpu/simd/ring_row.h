// The rows of a tile that a core has in its cache (the ring of ../row_ring.h), as the vector code sees them.
#pragma once

#include "kernels/pass/pass.h"
#include "kernels/tiling/cpu_limits.h"

namespace wavetile::cpu {

// Rows are divided into chunks as wide as the widest vector.
inline constexpr int kChunk = 16;
// Rows are stepped this many at a time, and share their loads in registers.
inline constexpr int kBand = 4;
// The distance in floats from one plane of a row to the next. Because it is a constant, one register can address a
// whole row. Its 39 cache lines are the golden section of L1's 64 sets, which spreads any number of planes evenly over
// them.
inline constexpr int kPitch = 39 * kChunk;
// The widest tile and its halos, rounded to chunks, must leave one chunk of the pitch free.
static_assert(kMostCpuTileWidth + 2 * kMostCpuDepth + 2 * kChunk <= kPitch);

// The planes of a row in the ring. A tile's rows end after the last term that it has, so the common terms come first.
// The planes of its poles follow them all.
using RingPlanes = JoinedTerms<TermList<YeeTerm>, SteppedTerms>;

template <class Plane>
WAVETILE_INLINE constexpr int ring_plane(Plane plane) {
  return RingPlanes::index_of(plane);
}
// The first component of a plane of the tile's n-th pole. Every pole has room for two components.
template <class Plane>
WAVETILE_INLINE constexpr int ring_pole_plane(int n, Plane plane, PoleSide side) {
  return RingPlanes::kPlanes + planes_of_poles(n, 2) + pole_plane_index(0, plane, side == PoleSide::kZ ? 1 : 2);
}

// A cell with any of these cannot step its z until the fluxes of the cells around it have been stepped.
inline constexpr Features kNonlocal = kCoupling | kSurface;
// The features of the spans that may be uniform: one set for each polarization.
inline constexpr Features kLocalInPlane = kInPlaneTerms & ~kNonlocal;
WAVETILE_INLINE constexpr bool may_be_uniform(Features features) {
  return features != 0 && ((features & ~kZMedia) == 0 || (features & ~kLocalInPlane) == 0);
}

struct RingRow {
  float* planes = nullptr;
  int y = 0;

  // By a plane that a term declares, or by its index in the ring.
  template <class Plane>
  [[nodiscard]] WAVETILE_INLINE float* operator[](Plane plane) const {
    return at(ring_plane(plane));
  }
  [[nodiscard]] WAVETILE_INLINE float* at(int index) const { return planes + Index{index} * kPitch; }
};

// What the coefficients of some chunks allow a loop to leave out.
struct SpanMedium {
  static constexpr int kVaried = -1;

  std::int16_t first_pole = 0, end_pole = 0;  // the tile's other poles have no strength here
  // If each coefficient is the same in all the cells: where their values begin in TileWork::uniform_values.
  std::int32_t uniform = kVaried;

  [[nodiscard]] WAVETILE_INLINE bool is_uniform() const { return uniform != kVaried; }
  bool operator==(const SpanMedium&) const = default;
};

// Neighbouring chunks that need the same loop. `begin` and `end` are columns, counted from the ring's left edge.
struct Span {
  int begin = 0, end = 0;
  Features features = 0;
  SpanMedium medium;

  bool operator==(const Span&) const = default;
};

// A list of items. It is not a std::span because all that the vector code calls must be inlined (see band_step.h).
template <class Item>
struct Items {
  const Item *first = nullptr, *past_last = nullptr;

  [[nodiscard]] WAVETILE_INLINE const Item* begin() const { return first; }
  [[nodiscard]] WAVETILE_INLINE const Item* end() const { return past_last; }
};
using Spans = Items<Span>;

// A paged array that a tile uses, and where its planes are in the ring.
struct ArrayUse {
  PagedArray array;
  Features needed_by = 0;  // spans with none of these features never read the array
  int pole = -1;           // its number among the tile's poles, if it is one
  int coefficient_plane = 0, state_plane = 0;

  [[nodiscard]] WAVETILE_INLINE bool is_needed_by(const Span& span) const {
    return (span.features & needed_by) != 0 &&
           (pole < 0 || (span.medium.first_pole <= pole && pole < span.medium.end_pole));
  }
};

struct ElementLists;

// What stays the same while one tile goes through one pass.
struct TileWork {
  const GridTables* tables = nullptr;
  const Pass* pass = nullptr;
  const Tile* tile = nullptr;
  int left = 0;  // the frame's column at the ring's left edge
  float aspect = 1;
  Features features = 0;        // the tile's, without kDrive once the sources have ended
  const float* from = nullptr;  // the tile's part of the state, before and after the pass
  float* to = nullptr;
  Items<ArrayUse> arrays;
  const PoleConstants* poles = nullptr;
  const float* uniform_values = nullptr;  // for each uniform medium, a value for each plane of the ring
  const ElementLists* elements = nullptr;
  float* element_states = nullptr;
  const float* ring = nullptr;
};

// Prefetches into L2. Without the asm, g++ drops a function that only prefetches, as having no effect.
WAVETILE_INLINE void prefetch_line(const float* address) {
  __builtin_prefetch(address, 0, 2);
  asm volatile("");
}

// Blocks of memory that the loops prefetch as they go, one for each vector of a band.
struct PrefetchQueue {
  static constexpr int kBlockFloats = kBand * kPageSide;

  const float* const* next = nullptr;
  const float* const* end = nullptr;

  WAVETILE_INLINE void fetch_one() {
    if (next == end) return;
    const float* block = *next++;
#pragma GCC unroll 8
    for (int n = 0; n < kBlockFloats; n += kChunk) prefetch_line(block + n);
  }
};

// Up to kBand rows that take one step of the pass. Stepping a row advances its own u and z and the v of the row above,
// so rows[-1] and rows[count] must be in the ring too.
struct Band {
  const RingRow* rows = nullptr;
  int y = 0, count = 0;
  int step = 0;
  int begin = 0, end = 0;  // the columns to step; the others are zero, or can no longer affect the tile's own cells
  Spans spans;
  // Where these rows have in-plane terms and the band below had none, and so did not leave its x field in the ring.
  Spans plain_below;
  // A row of the grid, from the ring's left edge on, which the loops prefetch as they go.
  const float* prefetch_row = nullptr;
  PrefetchQueue* prefetches = nullptr;
};

}  // namespace wavetile::cpu
