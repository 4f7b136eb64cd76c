// Finds one cell's coefficients and state in the tables and in the state, and names them by their NarrowPlanes.
#pragma once

#include "kernels/narrow/cell_elements.h"
#include "kernels/narrow/narrow_cell.h"

namespace wavetile {

class StoredCell {
 public:
  WAVETILE_INLINE StoredCell(const GridTables& tables, CellPlace place)
      : tables_(tables), place_(place), page_(tables.frame.page(place.x, place.y)) {}

  // Calls visit(plane's index, value) for the update coefficient and for each coefficient of the terms with a feature
  // in `wanted`. Returns the features of those that are not neutral here.
  template <class Visit>
  [[nodiscard]] WAVETILE_INLINE Features visit_coefficients(Features wanted, Visit visit) const {
    visit(narrow_plane(YeeTerm::kUpdate), tables_.update[tables_.frame.cell(place_.x, place_.y)]);
    Features features = 0;
    if ((wanted & kPmlX) != 0 && visit_pml(kAxisX, visit)) features |= kPmlX;
    if ((wanted & kPmlY) != 0 && visit_pml(kAxisY, visit)) features |= kPmlY;
    SteppedTerms::for_each([&]<class T>(T) {
      if constexpr (T::kCoefficients > 0) {
        if ((wanted & T::kFeature) == 0) return;
        WAVETILE_UNROLL
        for (int plane = 0; plane < T::kCoefficients; ++plane) {
          const float value = coefficient(tables_.array<T>(), plane);
          visit(narrow_plane(static_cast<typename T::Coefficient>(plane)), value);
          if (value != T::kNeutral) features |= T::kFeature;
        }
      }
    });
    return features;
  }

  // Calls visit(plane's index, offset in a part of the state) for u, v and z, and for the state that the terms with a
  // feature in `wanted` store here.
  template <class Visit>
  WAVETILE_INLINE void visit_state(Features wanted, Visit visit) const {
    WAVETILE_UNROLL
    for (int plane = 0; plane < kDensePlanes; ++plane) {
      visit(narrow_plane(static_cast<YeeTerm::State>(plane)),
            plane * tables_.frame.plane_size() + tables_.frame.cell(place_.x, place_.y));
    }
    SteppedTerms::for_each([&]<class T>(T) {
      if constexpr (T::kStates > 0) {
        if ((wanted & T::kFeature) == 0 || !is_in(tables_.array<T>())) return;
        WAVETILE_UNROLL
        for (int plane = 0; plane < T::kStates; ++plane) {
          visit(narrow_plane(static_cast<typename T::State>(plane)), state_offset(tables_.array<T>(), plane));
        }
      }
    });
  }

  [[nodiscard]] WAVETILE_INLINE bool is_in(const PagedArray& array) const { return array.pages[page_] != 0; }
  [[nodiscard]] WAVETILE_INLINE float coefficient(const PagedArray& array, int plane) const {
    return *array.coefficient(array.pages[page_], plane, Frame::in_page(place_.x, place_.y));
  }
  [[nodiscard]] WAVETILE_INLINE Index state_offset(const PagedArray& array, int plane) const {
    return array.state_offset(array.pages[page_], plane, Frame::in_page(place_.x, place_.y));
  }

  // Whether the pole has any strength here. Where it has none, its state stays zero.
  [[nodiscard]] WAVETILE_INLINE bool has_pole(const PagedArray& pole) const {
    if (pole.coefficient_planes == 0) return false;
    const float first = coefficient(pole, 0), last = coefficient(pole, pole.coefficient_planes - 1);
    return first != 0 || last != 0;
  }

  // A binary search among all the `total` elements, which are sorted by row and then column.
  [[nodiscard]] WAVETILE_INLINE CellElements elements(int total) const {
    if (total == 0 || !is_in(tables_.array<SurfaceTerm>())) return {};
    const Element* all = tables_.elements;
    int first = 0;
    for (int end = total; first < end;) {
      const int middle = (first + end) / 2;
      if (all[middle].y < place_.y || (all[middle].y == place_.y && all[middle].x < place_.x)) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    int end = first;
    while (end < total && all[end].x == place_.x && all[end].y == place_.y) ++end;
    return {all + first, end - first};
  }

  // Where the cell's u is in the first step of the drive or the record, or -1 if it has no slot.
  [[nodiscard]] WAVETILE_INLINE Index slot_offset_in(const SlotMap& map, int part) const {
    const std::int32_t slot = map.count > 0 ? *map.at(tables_.frame, place_.x, place_.y) : 0;
    return slot == 0 ? -1 : slot_offset(map, tables_.parts, 0, part, slot) + place_.x % kQuad;
  }

 private:
  // Returns whether the cell is in the PML.
  template <class Visit>
  [[nodiscard]] WAVETILE_INLINE bool visit_pml(int axis, Visit visit) const {
    const int n = axis == kAxisX ? place_.x : place_.y;
    const auto visit_points = [&](PmlPoints points) {
      const PmlTable& table = (axis == kAxisX ? tables_.pml_x : tables_.pml_y).at(points);
      const PmlCoefficients<float> pml{table.scale[n], table.decay[n], table.coupling[n]};
      visit(narrow_plane(NarrowTerm::pml_plane(axis, points, 0)), pml.scale);
      visit(narrow_plane(NarrowTerm::pml_plane(axis, points, 1)), pml.decay);
      visit(narrow_plane(NarrowTerm::pml_plane(axis, points, 2)), pml.coupling);
      return pml.scale != 1 || pml.coupling != 0;
    };
    const bool at_centres = visit_points(PmlPoints::kCentres), at_faces = visit_points(PmlPoints::kFaces);
    return at_centres || at_faces;
  }

  const GridTables& tables_;
  CellPlace place_;
  Index page_;
};

// The floats from one step of the drive or the record to the next.
WAVETILE_INLINE Index slot_floats_a_step(const SlotMap& map, int parts) { return slot_offset(map, parts, 1, 0, 1); }

}  // namespace wavetile
