// Cuts the tiles, lists the poles and surface elements within each one's halo, and uploads the lists.
#include "solver/plan/tiling.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <ranges>
#include <tuple>

namespace wavetile {
namespace {

// The lists of TileLists while they are built. `reach` is a tile with its halo.
struct HostLists {
  std::vector<std::int32_t> poles;
  std::vector<TileElement> elements;
  std::vector<SurfacePoint> points;
  std::vector<ElementWeight> weights;

  void add_poles(const Layout& layout, const Rect& reach, Features features) {
    for (int pole = 0; array_of_pole(pole) < std::ssize(layout.arrays); ++pole) {
      const HostArray& array = layout.arrays[array_of_pole(pole)];
      if ((features & array.shape.feature) == 0) continue;
      bool is_there = false;
      for_each_page(layout.patch.frame(), reach, [&](Index page) { is_there |= array.pages[page] != 0; });
      if (is_there) poles.push_back(pole);
    }
  }

  void list_poles(const Layout& layout, const Rect& reach, Tile& tile) {
    tile.poles.first = static_cast<int>(poles.size());
    add_poles(layout, reach, tile.features & kZPoles);
    tile.z_poles = static_cast<int>(std::ssize(poles) - tile.poles.first);
    add_poles(layout, reach, tile.features & kInPlaneMedia);
    tile.poles.count = static_cast<int>(std::ssize(poles) - tile.poles.first);
  }

  // A point sums its elements in their order in the layout, which is the same in every tile and every period. So it has
  // the same bits in all of them.
  void list_surface(const Layout& layout, const Rect& reach, Tile& tile) {
    struct Share {
      std::tuple<int, int, int> y_x_axis;
      ElementWeight weight;
    };
    std::vector<Share> shares;
    tile.elements.first = static_cast<int>(elements.size());
    int state = 0;
    for (Index y = reach.y0; y < reach.y1; ++y) {
      for (const Element& element : layout.elements_in(y, reach.x0, reach.x1)) {
        if (!reach.contains(element.v_x, element.v_y)) continue;
        elements.push_back({static_cast<std::int32_t>(&element - layout.elements.data()), state});
        if (element.u_weight != 0) shares.push_back({{element.y, element.x, 0}, {state, element.u_weight}});
        if (element.v_weight != 0) shares.push_back({{element.v_y, element.v_x, 1}, {state, element.v_weight}});
        state += element.state_size();
        tile.surface.most_poles = std::max(tile.surface.most_poles, element.pole_count);
      }
    }
    tile.elements.count = static_cast<int>(std::ssize(elements) - tile.elements.first);
    tile.surface.states = state;
    tile.surface.first_weight = static_cast<int>(weights.size());
    tile.surface.weights = static_cast<int>(shares.size());

    std::ranges::stable_sort(shares, {}, &Share::y_x_axis);
    tile.points.first = static_cast<int>(points.size());
    for (Index n = 0; n < std::ssize(shares); ++n) {
      if (n == 0 || shares[n].y_x_axis != shares[n - 1].y_x_axis) {
        const auto [y, x, axis] = shares[n].y_x_axis;
        points.push_back({.x = x, .y = y, .axis = axis, .first_weight = std::ssize(weights)});
      }
      weights.push_back(shares[n].weight);
      ++points.back().weight_count;
    }
    tile.points.count = static_cast<int>(std::ssize(points) - tile.points.first);
  }
};

// Tile::media_warps, for a tile that is not resident.
std::int32_t media_warps_of(const Tile& tile, const Plan& plan, const Rect& reach, int depth) {
  const Frame frame = plan.patch().frame();
  const Index bottom = halo_bottom(tile.y0, depth, plan.tables().live);
  const int warp_rows = kGpuClasses[tile.tile_class].warp_rows();
  std::int32_t warps = 0;
  for_each_page(frame, reach, [&](Index page) {
    const Index first_row = page / (frame.width / kPageSide) * kPageSide - bottom;
    for (std::uint64_t rows = plan.layout().features.media_rows()[page]; rows != 0;) {
      const Index row = first_row + std::countr_zero(rows);
      const Index warp = floor_div(row, warp_rows);
      if (0 <= warp && warp < kGpuWarps) warps |= 1 << warp;
      rows &= ~std::uint64_t{0} << ((warp + 1) * warp_rows - first_row);
    }
  });
  return warps;
}

void raise_maxima(TileLists& lists, const Tile& tile) {
  const auto raise = [](int& most, int value) { most = std::max(most, value); };
  raise(lists.most_poles, tile.poles.count);
  raise(lists.most_surface.elements, tile.elements.count);
  raise(lists.most_surface.points, tile.points.count);
  raise(lists.most_surface.size.most_poles, tile.surface.most_poles);
  raise(lists.most_surface.size.states, tile.surface.states);
  raise(lists.most_surface.size.weights, tile.surface.weights);
}

}  // namespace

std::vector<Tile> cut_areas(Device& device, const RectIndex& features, std::span<const Rect> areas,
                            const CutRule& rule) {
  std::vector<Tile> tiles;
  for (const Rect& area : areas) {
    const std::vector<Tile> more = cut_into_tiles(device, features, area, rule);
    const auto middle = tiles.insert(tiles.end(), more.begin(), more.end());
    std::ranges::inplace_merge(tiles, middle, {}, &Tile::tile_class);
  }
  return tiles;
}

Tiling::Tiling(const Plan& plan, const RectIndex& features, std::span<const Rect> areas, const CutRule& rule,
               const PassOptions& options)
    : depth_(rule.depth) {
  Device& device = plan.device();
  HostLists host;
  TileLists lists{.depth = rule.depth};
  std::vector<Tile> tiles;
  for (Tile tile : cut_areas(device, features, areas, rule)) {
    const Rect reach = Rect{tile.x0, tile.y0, tile.x1, tile.y1}.grown(rule.depth);
    host.list_poles(plan.layout(), reach, tile);
    if (tile.features & kSurface) host.list_surface(plan.layout(), reach, tile);
    if (device.is_gpu() && (tile.features & kSparseMedia) != 0)
      tile.media_warps = media_warps_of(tile, plan, reach, rule.depth);
    raise_maxima(lists, tile);
    cost_ += tile.cost;
    for (; tile.part < plan.tables().parts; ++tile.part) tiles.push_back(tile);
    lists.class_ends[tile.tile_class] = static_cast<int>(tiles.size());
  }
  for (int number = 0, first = 0; number < kGpuClassCount; ++number) {
    const int end = lists.class_ends[number];
    if (end > 0) census_ += fmt::format("{}{} of class {}", first > 0 ? ", " : "", end - first, number);
    first = std::max(first, end);
  }
  tiles_ = Buffer<Tile>(device, tiles);
  poles_ = Buffer<std::int32_t>(device, host.poles);
  elements_ = Buffer<TileElement>(device, host.elements);
  points_ = Buffer<SurfacePoint>(device, host.points);
  weights_ = Buffer<ElementWeight>(device, host.weights);

  lists.tiles = tiles_.data();
  lists.count = tiles_.size();
  lists.is_resident = is_resident_ = rule.is_resident && can_be_resident(tiles, tiles_at_once(device));
  lists.poles = poles_.data();
  lists.elements = elements_.data();
  lists.points = points_.data();
  lists.weights = weights_.data();
  std::ranges::fill(lists.marked_poles, plan.absent_pole());
  std::ranges::copy(plan.poles() | std::views::take(kMarkedPoles), lists.marked_poles);
  const FeatureMap& map = plan.layout().features;
  runner_ = make_pass_runner(device, plan.tables(), lists, {map.rects(), map.of_rects(), features}, options);
}

}  // namespace wavetile
