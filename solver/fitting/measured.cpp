// Samples a material's data and chooses the fit: a simple model where one will do, pole pairs for data with loss, and
// ordinary poles for the rest and for format 1.
#include "solver/fitting/measured.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "solver/fitting/fit_band.h"
#include "solver/fitting/pairs/pair_fit.h"
#include "solver/fitting/samples.h"
#include "solver/fitting/simple_models.h"
#include "solver/model/bands.h"
#include "solver/model/errors.h"
#include "solver/model/memoized.h"

namespace wavetile {
namespace {

constexpr double kWorstError = 0.1;
constexpr std::size_t kMostFittedRows = 200;

PermittivitySamples usable_samples(const FitBand& where, std::size_t most_rows, const std::string& key) {
  PermittivitySamples samples = samples_of(*where.data, where.band, most_rows);
  for (std::size_t i = 0; i < samples.values.size(); ++i) {
    const double size = std::abs(samples.values[i]), frequency = samples.frequencies[i];
    if (size > 1e-12 && size < 1e30) continue;
    throw InputError(key, fmt::format("the data ({}) give no usable permittivity at {}; check the numbers there",
                                      where.data->source, spectral_text({frequency, frequency})));
  }
  return samples;
}

// Results at a frequency depend on ε there alone, so between the monitors' frequencies the fit may stray. A material's
// own `band` is fitted evenly, whatever the monitors ask for within it.
Demand demand_on(const Material& material, const Model& model, Interval band) {
  const std::vector<Interval> monitored = monitored_frequencies(model);
  if (material.fit_band || monitored.empty()) return {.asked = {band}, .tolerance = material.fit_tolerance};
  return {.asked = monitored, .leeway = has_time_monitor(model) ? 1.5 : 3, .tolerance = material.fit_tolerance};
}

// If all results are at one frequency, they do not depend on the material's dispersion.
std::optional<Material> simple_model_for(const Material& material, const Model& model, const FitBand& where,
                                         const PermittivitySamples& samples) {
  if (material.fit_tolerance) return std::nullopt;
  const bool is_lossy = has_loss(samples);
  const std::optional<Interval> monitored = monitored_band(model);
  if (monitored && monitored->length() == 0 && !material.fit_band && !has_time_monitor(model)) {
    const Complex value = where.data->permittivity(monitored->low);
    if (auto constant = constant_model(monitored->low, is_lossy ? value : value.real(), samples)) return constant;
  }
  return is_lossy ? std::nullopt : lossless_drude_model(samples);
}

Material poles_for(const Material& material, const Model& model, const FitBand& where, PermittivitySamples samples) {
  if (model.format > 1) {
    if (std::optional<Material> simple = simple_model_for(material, model, where, samples)) return *simple;
    if (has_loss(samples)) {
      const FitTarget target = target_for(*where.data, samples, demand_on(material, model, where.band));
      return memoized(target, [](const FitTarget& own) { return fit_pairs(own); });
    }
    for (Complex& value : samples.values) value.imag(0);
  }
  return memoized(std::tuple(samples, material.fit_tolerance, model.format),
                  [](const auto& arguments) { return std::apply(fit_poles, arguments); });
}

void fit_material(Material& material, const Model& model) {
  const std::string key = "materials." + material.name;
  const FitBand where = fit_band_of(material, model);
  Material poles = poles_for(material, model, where, usable_samples(where, kMostFittedRows, key));
  const double error = rms_error(poles, usable_samples(where, kMostCheckedRows, key));
  if (!(error <= std::max(kWorstError, material.fit_tolerance.value_or(0)))) {
    throw InputError(key, fmt::format("passive poles miss these data by {:.3g}% rms over {}; check that the columns "
                                      "are n and k, narrow the band, or accept the error with `tolerance`",
                                      100 * error, spectral_text(where.band)));
  }
  if (model.format == 1) material.fit_band = where.band;
  material.permittivity = poles.permittivity;
  material.conductivity = poles.conductivity;
  material.debye = std::move(poles.debye);
  material.drude = std::move(poles.drude);
  material.lorentz = std::move(poles.lorentz);
}

}  // namespace

void fit_measured_materials(Model& model) {
  for (const int index : materials_in_use(model)) {
    if (model.materials[index].measured) fit_material(model.materials[index], model);
  }
}

}  // namespace wavetile
