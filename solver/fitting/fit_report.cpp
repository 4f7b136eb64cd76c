// Words the notes and warnings on how well a material's poles follow its data.
#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "solver/fitting/fit_band.h"
#include "solver/fitting/measured.h"
#include "solver/fitting/samples.h"
#include "solver/model/bands.h"

namespace wavetile {
namespace {

// The poles in the syntax of a config. Pairs get more digits, since a weak loss is a small difference between them.
std::string poles_text(const Material& material) {
  const auto figure = [&](double value) { return fmt::format("{:.{}g}", value, material.has_pairs() ? 10 : 7); };
  std::string text = "{permittivity: " + figure(material.permittivity);
  if (material.conductivity != 0) text += ", conductivity: " + figure(material.conductivity);
  const auto add_list = [&](std::string_view key, const auto& poles, const auto& spell) {
    for (std::size_t i = 0; i < poles.size(); ++i) {
      text += fmt::format(", {}{{{}}}{}", i == 0 ? fmt::format("{}: [", key) : "", spell(poles[i]),
                          i + 1 == poles.size() ? "]" : "");
    }
  };
  add_list("debye", material.debye, [&](const DebyePole& pole) {
    return fmt::format("delta: {}, tau: {}", figure(pole.delta), figure(pole.tau));
  });
  add_list("drude", material.drude, [&](const DrudePole& pole) {
    return fmt::format("plasma: {}, damping: {}", figure(pole.plasma), figure(pole.damping));
  });
  add_list("lorentz", material.lorentz, [&](const LorentzPole& pole) {
    return fmt::format("delta: {}, resonance: {}, damping: {}{}", figure(pole.delta), figure(pole.resonance),
                       figure(pole.damping), pole.skew ? ", skew: " + figure(*pole.skew) : "");
  });
  return text + "}";
}

// The data at the monitors' frequencies, and within their bands.
PermittivitySamples monitored_samples(const DataSet& data, const PermittivitySamples& all, const Model& model) {
  PermittivitySamples samples;
  for (const Interval one : monitored_frequencies(model)) {
    samples.frequencies.insert(samples.frequencies.end(), std::ranges::upper_bound(all.frequencies, one.low),
                               std::ranges::upper_bound(all.frequencies, one.high));
    samples.frequencies.push_back(one.low);
  }
  for (const double frequency : samples.frequencies) samples.values.push_back(data.permittivity(frequency));
  return samples;
}

struct WorstError {
  double size = -1, frequency = 0;

  void note(double error, double at) {
    if (std::abs(error) > size) *this = {std::abs(error), at};
  }
  [[nodiscard]] bool is_found() const { return size >= 0; }
  [[nodiscard]] std::string text() const {
    return fmt::format("{:.{}g}% (at {})", 100 * size, size < 0.995 ? 2 : 6, spectral_text({frequency, frequency}));
  }
};

struct IndexErrors {
  WorstError n, k;     // as shares
  WorstError faint_k;  // as a difference, where the data have next to none
  WorstError loss;     // in Im ε, as a share of the loss plus a negligible floor
};

IndexErrors index_errors(const Material& material, const PermittivitySamples& samples, double negligible) {
  IndexErrors worst;
  for (std::size_t i = 0; i < samples.values.size(); ++i) {
    const double frequency = samples.frequencies[i];
    const Complex value = samples.values[i], fitted = material.permittivity_at(frequency);
    const Complex index = std::sqrt(value), error = std::sqrt(Complex(fitted.real(), std::abs(fitted.imag()))) - index;
    const double faint = 10 * negligible * std::abs(value);
    const bool is_faint = value.imag() < faint;
    if (!is_faint || value.real() > 0) worst.n.note(error.real() / index.real(), frequency);
    if (is_faint && value.real() > 0) {
      worst.faint_k.note(error.imag(), frequency);
    } else {
      worst.k.note(error.imag() / index.imag(), frequency);
    }
    worst.loss.note((fitted.imag() - value.imag()) / (value.imag() + 10 * faint), frequency);
  }
  return worst;
}

std::string errors_text(const IndexErrors& errors) {
  std::vector<std::string> parts;
  if (errors.n.is_found()) parts.push_back(errors.n.text() + " in n");
  if (errors.k.is_found()) parts.push_back(errors.k.text() + " in k");
  if (errors.faint_k.size > 0) {
    parts.push_back(fmt::format("{:.1e} in k where the data have next to none", errors.faint_k.size));
  }
  return fmt::format("{}", fmt::join(parts, ", and "));
}

void report_fit(const Material& material, const Model& model, std::vector<std::string>& notes,
                std::vector<std::string>& warnings) {
  constexpr double kGoodError = 0.03, kGoodLossError = 0.25;
  const auto [data, band] = fit_band_of(material, model);
  const PermittivitySamples all = samples_of(*data, band, kMostCheckedRows);
  const PermittivitySamples monitored = monitored_samples(*data, all, model);
  const bool is_monitored = !monitored.values.empty();
  const IndexErrors errors = index_errors(material, is_monitored ? monitored : all, negligible_loss(all));
  const std::size_t poles = material.pole_count();
  notes.push_back(fmt::format("{} is fitted over {} with {} pole{}, to {:.2g}% rms in permittivity ({}).",
                              material.name, spectral_text(band), poles, poles == 1 ? "" : "s",
                              100 * rms_error(material, all), data->source));
  notes.push_back(fmt::format("{} the worst error of {} is {}.",
                              is_monitored ? "At the monitors' frequencies" : "Over that band", material.name,
                              errors_text(errors)));
  notes.push_back(fmt::format("{} is stepped as {}", material.name, poles_text(material)));
  if (poles == 0 && is_monitored && monitored_band(model)->length() == 0) {
    notes.push_back(fmt::format("The monitors ask for one frequency, so {} needs no dispersion.", material.name));
  }

  const double error = rms_error(material, is_monitored && !has_time_monitor(model) ? monitored : all);
  if (errors.loss.size > std::max(kGoodLossError, 20 * material.fit_tolerance.value_or(0))) {
    const double at = errors.loss.frequency;
    warnings.push_back(fmt::format(
        "The fit of {} misses its loss: at {}, Im ε is {:.3g} where the data have {:.3g}. Fewer frequencies, or a "
        "narrower band, fit better.",
        material.name, spectral_text({at, at}), material.permittivity_at(at).imag(), data->permittivity(at).imag()));
  } else if (error > material.fit_tolerance.value_or(kGoodError)) {
    warnings.push_back(fmt::format("The fit of {} misses its permittivity by {:.3g}%; a narrower band fits better.",
                                   material.name, 100 * error));
  }
  const Interval asked = asked_band(model).value_or(band);
  if (asked.low < 0.9 * band.low || asked.high > 1.1 * band.high) {
    warnings.push_back(fmt::format("The sources span {}, but {} is fitted over {} only, and extrapolated beyond.",
                                   spectral_text(asked), material.name, spectral_text(band)));
  }
}

}  // namespace

void report_fits(const Model& model, std::vector<std::string>& notes, std::vector<std::string>& warnings) {
  for (const int index : materials_in_use(model)) {
    if (model.materials[index].measured) report_fit(model.materials[index], model, notes, warnings);
  }
}

}  // namespace wavetile
