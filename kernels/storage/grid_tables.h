// How a rectangle of the grid is laid out in a device's memory. Kernels count cells from that rectangle's corner.
//
// All that changes in time is one array of floats, the state. It has one part, or under a Bloch phase a real and an
// imaginary part. Each part holds the dense planes u, v and z, then the pages of each paged array, then the states of
// the surface elements.
#pragma once

#include <cstdint>

#include "kernels/physics/equations.h"
#include "kernels/rect.h"

namespace wavetile {

// A page is a square of cells, and the unit in which optional terms are stored.
inline constexpr int kPageSide = 32;
inline constexpr int kPageCells = kPageSide * kPageSide;
// A quad is four neighbouring cells of a row, which one 16-byte access moves.
inline constexpr int kQuad = 4;

// The order of the dense planes in the state, and of the three quads in a slot.
inline constexpr int kPlaneU = YeeTerm::kU, kPlaneV = YeeTerm::kV, kPlaneZ = YeeTerm::kZ;
inline constexpr int kDensePlanes = YeeTerm::kStates;
inline constexpr int kSlotFloats = kDensePlanes * kQuad;

// The size of the stored rectangle, margins included. Both sides are multiples of kPageSide.
struct Frame {
  int width = 0, height = 0;

  [[nodiscard]] WAVETILE_INLINE Index plane_size() const { return Index{width} * height; }
  [[nodiscard]] WAVETILE_INLINE Index cell(int x, int y) const { return Index{y} * width + x; }
  [[nodiscard]] WAVETILE_INLINE Index page_count() const { return plane_size() / kPageCells; }
  [[nodiscard]] WAVETILE_INLINE Index page(int x, int y) const { return Index{y >> 5} * (width >> 5) + (x >> 5); }
  [[nodiscard]] static WAVETILE_INLINE int in_page(int x, int y) { return (y & 31) * kPageSide + (x & 31); }
};

// The coefficients and state of one term or pole, stored only for the pages that need them. A page holds its planes one
// after another. Page 0 stands in for all absent pages: its coefficients are neutral, its state is zero, and it is
// never written.
struct PagedArray {
  const std::int32_t* pages = nullptr;  // the page table: for each page of the frame, its number in this array
  const float* coefficients = nullptr;
  Index state = 0;  // the offset of page 0's state within a part
  int coefficient_planes = 0, state_planes = 0;

  [[nodiscard]] WAVETILE_INLINE const float* coefficient(std::int32_t page, int plane, int in_page) const {
    return coefficients + (Index{page} * coefficient_planes + plane) * kPageCells + in_page;
  }
  [[nodiscard]] WAVETILE_INLINE Index state_offset(std::int32_t page, int plane, int in_page) const {
    return state + (Index{page} * state_planes + plane) * kPageCells + in_page;
  }
};

// The paged arrays are numbered: first one for each of PagedTerms, and then one for each pole.
template <class T>
inline constexpr int kArrayOf = PagedTerms::kNumberOf<T>;
inline constexpr int kTermArrays = PagedTerms::kCount;
inline int array_of_pole(int pole) { return kTermArrays + pole; }

// One pole, with the planes that PoleTerm declares.
struct PoleArray {
  PagedArray array;
  PoleConstants constants;
};

// Within any this many rows of a column of quads, no quad without a slot lies between two that have one. A GPU thread
// can then reach the slots of all its rows from one address.
inline constexpr int kUnbrokenSlotRows = 8;

// A slot is the place in a pass's drive or record that belongs to one quad. This paged table numbers the quads that
// have one from 1, going up each column of quads, and gives 0 for all others.
struct SlotMap {
  const std::int32_t* pages = nullptr;
  const std::int32_t* slots = nullptr;
  Index count = 0;

  [[nodiscard]] WAVETILE_INLINE const std::int32_t* at(const Frame& frame, int x, int y) const {
    return slots + (Index{pages[frame.page(x, y)]} * kPageCells + Frame::in_page(x, y)) / kQuad;
  }
};

// The PmlCoefficients for each column, or each row, of the frame.
struct PmlTable {
  const float* scale = nullptr;
  const float* decay = nullptr;
  const float* coupling = nullptr;
};
struct PmlAxis {
  PmlTable centres, faces;

  [[nodiscard]] WAVETILE_INLINE const PmlTable& at(PmlPoints points) const {
    return points == PmlPoints::kFaces ? faces : centres;
  }
};

// Everything that the kernels read and that does not change from step to step. Pointers are to the device's memory.
struct GridTables {
  Frame frame;
  int parts = 1;
  Index part_size = 0;                      // in floats
  Rect live;                                // the cells outside it are behind a wall, and their fields stay zero
  Rect interior;                            // the cells that are not in the PML
  float aspect = 1;                         // (dx / dy)²
  const float* update = nullptr;            // the dense plane of the z field's update coefficient
  Features features = 0;                    // all that the medium and the PML have anywhere
  const Features* page_features = nullptr;  // for each page, the features of its cells and of the cells next to it
  PmlAxis pml_x, pml_y;
  PagedArray arrays[kTermArrays];
  const PoleArray* poles = nullptr;
  // 2 if any pole is on the in-plane fields, and otherwise 1. With 2, no pole on the z field has a polarization plane.
  int pole_components = 1;
  const Element* elements = nullptr;
  const ElementPole* element_poles = nullptr;
  SlotMap drive, probes;

  // The paged array of the term `T`, or of the term that declares the enum `T`.
  template <class T>
  [[nodiscard]] WAVETILE_INLINE const PagedArray& array() const {
    static_assert(kArrayOf<T> < kTermArrays, "the term is in none of the lists of equations.h");
    return arrays[kArrayOf<T>];
  }
};

}  // namespace wavetile
