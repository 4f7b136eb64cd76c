// Lists the thin films along an axis, and estimates how much their position matters.
#include "solver/resolution/sheets.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "solver/model/conductors.h"
#include "solver/model/si_prefix.h"
#include "solver/model/wavelength.h"

namespace wavetile {
namespace {

// The phase error for each metre that a sheet is misplaced: the wavenumber beside it, times its admittance over
// vacuum's, which counts up to 1. It is the largest value over the band.
double sensitivity_of(const Material& film, double thickness, double index, Interval band) {
  double most = 0;
  for (const double frequency : frequencies_across(band)) {
    const double wavenumber = kTwoPi * frequency / kLightSpeed;
    const double admittance = wavenumber * thickness * std::abs(film.susceptibility(frequency));
    most = std::max(most, index * wavenumber * std::min(admittance, 1.0));
  }
  return most;
}

// Adds the films of the finished drawing that are not yet listed, such as one that a substrate leaves of a thick layer.
void add_drawn_films(const Model& model, const Grid& grid, Interval band, std::span<const MetalThickness> thicknesses,
                     std::vector<Sheet>& sheets) {
  const double index = shortest_wave(model, band).index;
  const double cell = std::max(grid.x.step, grid.y.step);
  for (int metal = 0; metal < std::ssize(thicknesses); ++metal) {
    const Material& material = model.materials[metal];
    if (has_surface_impedance(model, grid, metal, band, thicknesses[metal].thinnest)) continue;
    for (const FlatFilm& film : thicknesses[metal].flat_films) {
      const auto is_same = [&](const Sheet& sheet) { return film.overlaps({sheet.is_across_x, sheet.span}); };
      if (std::ranges::any_of(sheets, is_same) || is_treated_by_impedance(model, metal, band, cell, film.span.length()))
        continue;
      const double place = std::abs(film.span.middle()) < 1e-3 * cell ? 0 : film.span.middle();
      sheets.push_back(
          {fmt::format("{} at {} = {}", material.name, film.is_across_x ? 'x' : 'y', length_text(model, place)),
           film.is_across_x, film.span, sensitivity_of(material, film.span.length(), index, band)});
    }
  }
}

}  // namespace

// Ez lies at the cells' centres, and the E of `Hz` on their faces. A film that crosses into the next cell is shared.
double Sheet::misplacement(const Grid& grid) const {
  const Axis& axis = is_across_x ? grid.x : grid.y;
  const double index = axis.index_at(span.middle()) + (grid.polarization == Polarization::kEz ? 0 : 0.5);
  return std::clamp((axis.step - span.length()) / 2, 0.0, std::abs(std::remainder(index, 1)) * axis.step);
}

std::vector<Sheet> thin_sheets(const Model& model, const Grid& grid, Interval band,
                               std::span<const MetalThickness> thicknesses) {
  constexpr Index kMostLayers = 100;
  const double index = shortest_wave(model, band).index, cell = std::max(grid.x.step, grid.y.step);
  std::vector<Sheet> sheets;
  for (std::size_t k = 0; k < model.geometry.size(); ++k) {
    const auto& [shape, material, repeat] = model.geometry[k];
    const auto* rectangle = std::get_if<Rectangle>(&shape);
    if (rectangle == nullptr || !model.materials[material].is_dispersive()) continue;
    const Place& place = rectangle->place;
    const bool is_across_x = place.x && (!place.y || place.x->length() < place.y->length());
    const std::optional<Interval>& span = is_across_x ? place.x : place.y;
    if (!span || span->length() > cell || is_treated_by_impedance(model, material, band, cell, span->length()))
      continue;
    if (!blocks_waves(model, material, band) ||
        has_surface_impedance(model, grid, material, band, thicknesses[material].thinnest))
      continue;
    const double sensitivity = sensitivity_of(model.materials[material], span->length(), index, band);
    for (Index copy = 0; copy < std::min(repeat.count[is_across_x ? 0 : 1], kMostLayers); ++copy) {
      const double offset = static_cast<double>(copy) * (is_across_x ? repeat.step.x : repeat.step.y);
      sheets.push_back({geometry_key(model, k), is_across_x, {span->low + offset, span->high + offset}, sensitivity});
    }
  }
  add_drawn_films(model, grid, band, thicknesses, sheets);
  return sheets;
}

// Such a film is a staircase of z points, and its current keeps to the outer steps once the reactance ω μ h of a cell
// exceeds its impedance Zs = 1 / (σ t). Their ratio is |κ|² t h. A round tube absorbs 4% too much where that is 1.5,
// half too much where it is 10, and at most about twice too much.
std::optional<ObliqueSheet> oblique_sheet(const Model& model, const Grid& grid, Interval band, int metal,
                                          const MetalThickness& thickness) {
  constexpr double kMostRatio = 1.5, kMostCellsPerWavelength = 200;
  if (grid.polarization != Polarization::kEz || thickness.oblique_film == 0 ||
      has_surface_impedance(model, grid, metal, band, thickness.thinnest)) {
    return {};
  }
  double squared_decay = 0;
  for (const double frequency : frequencies_across(band)) {
    squared_decay = std::max(squared_decay, std::norm(decay_constant(model.materials[metal], frequency)));
  }
  const double cell = kMostRatio / (squared_decay * thickness.oblique_film);
  return ObliqueSheet{cell, cell > kLightSpeed / band.high / kMostCellsPerWavelength};
}

}  // namespace wavetile
