// Makes the datasets under /view: virtual datasets for real fields, and copies of the parts of small complex ones.
#include "io/result/views.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "io/hdf5/dataset.h"

namespace wavetile {
namespace {

using hdf5::Dataset;

constexpr const char* kPermittivityPath = "/grid/permittivity";

struct FrameUnit {
  const char* name;
  double size;
};

// Chooses a unit in which the frames' times or frequencies are not tiny numbers, because ParaView merges frames that
// are less than 1e-7 apart.
FrameUnit frame_unit(bool is_time, double largest) {
  if (is_time) return largest < 1e-10 ? FrameUnit{"fs", 1e-15} : FrameUnit{"ns", 1e-9};
  if (largest >= 1e12) return {"THz", 1e12};
  return largest >= 1e9 ? FrameUnit{"GHz", 1e9} : FrameUnit{"MHz", 1e6};
}

// A dataset that varies over a sweep has extra dimensions. It fails this test, and so gets no view.
bool has_rank(hdf5::File& file, const std::string& path, std::size_t rank) {
  return file.is_dataset(path) && Dataset::open(file, path).layout().extents.size() == rank;
}

std::string last_name_of(const Dataset& dataset) {
  const std::string& path = dataset.layout().path;
  return path.substr(path.rfind('/') + 1);
}

ViewAxis read_axis(hdf5::File& file, const std::string& path, double step_if_single) {
  const std::vector<double> points = Dataset::open(file, path).read<double>();
  const Index count = std::ssize(points);
  if (count == 0) return {};
  const double step = count > 1 ? (points.back() - points.front()) / static_cast<double>(count - 1) : step_if_single;
  return {count, points.front(), step};
}

// Where `part` begins in `whole`, if it consists of every `stride`-th of its points. A projection's points do not.
std::optional<Index> offset_in(const ViewAxis& whole, const ViewAxis& part, Index stride) {
  const auto is_at = [&](Index point, Index index) {
    return std::abs((part.origin + point * part.step - whole.origin) / whole.step - index) < 1e-3;
  };
  const Index offset = std::llround((part.origin - whole.origin) / whole.step);
  if (stride < 1 || !is_at(0, offset) || !is_at(part.count - 1, offset + (part.count - 1) * stride))
    return std::nullopt;
  if (offset < 0 || offset + (part.count - 1) * stride >= whole.count) return std::nullopt;
  return offset;
}

// Copies the real part, the imaginary part and the magnitude of a plane of `source` into three datasets. It works on a
// few rows at a time, so that the memory needed does not grow with the grid.
std::vector<ViewArray> copy_complex_parts(hdf5::File& file, const Dataset& source, const Extents& shape, Extents offset,
                                          const ViewArray& whole) {
  using Value = std::complex<float>;  // as it is stored, since HDF5 converts compounds very slowly
  static constexpr std::array<std::pair<const char*, float (*)(Value)>, 3> kParts{{
      {"_real", [](Value value) { return value.real(); }},
      {"_imag", [](Value value) { return value.imag(); }},
      {"_magnitude", [](Value value) { return static_cast<float>(std::sqrt(std::norm(std::complex<double>(value)))); }},
  }};
  std::vector<ViewArray> arrays;
  std::vector<Dataset> copies;
  for (const auto& [ending, take] : kParts) {
    arrays.push_back({whole.name + ending, whole.dataset + ending, sizeof(float)});
    copies.push_back(Dataset::create(file, {arrays.back().dataset, ValueType::kFloat, shape, source.layout().units}));
  }
  const Index band_rows = ceil_div(Index{1} << 18, shape[2]);
  for (Index row = 0; row < shape[1]; row += band_rows, offset.end()[-2] += band_rows) {
    const Extents band{1, std::min(band_rows, shape[1] - row), shape[2]};
    const std::vector<Value> values = source.read<Value>(offset, {band.end() - std::ssize(offset), band.end()});
    std::vector<float> part(values.size());
    for (std::size_t n = 0; n < kParts.size(); ++n) {
      std::ranges::transform(values, part.begin(), kParts[n].second);
      copies[n].write({0, row, 0}, band, part.data());
    }
  }
  for (Dataset& copy : copies) copy.close();
  return arrays;
}

// Adds to the group `folder` the plane of `source` that starts at `offset` and has the view's size, and appends the new
// datasets to `arrays`. Of a real plane it may take only every `stride`-th point.
void add_plane(hdf5::File& file, const View& view, const Dataset& source, const Extents& offset,
               const std::string& folder, std::vector<ViewArray>& arrays, Index stride = 1) {
  const DatasetLayout& layout = source.layout();
  const std::string name = last_name_of(source);
  const ViewArray array{name, folder + "/" + name, bytes_of(layout.type)};
  const Extents shape{1, view.y.count, view.x.count};
  if (is_complex(layout.type)) {
    std::ranges::move(copy_complex_parts(file, source, shape, offset, array), std::back_inserter(arrays));
  } else {
    source.create_virtual(array.dataset, shape, offset, {shape.end() - std::ssize(offset), shape.end()}, stride);
    arrays.push_back(array);
  }
}

// Where a field's values begin in the file, if it is to be shown in place.
std::optional<Index> offset_if_in_place(const Dataset& field) {
  const DatasetLayout& layout = field.layout();
  if (layout.grows || layout.type != ValueType::kComplexFloat) return std::nullopt;
  const auto [offset, bytes] = field.full_blocks_from(0).at(0);
  const bool is_in_place =
      is_shown_in_place(static_cast<double>(count_of(layout.extents)), static_cast<double>(offset + bytes));
  return is_in_place ? std::optional(offset) : std::nullopt;
}

View add_grid_view(hdf5::File& file) {
  View view{.name = "grid", .frames = {{}}};
  view.y = read_axis(file, "/grid/y", read_axis(file, "/grid/x", 1).step);
  view.x = read_axis(file, "/grid/x", view.y.step);
  add_plane(file, view, Dataset::open(file, kPermittivityPath), {0, 0}, "/view/grid", view.frames[0].arrays);
  return view;
}

std::vector<Dataset> open_fields(hdf5::File& file, const std::string& group, const View& view) {
  std::vector<Dataset> fields;
  for (const std::string& name : file.children(group)) {
    const std::string path = std::string(group).append("/").append(name);
    if (!file.is_dataset(path)) continue;
    Dataset field = Dataset::open(file, path);
    const Extents& extents = field.layout().extents;
    const bool fits = extents.size() == 3 && extents[1] == view.y.count && extents[2] == view.x.count;
    if (fits && count_of(extents) > 0) fields.push_back(std::move(field));
  }
  return fields;
}

// Maps each time or frequency to its index. In an unfinished result, it leaves out those that some field lacks.
std::map<double, Index> frames_of(const Dataset& axis, const std::vector<Dataset>& fields) {
  const std::vector<double> positions = axis.read<double>();
  Index count = fields.empty() ? 0 : std::ssize(positions);
  for (const Dataset& field : fields) count = std::min(count, field.layout().extents[0]);
  std::map<double, Index> frames;
  for (Index n = 0; n < count; ++n) frames.emplace(positions[n], n);
  return frames;
}

// A view without frames means that the monitor has nothing to show.
View add_monitor_view(hdf5::File& file, const View& grid, const std::string& name) {
  const std::string own = "/monitors/" + name;
  const std::string group = file.contains(own + "/field") ? own + "/field" : own;  // where resonances have their fields
  const bool over_time = file.is_dataset(group + "/time");
  const std::string axis = group + (over_time ? "/time" : "/frequency");
  if (!has_rank(file, group + "/x", 1) || !has_rank(file, group + "/y", 1) || !has_rank(file, axis, 1)) return {};

  View view{name, read_axis(file, group + "/x", grid.x.step), read_axis(file, group + "/y", grid.y.step)};
  const std::vector<Dataset> fields = open_fields(file, group, view);
  const std::map<double, Index> frames = frames_of(Dataset::open(file, axis), fields);
  if (frames.empty()) return {};
  const FrameUnit unit = frame_unit(over_time, frames.rbegin()->first);
  view.unit = unit.name;

  const std::string folder = "/view/" + name;
  std::vector<ViewArray> backdrop;
  const Index stride = std::llround(std::max(view.x.step / grid.x.step, view.y.step / grid.y.step));
  if (const auto column = offset_in(grid.x, view.x, stride), row = offset_in(grid.y, view.y, stride); column && row) {
    add_plane(file, view, Dataset::open(file, kPermittivityPath), {*row, *column}, folder, backdrop, stride);
  }
  for (const auto& [position, index] : frames) {
    ViewFrame& frame = view.frames.emplace_back(ViewFrame{position / unit.size});
    for (const Dataset& field : fields) {
      if (const std::optional<Index> offset = offset_if_in_place(field)) {
        const Index frame_bytes = view.x.count * view.y.count * bytes_of(field.layout().type);
        frame.arrays.push_back({last_name_of(field), "", sizeof(float), *offset + index * frame_bytes});
      } else {
        add_plane(file, view, field, {index, 0, 0}, folder + "/" + std::to_string(index), frame.arrays);
      }
    }
    frame.arrays.insert(frame.arrays.end(), backdrop.begin(), backdrop.end());
  }
  return view;
}

}  // namespace

std::vector<View> add_views(hdf5::File& file) {
  if (!has_rank(file, "/grid/x", 1) || !has_rank(file, "/grid/y", 1) || !has_rank(file, kPermittivityPath, 2))
    return {};
  std::vector<View> views{add_grid_view(file)};
  if (!file.contains("/monitors")) return views;
  for (const std::string& name : file.children("/monitors")) {
    View view = add_monitor_view(file, views[0], name);
    if (!view.frames.empty()) views.push_back(std::move(view));
  }
  return views;
}

}  // namespace wavetile
