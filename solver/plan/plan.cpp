// Builds a plan: samples the medium band by band, gives each term the pages that need it, and uploads the tables.
#include "solver/plan/plan.h"

#include <algorithm>
#include <cmath>

#include "solver/model/interruption.h"

namespace wavetile {
namespace {

Rect moved_by(const Rect& cells, Index x, Index y) { return {cells.x0 + x, cells.y0 + y, cells.x1 + x, cells.y1 + y}; }

// Uploads values into a new buffer of `owner`.
template <class T>
const T* keep_on_device(Device& device, std::vector<Buffer<std::byte>>& owner, std::span<const T> values) {
  return reinterpret_cast<const T*>(owner.emplace_back(device, std::as_bytes(values)).data());
}

std::vector<float> neutral_page(const ArrayShape& shape) {
  return std::vector(Index{shape.coefficient_planes} * kPageCells, shape.neutral);
}

}  // namespace

Plan::Plan(const Scene& scene, double pml_shift, const Patch& patch, Device& device, const ShowPermittivity& show,
           std::vector<SampledBand> first_bands)
    : device_(device),
      pml_shift_(pml_shift),
      scales_(scene.model, scene.grid),
      damping_(scene, PmlDesign(scene, pml_shift)),
      media_(damping_.materials(), damping_.in_use(), scene.grid.dt, scene.model.format),
      layout_{.patch = patch, .features = FeatureMap(patch.frame())},
      update_{Buffer<float>(device, patch.frame().plane_size())},
      page_features_(device, patch.frame().page_count()) {
  for (const ArrayShape& shape : array_shapes(scene.grid.polarization, media_)) {
    layout_.arrays.push_back({.shape = shape, .pages = std::vector<std::int32_t>(patch.frame().page_count())});
    coefficients_.emplace_back().upload.add(neutral_page(shape), 0);
  }
  VariationMarker variation(patch.frame());
  const auto take = [&](SampledBand& band) {
    add_band(band);
    for (Index n = 0; n < std::ssize(band.pages); ++n) {
      const Rect cells = band.cells_of_page(n);
      variation.add(band.pages[n]->uniform, patch.x_of(cells.x0), patch.y_of(cells.y0), layout_.features);
    }
    if (!band.shown.empty()) show(band.shown, std::exchange(band.permittivity, {}));
  };
  Rect rest = patch.stored();
  for (SampledBand& band : first_bands) {
    take(band);
    rest.y0 = std::exchange(band, {}).cells.y1;
  }
  if (!rest.empty()) BandSampler{scene, patch, scales_, damping_, media_}.for_each_band(rest, device.threads(), take);
  add_pml(PmlDesign(scene, pml_shift));
  tables_.frame = patch.frame();
  tables_.parts = scene.grid.parts();
  tables_.live = patch.live();
  tables_.aspect = static_cast<float>(std::pow(scales_.dy_over_dx(), -2));
  tables_.update = update_.values.data();
  tables_.page_features = page_features_.data();
  tables_.pole_components = pole_components(scene.grid.polarization, media_);
  publish_coefficients();
  publish_layout();
  publish_features();
}

void Plan::add_band(const SampledBand& band) {
  for (Index n = 0; n < std::ssize(band.pages); ++n) {
    const Rect cells = patch().in_frame(band.cells_of_page(n));
    add_page(*band.pages[n], static_cast<int>(cells.x0), static_cast<int>(cells.y0));
  }
  update_.upload.send(device_);
  for (Coefficients& array : coefficients_) {
    throw_if_interrupted();
    array.upload.send(device_);
  }
}

void Plan::add_page(const SampledPage& sampled, int x, int y) {
  const PageCoefficients& page = sampled.coefficients;
  const Index place = patch().frame().page(x, y);
  update_.upload.add(page.update, patch().frame().cell(x, y), sampled.is_shared);
  for (int n = 0; n < std::ssize(layout_.arrays); ++n) {
    HostArray& array = layout_.arrays[n];
    const auto given = std::ranges::find(page.arrays, n, &ArrayPage::array);
    const bool is_given = given != page.arrays.end();
    if (is_given && array.pages[place] == 0) {
      array.pages[place] = array.page_count++;
      ++revision_.layout;
    }
    const Index offset = Index{array.pages[place]} * array.shape.coefficient_planes * kPageCells;
    if (is_given) {
      coefficients_[n].upload.add(given->coefficients, offset, sampled.is_shared);
    } else if (offset != 0) {
      coefficients_[n].upload.add(neutral_page(array.shape), offset);
    }
    if (!is_given) continue;
    Rect needed = moved_by(given->needed, x, y);
    const Features marks = array.shape.feature | array.shape.hints;
    if (needs_mark(marks, x, y, needed)) layout_.features.mark(needed, marks);
  }
  // A rewrite does not look at what the page's neighbours hold.
  if (Rect whole; !whole_pages_.empty() && needs_mark(kVaried, x, y, whole)) layout_.features.mark(whole, kVaried);
  add_elements(page, x, y);
}

// The constructor marks only the cells that need a feature. A rewrite marks the whole page, once, so that the marks do
// not pile up when it is repeated.
bool Plan::needs_mark(Features feature, int x, int y, Rect& needed) {
  if (whole_pages_.empty()) return true;
  Features& marked = whole_pages_[patch().frame().page(x, y)];
  if ((marked & feature) == feature) return false;
  marked |= feature;
  // An element's two links may lie one cell to the left of its page, and one above.
  needed = feature == kSurface ? Rect{x - 1, y, x + kPageSide, y + kPageSide + 1} : page_at(x, y);
  ++revision_.features;
  return true;
}

void Plan::add_elements(const PageCoefficients& page, int x, int y) {
  if (page.elements.empty()) return;
  ++revision_.layout;
  Rect needed;
  for (Element element : page.elements) {
    element.x += x;
    element.v_x += x;
    element.y += y;
    element.v_y += y;
    element.first_pole += static_cast<int>(element_poles_.size());
    layout_.elements.push_back(element);
    needed = needed.joined({element.v_x, element.y, element.x + 1, element.v_y + 1});
  }
  element_poles_.insert(element_poles_.end(), page.element_poles.begin(), page.element_poles.end());
  if (needs_mark(kSurface, x, y, needed)) cover(kArrayOf<SurfaceTerm>, needed);
}

void Plan::cover(int array, const Rect& cells) {
  HostArray& covered = layout_.arrays[array];
  for_each_page(patch().frame(), cells, [&](Index page) {
    if (covered.pages[page] == 0) covered.pages[page] = covered.page_count++;
  });
  layout_.features.mark(cells, covered.shape.feature);
}

void Plan::add_pml(const PmlDesign& design) {
  const Rect& stored = patch().stored();
  for (const bool along_x : {true, false}) {
    for (const Rect& strip : patch().pml_strips(along_x))
      cover(along_x ? kArrayOf<PmlXTerm> : kArrayOf<PmlYTerm>, strip);
    const auto table = [&](bool at_faces) {
      const PmlProfile profile =
          design.profile(along_x, at_faces, along_x ? stored.x0 : stored.y0, along_x ? stored.x1 : stored.y1);
      return PmlTable{keep_on_device<float>(device_, pml_tables_, profile.scale),
                      keep_on_device<float>(device_, pml_tables_, profile.decay),
                      keep_on_device<float>(device_, pml_tables_, profile.coupling)};
    };
    PmlAxis& axis = along_x ? tables_.pml_x : tables_.pml_y;
    axis = {table(false), table(true)};
  }
  tables_.interior = patch().in_frame(patch().grid().domain_cells());
}

void Plan::publish_coefficients() {
  update_.upload.place(device_, update_.values.data(), patch().frame().width);
  for (int n = 0; n < std::ssize(layout_.arrays); ++n) {
    throw_if_interrupted();
    auto& [values, upload] = coefficients_[n];
    const Index size = Index{layout_.arrays[n].page_count} * layout_.arrays[n].shape.coefficient_planes * kPageCells;
    if (values.size() < size) {
      const Buffer<float> earlier = std::exchange(values, Buffer<float>(device_, size));
      if (earlier.size() > 0) device_.copy(values.data(), earlier.data(), earlier.size() * sizeof(float));
    }
    upload.place(device_, values.data(), kPageSide);
  }
}

void Plan::publish_layout() {
  std::ranges::stable_sort(layout_.elements, {},
                           [](const Element& element) { return std::pair(element.y, element.x); });
  layout_.place_state();
  tables_.part_size = layout_.part_size;
  layout_tables_.clear();
  const auto keep = [&]<class T>(const std::vector<T>& values) {
    return keep_on_device<T>(device_, layout_tables_, values);
  };
  // A GPU may step a tile in a class that has more poles than the tile. Page 0 of any array's state is zero.
  absent_pole_.array = {keep(std::vector<std::int32_t>(patch().frame().page_count())),
                        keep(std::vector<float>(2 * kPageCells)), layout_.arrays[kArrayOf<PmlXTerm>].state, 2, 2};
  poles_.clear();
  for (int n = 0; n < std::ssize(layout_.arrays); ++n) {
    const HostArray& host = layout_.arrays[n];
    const PagedArray array{keep(host.pages), coefficients_[n].values.data(), host.state, host.shape.coefficient_planes,
                           host.shape.state_planes};
    if (n < kTermArrays) {
      tables_.arrays[n] = array;
    } else {
      poles_.push_back({array, media_.poles()[n - kTermArrays].constants});
    }
  }
  tables_.poles = keep(poles_);
  tables_.elements = keep(layout_.elements);
  tables_.element_poles = keep(element_poles_);
}

void Plan::publish_features() {
  for (const Features features : layout_.features.of_rects()) tables_.features |= features & ~(kSlots | kHints);
  page_features_.upload(layout_.features.of_pages());
}

}  // namespace wavetile
