// A class of tiles as compile-time constants, and where it keeps each plane.
#pragma once

#include "kernels/cuda/block_memory.cuh"
#include "kernels/tiling/gpu_classes.h"

namespace wavetile::cuda {

// Where a coefficient is kept while a tile steps.
enum class Home : std::uint8_t {
  kRegisters,
  kShared,
  kScalar,  // in one register for all of a thread's cells
};

template <int Number, bool IsResident = false>
struct TileShape {
  static constexpr GpuClass kClass = IsResident ? kGpuClasses[Number].resident() : kGpuClasses[Number];
  static constexpr bool kIsResident = IsResident;
  static constexpr Features kFeatures = kClass.features;
  static constexpr int kRows = kClass.rows, kStripLanes = kClass.lanes, kWarpRows = kClass.warp_rows();

  static constexpr bool kUsesScratch = kClass.poles == kAnyPoles;
  static constexpr bool kHasLists = kUsesScratch || (kFeatures & kSurface) != 0;  // of poles or elements
  // The terms whose state is in registers.
  static constexpr Features kHeld = kFeatures & (kUsesScratch ? RegisterTerms::kFeatures : HeldTerms::kFeatures);
  // Whether a warp whose rows have none of the class's terms skips them, and is then called bare.
  static constexpr bool kMayBeBare = !IsResident && (kFeatures & kVariedTerms) != 0 &&
                                     (kFeatures & kEveryFeature & ~kSparseMedia) == 0 &&
                                     (kFeatures & kSparseMedia) != 0;
  static constexpr int kHeldPoles = kClass.held_poles(), kPoleAxes = kClass.pole_axes();
  static constexpr PoleSide kPoleSide = kPoleAxes == 2 ? PoleSide::kInPlane : PoleSide::kZ;
  static constexpr bool kHasPolarization = (kFeatures & kPolarized) != 0;

  template <Features Term, Features Varied = kVariedTerms>
  static constexpr Home kHomeOf = (kFeatures & Varied) == 0     ? Home::kScalar
                                  : (kClass.shared & Term) != 0 ? Home::kShared
                                                                : Home::kRegisters;
  static constexpr Home kUpdateHome = kHomeOf<kUpdates, kVariedUpdate>, kStrengthHome = kHomeOf<kStrengths>;

  // The planes in shared memory: see GpuClass.
  static constexpr int kUpdatePlane = kClass.update_plane(), kStrengthPlane = kClass.strength_plane();
  template <class T>
  static constexpr int kTermPlane = kClass.term_plane(HeldTerms::kNumberOf<T>);
  static constexpr int kSharedPlanes = kClass.shared_planes();

  // How many planes are stored, and how many a row has in registers of its own.
  static constexpr int kStates =
      YeeTerm::kStates + HeldTerms::kStatesOf<kHeld> + kHeldPoles * kPoleAxes * (kHasPolarization ? 2 : 1);
  static constexpr int kInputs =
      kStates + (kUpdateHome == Home::kRegisters ? 1 : 0) +
      (kStrengthHome == Home::kRegisters ? kHeldPoles * kPoleAxes : 0) +
      ((kFeatures & kVariedTerms) != 0 ? HeldTerms::kCoefficientsOf < kHeld & ~kClass.shared > : 0);
  // How many of those are staged in shared memory while the tile before steps: as many as there is room for.
  static constexpr int kStagedInputs = kHasLists ? 0 : std::min(kInputs, kStagingRows / kRows - kSharedPlanes);
  static constexpr bool kMayStage = kStagedInputs > 0;
};

}  // namespace wavetile::cuda
