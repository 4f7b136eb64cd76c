// Exports S-parameters in version 1 of the Touchstone format, which is the most widely read.
#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ostream>

#include "io/export/formats.h"
#include "io/export/scattering.h"
#include "io/export/stored_s_matrix.h"

namespace wavetile {
namespace {

// Makes a comment line. Characters that are not printable ASCII become question marks.
std::string touchstone_comment(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  return "! " + text + "\n";
}

std::string port_name(const SMatrix& matrix, std::size_t port) {
  return fmt::format("{} ({}, mode {})", port + 1, matrix.ports[port].name, matrix.ports[port].mode);
}

std::string unfed_ports(const SMatrix& matrix) {
  std::vector<std::string> names;
  for (std::size_t port = 0; port < matrix.ports.size(); ++port) {
    if (matrix.columns[port].empty()) names.push_back(port_name(matrix, port));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

// Sets each NaN to 0, and names the ports in whose columns there were any.
std::string zero_unknown_values(SMatrix& matrix) {
  const auto is_unknown = [](Complex value) { return std::isnan(std::norm(value)); };
  std::vector<std::string> names;
  for (std::size_t port = 0; port < matrix.ports.size(); ++port) {
    if (std::ranges::any_of(matrix.columns[port], is_unknown)) names.push_back(port_name(matrix, port));
    std::ranges::replace_if(matrix.columns[port], is_unknown, Complex());
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

// No comment starts with "Port", because some readers parse those that do.
std::string touchstone_head(const SMatrix& matrix, const SavedResult& result) {
  std::string head = touchstone_comment("S-parameters of guided modes, from wavetile, with time dependence exp(+jwt).");
  head += touchstone_comment("Waves are scaled to their power, so the reference resistance is nominal.");
  for (const SweptKey& key : result.swept_keys()) {
    if (moves_only_sources(result, key)) continue;
    head +=
        touchstone_comment(fmt::format("At {} = {}", key.path, swept_text(key, result.indices_of(matrix.first_point))));
  }
  for (std::size_t port = 0; port < matrix.ports.size(); ++port) {
    const std::string missing = fmt::format(": NOT FED, so S(i,{}) was not simulated and is written as 0", port + 1);
    head += touchstone_comment("At port " + port_name(matrix, port) + (matrix.columns[port].empty() ? missing : ""));
  }
  return head;
}

// The format lists a two-port matrix by columns on one line. Larger ones go by rows, each starting a new line, with at
// most four values to a line. The values are conjugated, because Touchstone's time dependence is exp(+jωt).
void write_matrices(std::ostream& stream, const SMatrix& matrix) {
  const std::size_t count = matrix.ports.size();
  std::map<double, std::size_t> rising;
  for (std::size_t f = 0; f < matrix.frequencies.size(); ++f) rising.emplace(matrix.frequencies[f], f);
  for (const auto& [frequency, f] : rising) {
    stream << fmt::format("{}", frequency);
    for (std::size_t n = 0; n < count * count; ++n) {
      const std::size_t row = count == 2 ? n % 2 : n / count, column = count == 2 ? n / 2 : n % count;
      const Complex value = matrix.columns[column].empty() ? 0 : std::conj(matrix.columns[column][f * count + row]);
      if (count > 2 && n > 0 && column % 4 == 0) stream << '\n';
      stream << fmt::format(" {:.9g} {:.9g}", value.real(), value.imag());
    }
    stream << '\n';
  }
}

}  // namespace

std::vector<ExportFile> touchstone_files(SavedResult& result, const ExportRequest& request) {
  std::vector<ExportFile> files;
  const auto read_matrices = has_s_matrix(result) ? stored_s_matrices : s_matrices_of;
  for (SMatrix& matrix : read_matrices(result, request.monitors)) {
    const std::string unfed = unfed_ports(matrix);
    if (!unfed.empty() && !request.zeroes_missing) {
      result.refuse(
          fmt::format("no run feeds port {}, and a Touchstone file has no way to leave S-parameters out; sweep the "
                      "source over all ports, choose those that are fed with --monitor, or give --zero-missing",
                      unfed));
    }
    const std::string unknown = zero_unknown_values(matrix);
    if (!unknown.empty() && !request.zeroes_missing) {
      result.refuse(
          fmt::format("some S-parameters from port {} are NaN, and a Touchstone file has no way to leave them out; "
                      "choose other ports with --monitor, or give --zero-missing",
                      unknown));
    }
    ExportFile& file =
        files.emplace_back(ExportFile{fmt::format(".{}", files.size()), fmt::format(".s{}p", matrix.ports.size())});
    if (!unfed.empty()) file.warning = fmt::format("no run feeds port {}, whose S-parameters are written as 0.", unfed);
    std::string head = touchstone_head(matrix, result);
    if (!unknown.empty()) {
      file.warning = fmt::format("the S-parameters from port {} that are NaN are written as 0.", unknown);
      head += touchstone_comment("NOT KNOWN: " + file.warning);
    }
    file.write = [head, matrix = std::move(matrix)](const std::filesystem::path& path) {
      write_text(path, [&](std::ostream& stream) { write_matrices(stream << head << "# Hz S RI R 50\n", matrix); });
    };
  }
  return files;
}

}  // namespace wavetile
