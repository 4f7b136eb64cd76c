// One tile's surface elements, regrouped so that a CPU can step them in vectors.
#pragma once

#include <vector>

#include "kernels/cpu/simd/element_lists.h"

namespace wavetile::cpu {

class TileElements {
 public:
  // `cells` are those that the ring may hold. Row y of the frame is in the ring's row y mod ring_rows().
  TileElements(const Tile& tile, const GridTables& tables, const TileLists& lists, const Rect& cells, Index row_size);
  TileElements(const TileElements&) = delete;
  TileElements& operator=(const TileElements&) = delete;

  [[nodiscard]] const ElementLists& lists() const { return lists_; }
  // The floats that a thread needs for the elements' states.
  [[nodiscard]] Index state_size() const { return state_size_; }

  // These copy between a thread's `states` and one part of the grid's state. Only the elements in `own` are stored.
  void load(const float* from, float* states) const;
  void store(const float* states, const Tile& own, float* to) const;

 private:
  // The arrays behind an ElementGroup.
  struct Group {
    std::vector<PoleConstants> poles;
    std::vector<const Element*> elements;
    std::vector<ElementInput> inputs;
    std::vector<float> coefficients;
    std::vector<std::int32_t> row_starts;
  };

  void add_view(Group& group, const GridTables& tables, const Rect& cells);
  template <class Visit>
  void for_each_element(Visit visit) const;

  std::vector<Group> groups_;
  std::vector<ElementGroup> views_;
  std::vector<SurfacePoint> points_;
  std::vector<std::int32_t> row_starts_;
  std::vector<ElementWeight> weights_;
  Index state_size_ = 0;
  ElementLists lists_;
};

}  // namespace wavetile::cpu
