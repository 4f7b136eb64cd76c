// Marks that a plan sets beside its features. No arithmetic depends on them; they let a tile take a leaner class.
#pragma once

#include "kernels/physics/equations.h"

namespace wavetile {

// In any rectangle without the first mark, the z field's update coefficient is the same in every cell. In any without
// the second, so is each coefficient of every other term and pole.
inline constexpr Features kVariedUpdate = 1U << 28;
inline constexpr Features kVariedTerms = 1U << 29;
inline constexpr Features kVaried = kVariedUpdate | kVariedTerms;

// A pole here has a polarization plane.
inline constexpr Features kPolarized = 1U << 30;

// Each of a problem's first poles has a mark of its own, and all later ones share one.
inline constexpr int kFirstPoleMark = 14, kMarkedPoles = 14;
inline constexpr Features kPoleMarks = ((1U << kMarkedPoles) - 1) << kFirstPoleMark;
inline constexpr Features kUnmarkedPoles = 1U << 31;
constexpr Features mark_of_pole(int pole) {
  return pole < kMarkedPoles ? 1U << (kFirstPoleMark + pole) : kUnmarkedPoles;
}

// The terms of shapes that may leave many rows of a tile without them.
inline constexpr Features kSparseMedia = kTensor | kCorners | kZMedia;

inline constexpr Features kHints = kVaried | kPolarized | kPoleMarks | kUnmarkedPoles;
static_assert((kHints & kEveryFeature) == 0, "a feature has the bit of a mark");

}  // namespace wavetile
