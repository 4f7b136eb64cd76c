// Sorts a tile's elements into groups with the same poles, and transposes their coefficients and states.
#include "kernels/cpu/tile_elements.h"

#include <algorithm>
#include <span>

#include "kernels/cpu/tile_arrays.h"

namespace wavetile::cpu {
namespace {

// Where each row of `cells` begins in a list that is sorted by row.
template <class Item, class RowOf>
std::vector<std::int32_t> row_starts_of(const std::vector<Item>& items, const Rect& cells, RowOf row_of) {
  std::vector<std::int32_t> starts;
  for (Index y = cells.y0; y <= cells.y1; ++y)
    starts.push_back(static_cast<std::int32_t>(std::ranges::lower_bound(items, y, {}, row_of) - items.begin()));
  return starts;
}

}  // namespace

TileElements::TileElements(const Tile& tile, const GridTables& tables, const TileLists& lists, const Rect& cells,
                           Index row_size) {
  if ((tile.features & kSurface) == 0) return;
  const auto in_ring = [&](SurfaceTerm::Work plane, int x, int y) {
    return static_cast<std::int32_t>(y % ring_rows(lists.depth) * row_size + ring_plane(plane) * kPitch + x - cells.x0);
  };
  struct Place {
    Index group, number;
  };
  const std::span entries(lists.elements + tile.elements.first, tile.elements.count);
  std::vector<Place> places;
  for (const TileElement& entry : entries) {
    const Element& element = tables.elements[entry.element];
    const std::span poles(tables.element_poles + element.first_pole, element.pole_count);
    auto group = std::ranges::find_if(groups_, [&](const Group& one) {
      return std::ranges::equal(one.poles, poles, {}, {}, &ElementPole::constants);
    });
    if (group == groups_.end()) {
      group = groups_.emplace(group);
      for (const ElementPole& pole : poles) group->poles.push_back(pole.constants);
    }
    places.push_back({group - groups_.begin(), std::ssize(group->elements)});
    group->elements.push_back(&element);
    group->inputs.push_back({in_ring(SurfaceTerm::kChangeU, element.x, element.y),
                             in_ring(SurfaceTerm::kChangeV, element.v_x, element.v_y), element.u_weight,
                             element.v_weight, static_cast<std::int32_t>(element.x - cells.x0)});
  }
  for (Group& group : groups_) add_view(group, tables, cells);

  for (SurfacePoint point : std::span(lists.points + tile.points.first, tile.points.count)) {
    const std::span weights(lists.weights + point.first_weight, point.weight_count);
    point.first_weight = std::ssize(weights_);
    points_.push_back(point);
    for (const auto& [state, weight] : weights) {
      const Place place = places[std::ranges::lower_bound(entries, state, {}, &TileElement::state) - entries.begin()];
      weights_.push_back({static_cast<std::int32_t>(views_[place.group].state + place.number), weight});
    }
  }
  row_starts_ = row_starts_of(points_, cells, &SurfacePoint::y);
  lists_ = {static_cast<int>(cells.y0),
            {views_.data(), views_.data() + views_.size()},
            points_.data(),
            row_starts_.data(),
            weights_.data()};
}

void TileElements::add_view(Group& group, const GridTables& tables, const Rect& cells) {
  const auto pole_count = static_cast<int>(group.poles.size());
  const Index stride = std::ssize(group.elements) + kChunk;
  group.coefficients.resize((ElementGroup::kStrengths + pole_count) * stride);
  for (Index n = 0; const Element* element : group.elements) {
    float* coefficients = &group.coefficients[n++];
    coefficients[ElementGroup::kUpdate * stride] = element->update;
    coefficients[ElementGroup::kLoss * stride] = element->loss;
    for (int p = 0; p < pole_count; ++p)
      coefficients[(ElementGroup::kStrengths + p) * stride] = tables.element_poles[element->first_pole + p].strength;
  }
  group.row_starts = row_starts_of(group.elements, cells, &Element::y);
  views_.push_back({group.poles.data(), pole_count, stride, group.inputs.data(), group.coefficients.data(), state_size_,
                    group.row_starts.data()});
  state_size_ += (views_.back().change_plane() + 1) * stride;
}

// Calls visit(element, offset, stride) with the place of each element's state in a thread's copy.
template <class Visit>
void TileElements::for_each_element(Visit visit) const {
  for (std::size_t g = 0; g < groups_.size(); ++g) {
    for (Index offset = views_[g].state; const Element* element : groups_[g].elements)
      visit(*element, offset++, views_[g].stride);
  }
}

void TileElements::load(const float* from, float* states) const {
  for_each_element([&](const Element& element, Index offset, Index stride) {
    for (int n = 0; n < element.state_size(); ++n) states[offset + n * stride] = from[element.state + n];
  });
}

void TileElements::store(const float* states, const Tile& own, float* to) const {
  for_each_element([&](const Element& element, Index offset, Index stride) {
    if (!own.owns(element.x, element.y)) return;
    for (int n = 0; n < element.state_size(); ++n) to[element.state + n] = states[offset + n * stride];
  });
}

}  // namespace wavetile::cpu
