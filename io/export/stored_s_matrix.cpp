// Finds the names of a stored S-matrix's rows, and leaves out the padding that a sweep adds to its smaller points.
#include "io/export/stored_s_matrix.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <sstream>

#include "io/text/text.h"
#include "solver/s_matrix/inputs.h"

namespace wavetile {
namespace {

PointArray s_matrix_array(SavedResult& result, const std::string& name) {
  return result.array(fmt::format("{}/{}", kSMatrixGroup, name));
}

std::vector<double> without_padding(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

// Empty if the ports were found, and have other names at other points.
std::vector<std::string> stored_port_names(SavedResult& result, Index point) {
  std::vector<std::string> names;
  if (std::ranges::count(result.file().attribute_names(kSMatrixGroup), "ports") > 0) {
    std::istringstream words(std::get<std::string>(result.file().attribute(kSMatrixGroup, "ports")));
    names.assign(std::istream_iterator<std::string>(words), {});
  } else if (const std::optional<SMatrixSpec> spec = result.model_at(point).s_matrix) {
    std::ranges::transform(spec->ports, std::back_inserter(names), &PortSpec::name);
  }
  return names;
}

// A port's name stands for all of its modes, and NAME_modeN for one.
std::vector<std::size_t> rows_named(const std::vector<std::string>& names, const std::vector<Port>& ports,
                                    const SavedResult& result) {
  std::vector<std::size_t> rows(names.empty() ? ports.size() : 0);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::string> known(ports.size());
  std::ranges::transform(ports, known.begin(), [](const Port& port) { return input_label(port.name, port.mode); });
  for (const std::string& name : names) {
    const std::size_t before = rows.size();
    for (std::size_t row = 0; row < ports.size(); ++row) {
      if (name != ports[row].name && name != fmt::format("{}_mode{}", ports[row].name, ports[row].mode)) continue;
      if (std::ranges::count(rows, row) > 0) result.refuse(fmt::format("{} is named twice", in_quotes(known[row])));
      rows.push_back(row);
    }
    if (rows.size() == before) {
      result.refuse(fmt::format("it has no port {}; {}", in_quotes(name), suggestion(name, known)));
    }
  }
  return rows;
}

}  // namespace

bool has_s_matrix(SavedResult& result) { return result.file().contains(std::string(kSMatrixGroup) + "/s"); }

std::vector<Port> stored_ports(SavedResult& result, Index point) {
  const std::vector<std::string> names = stored_port_names(result, point);
  const auto read = [&](const char* name) {
    return without_padding(s_matrix_array(result, name).read<double>(result.indices_of(point)));
  };
  const std::vector<double> numbers = read("port"), modes = read("mode");
  std::vector<Port> ports;
  for (std::size_t row = 0; row < std::min(numbers.size(), modes.size()); ++row) {
    const Index port = std::llround(numbers[row]);
    ports.push_back({0 <= port && port < std::ssize(names) ? names[port] : fmt::format("port{}", port + 1),
                     static_cast<int>(std::lround(modes[row]))});
  }
  return ports;
}

std::vector<SMatrix> stored_s_matrices(SavedResult& result, const std::vector<std::string>& names) {
  const PointArray stored = s_matrix_array(result, "s");
  std::vector<SMatrix> matrices;
  for (Index point = 0; point < result.points(); ++point) {
    const Extents indices = result.indices_of(point);
    const std::vector<Port> ports = stored_ports(result, point);
    const std::vector<std::size_t> rows = rows_named(names, ports, result);
    SMatrix& matrix = matrices.emplace_back(SMatrix{.first_point = point});
    matrix.frequencies = without_padding(s_matrix_array(result, "frequency").read<double>(indices));
    const std::vector<Complex> s = stored.read<Complex>(
        indices, {0, 0, 0}, {std::ssize(matrix.frequencies), std::ssize(ports), std::ssize(ports)});
    for (const std::size_t from : rows) {
      matrix.ports.push_back(ports[from]);
      std::vector<Complex>& column = matrix.columns.emplace_back();
      for (std::size_t f = 0; f < matrix.frequencies.size(); ++f) {
        for (const std::size_t to : rows) column.push_back(s[(f * ports.size() + to) * ports.size() + from]);
      }
    }
  }
  return matrices;
}

}  // namespace wavetile
