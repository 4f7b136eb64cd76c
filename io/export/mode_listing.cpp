// Reads the modes back from a result, so that a sweep is listed as one run is.
#include "io/export/mode_listing.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "solver/model/si_prefix.h"

namespace wavetile {
namespace {

using ListedRows = std::vector<std::vector<std::string>>;

// At most `most` of the numbers from 0 to `count` - 1, evenly spread, with the first and the last.
std::vector<Index> listed_indices(Index count, Index most) {
  std::vector<Index> indices(std::min(count, most));
  for (Index n = 1; n < std::ssize(indices); ++n) indices[n] = n * (count - 1) / (std::ssize(indices) - 1);
  return indices;
}

std::string in_columns(const ListedRows& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t n = 0; n < row.size(); ++n) widths[n] = std::max(widths[n], row[n].size());
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t n = 0; n < row.size(); ++n) text += fmt::format("  {:>{}}", row[n], widths[n]);
    text += "\n";
  }
  return text;
}

// Light goes by its wavelength, and radio waves by their frequency.
std::string listed_frequency(double frequency, bool is_optical) {
  return is_optical ? with_si_prefix(kLightSpeed / frequency, "m", 5) : with_si_prefix(frequency, "Hz", 5);
}

std::string listing_of(SavedResult& result, const MonitorSpec& monitor) {
  constexpr Index kMostPoints = 51, kMostRowsOfAMode = 102;
  const auto array = [&](const char* name) { return result.array(monitor.group() + name); };
  const PointArray frequency = array("/frequency"), neff = array("/neff"), group_index = array("/group_index"),
                   loss = array("/loss");
  const Index count = neff.extents()[0], modes = neff.extents()[1];
  const std::vector<Index> points = listed_indices(result.points(), kMostPoints);
  const std::vector<Index> frequencies = listed_indices(count, kMostRowsOfAMode / std::ssize(points));
  const bool is_optical = !(frequency.read<double>(result.indices_of(0))[0] < 3e12);

  ListedRows rows(1);
  for (const SweptKey& key : result.swept_keys()) rows[0].push_back(key.path);
  rows[0].insert(rows[0].end(),
                 {is_optical ? "wavelength" : "frequency", "mode", "neff", "group index", "loss (dB/m)"});
  for (const Index point : points) {
    const Extents indices = result.indices_of(point);
    const std::vector<Complex> neffs = neff.read<Complex>(indices);
    const std::vector<double> hertz = frequency.read<double>(indices), groups = group_index.read<double>(indices),
                              losses = loss.read<double>(indices);
    for (const Index f : frequencies) {
      for (Index n = f * modes; n < (f + 1) * modes; ++n) {
        if (std::isnan(neffs[n].real())) continue;
        std::vector<std::string>& row = rows.emplace_back();
        for (const SweptKey& key : result.swept_keys()) row.push_back(swept_text(key, indices));
        row.insert(row.end(), {listed_frequency(hertz[f], is_optical), std::to_string(n % modes + 1),
                               fmt::format("{:.6f}", neffs[n].real()), fmt::format("{:.5f}", groups[n]),
                               fmt::format("{:.4g}", losses[n])});
      }
    }
  }
  const bool is_thinned = std::ssize(points) < result.points() || std::ssize(frequencies) < count;
  return fmt::format("{}{}:\n{}", monitor.name, is_thinned ? " (some of the rows; `wavetile export` writes all)" : "",
                     in_columns(rows));
}

}  // namespace

std::string mode_listing(SavedResult& result) {
  std::string text;
  for (const MonitorSpec& monitor : result.monitors({})) text += listing_of(result, monitor);
  return text;
}

}  // namespace wavetile
