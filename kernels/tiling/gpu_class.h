// What a class of the GPU's tiles is: a set of features, for which the stepping code is compiled separately, and a
// shape that leaves room on the chip for their planes.
//
// A block keeps a tile's state in its registers. The tile is cut into strips, each of which spans its width and is held
// by a warp or half a warp, at four cells of a row to a thread. The more planes a class has, the fewer rows fit.
#pragma once

#include <cstdint>

#include "kernels/storage/grid_tables.h"
#include "kernels/tiling/hints.h"

namespace wavetile {

inline constexpr int kLanes = 32;
inline constexpr int kGpuTileWidth = kLanes * kQuad;
inline constexpr int kGpuWarps = 12;

// The kernels among which the classes are divided, in the order in which a pass launches them. The compiler schedules a
// whole kernel for the class that needs the most registers, so one kernel for all would halve the speed of plain tiles.
enum class TileKernel : std::uint8_t {
  kScratch,     // for any number of poles
  kSurfaces,    // for in-plane media and surface elements
  kDispersive,  // for poles on the z field
  kFittedMesh,  // for corner terms
  kRegister,    // for the common classes; the only one that can run several passes in a launch
};

// The paged terms that a class may hold in registers.
using HeldTerms = JoinedTerms<RegisterTerms, TermList<InPlaneMediumTerm>>;

// How many coefficient planes the first `count` of the terms have, counting only those with a feature in `wanted`.
template <class... Terms>
WAVETILE_INLINE constexpr int coefficient_planes(TermList<Terms...> /*terms*/, Features wanted, int count) {
  int planes = 0;
  ((planes += count-- > 0 && (Terms::kFeature & wanted) != 0 ? int{Terms::kCoefficients} : 0), ...);
  return planes;
}

// A class with this many poles keeps them, and its in-plane medium, in scratch rows.
inline constexpr int kAnyPoles = kMarkedPoles + 1;
inline constexpr int kMostHeldPoles = 4;

// In GpuClass::shared, these stand for the z field's update coefficient and for the poles' strengths.
inline constexpr Features kUpdates = kVariedUpdate, kStrengths = kPoles;

struct GpuClass {
  // With the marks kVariedUpdate, kVariedTerms and kPolarized, if it can step tiles that have them. Coefficients that
  // do not vary take one register for the whole tile.
  Features features = 0;
  TileKernel kernel = TileKernel::kRegister;
  int lanes = kLanes;   // the threads across a strip
  int rows = 1;         // of a strip
  int operations = 1;   // about how many instructions a cell takes in each step
  int poles = 0;        // the most in one tile: on the in-plane fields with kInPlaneMedia, or else on the z field
  Features shared = 0;  // the terms whose coefficients are in shared memory and not in registers
  // The rows of a strip in a resident tile, which stays in the registers between passes, or 0 if the class cannot be
  // resident. They are fewer, since such a tile is as slow as its slowest warp, and keeps its addresses and all its
  // coefficients in registers too.
  int resident_rows = 0;

  // The same class for tiles with no source or probe. It needs a few registers less, and so spills none.
  [[nodiscard]] constexpr GpuClass without_slots() const {
    GpuClass twin = *this;
    twin.features &= ~kSlots;
    return twin;
  }
  // The class as its resident tiles have it.
  [[nodiscard]] constexpr GpuClass resident() const {
    GpuClass twin = *this;
    twin.rows = resident_rows;
    twin.shared = 0;
    return twin;
  }

  [[nodiscard]] constexpr int warp_rows() const { return rows * kLanes / lanes; }
  [[nodiscard]] constexpr int held_poles() const { return poles == kAnyPoles ? 0 : poles; }
  [[nodiscard]] constexpr int pole_axes() const { return (features & kInPlaneMedia) != 0 ? 2 : 1; }

  // The planes in shared memory are the surface term's, the update coefficient, the terms' coefficients and the poles'
  // strengths, in that order. These give where each begins, and where the last ends.
  [[nodiscard]] constexpr int update_plane() const {
    return (features & kSurface) != 0 ? TermList<SurfaceTerm>::kPlanes : 0;
  }
  [[nodiscard]] constexpr int term_plane(int number) const {
    return update_plane() + ((shared & kUpdates) != 0 ? 1 : 0) +
           coefficient_planes(HeldTerms{}, shared & features, number);
  }
  [[nodiscard]] constexpr int strength_plane() const { return term_plane(HeldTerms::kCount); }
  [[nodiscard]] constexpr int shared_planes() const {
    return strength_plane() + ((shared & kStrengths) != 0 ? held_poles() * pole_axes() : 0);
  }
  // The scratch rows that must be in shared memory. A card with fewer does without the class.
  [[nodiscard]] constexpr int shared_rows() const { return poles == kAnyPoles ? 0 : shared_planes() * rows; }
};

// Rows are loaded as whole quads, so the halo along x is the depth rounded up to a multiple of four.
WAVETILE_INLINE constexpr int gpu_halo_x(int depth) { return (depth + kQuad - 1) / kQuad * kQuad; }

inline constexpr int kMostGpuDepth = 16;

// A grid counts as small if its tiles fill the GPU's multiprocessors in no more than this many waves.
inline constexpr Index kFewWaves = 8;

}  // namespace wavetile
