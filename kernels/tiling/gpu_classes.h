// The classes of the GPU's tiles (see gpu_class.h).
#pragma once

#include <algorithm>
#include <array>

#include "kernels/tiling/gpu_class.h"

namespace wavetile {

namespace gpu_class {
using enum TileKernel;
inline constexpr Features kAnywhere = kSlots | kVaried;
inline constexpr Features kInPlane = kAnywhere | kInverse | kInPlaneMedia;
inline constexpr Features kAtSurface = kInPlane | kPolarized | kCorners | kSurface;
inline constexpr Features kLorentz = kAnywhere | kZMedia | kPolarized;
inline constexpr Features kAll = ~Features{0};

// clang-format off
//                                            features                                 kernel,   lanes, rows, operations, poles, shared, resident rows
inline constexpr GpuClass kEveryTerm         {kEveryFeature | kHints,                  kScratch,    16,  2, 700, kAnyPoles};
inline constexpr GpuClass kEveryTermLow      {kEveryFeature | kHints,                  kScratch,    16,  1, 400, kAnyPoles};
inline constexpr GpuClass kManyPoles         {kLorentz | kHints | kInverse | kPml,     kScratch,    16,  2, 130, kAnyPoles};
inline constexpr GpuClass kFourAtSurfaceInPml{kAtSurface | kPml,                       kSurfaces,   16,  1, 190, 4, kAll};
inline constexpr GpuClass kFourAtSurface     {kAtSurface,                              kSurfaces,   16,  1, 170, 4, kCorners | kInPlaneMedia | kStrengths};
inline constexpr GpuClass kTwoAtSurfaceInPml {kAtSurface | kCross | kPml,              kSurfaces,   16,  1, 145, 2, kCoupling | kStrengths};
inline constexpr GpuClass kTwoAtSurface      {kAtSurface,                              kSurfaces,   16,  1, 125, 2, kCorners | kStrengths};
inline constexpr GpuClass kFourInPlane       {kInPlane | kPolarized,                   kSurfaces,   16,  1, 115, 4, kInPlaneMedia | kStrengths};
inline constexpr GpuClass kFourUniform       {kInverse | kInPlaneMedia | kPolarized,   kSurfaces,   16,  1,  95, 4};
inline constexpr GpuClass kTwoInPlane        {kInPlane | kPolarized,                   kSurfaces,   16,  2,  72, 2, kAll};
inline constexpr GpuClass kTwoUniform        {kInverse | kInPlaneMedia | kPolarized,   kSurfaces,   16,  2,  60, 2};
inline constexpr GpuClass kConductor         {kAnywhere | kSurface | kInverse | kLoss | kPml, kSurfaces,   16,  2,  60};
inline constexpr GpuClass kOneInPlane        {kInPlane,                                kSurfaces,   32,  3,  38, 1, kInPlaneMedia | kStrengths};
inline constexpr GpuClass kFourPolesInPml    {kLorentz | kTensor | kPml,               kDispersive, 16,  1,  85, 4};
inline constexpr GpuClass kFourPoles         {kLorentz,                                kDispersive, 16,  2,  52, 4, kStrengths};
inline constexpr GpuClass kTwoPolesInPml     {kLorentz | kInverse | kPml,              kDispersive, 16,  2,  50, 2, kInverse | kLoss | kStrengths, 1};
inline constexpr GpuClass kDebyeAlongX       {kAnywhere | kZMedia | kPmlX,             kDispersive, 32,  4,  33, 2, kAll};
inline constexpr GpuClass kDebyeAlongY       {kAnywhere | kZMedia | kPmlY,             kDispersive, 32,  4,  33, 2, kAll};
inline constexpr GpuClass kTwoPoles          {kLorentz,                                kDispersive, 32,  4,  31, 2, kAll, 2};
inline constexpr GpuClass kTwoDebye          {kAnywhere | kZMedia | kInverse,          kDispersive, 32,  5,  27, 2, kAll};
inline constexpr GpuClass kOneLorentz        {kLorentz,                                kDispersive, 32,  6,  22, 1, kAll};
inline constexpr GpuClass kTallOnePole       {kVaried | kZMedia,                       kDispersive, 32,  7,  24, 1, kAll};
inline constexpr GpuClass kUniformDebye      {kZMedia,                                 kDispersive, 32,  6,  21, 2};
inline constexpr GpuClass kUniformLorentz    {kZMedia | kPolarized,                    kDispersive, 32,  6,  19, 1};
inline constexpr GpuClass kUniformPole       {kZMedia,                                 kDispersive, 32,  7,  15, 1};
inline constexpr GpuClass kCornersInPml      {kAnywhere | kInverse | kCoupling | kPml, kFittedMesh, 16,  2,  50, 0, kCoupling, 1};
inline constexpr GpuClass kFitted            {kAnywhere | kInverse | kCorners,         kFittedMesh, 32,  5,  27, 0, kCorners | kUpdates, 2};
inline constexpr GpuClass kTensorInPml       {kAnywhere | kTensor | kPml,              kRegister,   32,  3,  34, 0, kTensor, 2};
inline constexpr GpuClass kTallTensor        {kVaried | kTensor,                       kRegister,   32,  8,  29, 0, kAll};
inline constexpr GpuClass kLossInPml         {kAnywhere | kPml | kLoss,                kRegister,   32,  3,  25, 0, 0, 2};
inline constexpr GpuClass kPmlCorner         {kVaried | kPml,                          kRegister,   32,  3,  24, 0, 0, 2};
inline constexpr GpuClass kPmlAlongX         {kAnywhere | kPmlX,                       kRegister,   32,  5,  17, 0, 0, 3};
inline constexpr GpuClass kPmlAlongY         {kAnywhere | kPmlY,                       kRegister,   32,  5,  17, 0, 0, 3};
inline constexpr GpuClass kAnisotropic       {kAnywhere | kTensor,                     kRegister,   32,  4,  20, 0, 0, 3};
inline constexpr GpuClass kOnePole           {kAnywhere | kZMedia,                     kRegister,   32,  4,  17, 1, 0, 3};
inline constexpr GpuClass kLossy             {kAnywhere | kLoss,                       kRegister,   32,  6,  11, 0, 0, 4};
inline constexpr GpuClass kPlain             {kAnywhere,                               kRegister,   32,  8,   9, 0, 0, 4};
inline constexpr GpuClass kUniform           {0,                                       kRegister,   32, 10,   8};
// clang-format on
}  // namespace gpu_class

// A pass steps the classes in this order, the costly ones first, so that its blocks finish at about the same time.
inline constexpr std::array kGpuClasses = {
    gpu_class::kEveryTerm,
    gpu_class::kEveryTermLow,
    gpu_class::kManyPoles,
    gpu_class::kFourAtSurfaceInPml,
    gpu_class::kFourAtSurface,
    gpu_class::kTwoAtSurfaceInPml,
    gpu_class::kTwoAtSurface,
    gpu_class::kFourInPlane,
    gpu_class::kFourUniform,
    gpu_class::kTwoInPlane,
    gpu_class::kTwoUniform,
    gpu_class::kConductor,
    gpu_class::kOneInPlane,
    gpu_class::kFourPolesInPml,
    gpu_class::kFourPoles,
    gpu_class::kTwoPolesInPml,
    gpu_class::kDebyeAlongX,
    gpu_class::kDebyeAlongY,
    gpu_class::kTwoPoles,
    gpu_class::kTwoDebye,
    gpu_class::kOneLorentz,
    gpu_class::kTallOnePole,
    gpu_class::kUniformDebye,
    gpu_class::kUniformLorentz,
    gpu_class::kUniformPole,
    gpu_class::kCornersInPml,
    gpu_class::kFitted,
    gpu_class::kTensorInPml,
    gpu_class::kTallTensor,
    gpu_class::kLossInPml,
    gpu_class::kPmlCorner,
    gpu_class::kPmlAlongX,
    gpu_class::kPmlAlongX.without_slots(),
    gpu_class::kPmlAlongY,
    gpu_class::kPmlAlongY.without_slots(),
    gpu_class::kAnisotropic,
    gpu_class::kAnisotropic.without_slots(),
    gpu_class::kOnePole,
    gpu_class::kOnePole.without_slots(),
    gpu_class::kLossy,
    gpu_class::kPlain,
    gpu_class::kPlain.without_slots(),
    gpu_class::kUniform,
};
inline constexpr int kGpuClassCount = kGpuClasses.size();

// A kernel steps the classes from first_class_of() up to end_class_of().
constexpr int first_class_of(TileKernel kernel) {
  return static_cast<int>(std::ranges::lower_bound(kGpuClasses, kernel, {}, &GpuClass::kernel) - kGpuClasses.begin());
}
constexpr int end_class_of(TileKernel kernel) {
  return static_cast<int>(std::ranges::upper_bound(kGpuClasses, kernel, {}, &GpuClass::kernel) - kGpuClasses.begin());
}
static_assert(std::ranges::is_sorted(kGpuClasses, {}, &GpuClass::kernel), "a kernel's classes must be neighbours");

}  // namespace wavetile
