// Fits with pole pairs, and the passivity of what they give.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "solver/fitting/library.h"
#include "solver/model/bands.h"
#include "solver/model/errors.h"
#include "solver/model/passivity.h"
#include "solver/monitors/frequency/dft_monitor.h"
#include "solver/plan/stepped_media.h"
#include "solver/validation/resolve.h"
#include "tests/support/trials.h"

namespace wavetile {
namespace {

Model filled_with(Material material, const std::vector<double>& frequencies) {
  Model model{.domain = {.x = {0, 1e-6}, .y = {0, 1e-6}, .background = 2}};
  material.name = "medium";
  model.materials.push_back(material);
  model.monitors = {{.name = "at", .kind = DftSpec{frequencies}}};
  return model;
}

Material fitted(std::shared_ptr<const Measurement> data, const std::vector<double>& frequencies) {
  Model model = filled_with({.measured = std::move(data)}, frequencies);
  resolve(model);
  return model.materials[2];
}

std::shared_ptr<const Measurement> from_library(const std::string& name) {
  return std::ranges::find(material_library(), name,
                           [](const LibraryEntry& entry) { return entry.measurement->library_name; })
      ->measurement;
}

// The least Im ε, by brute force over eight decades around visible light.
double least_loss(const std::function<Complex(double)>& permittivity) {
  double least = INFINITY;
  for (int i = 0; i < 20'000; ++i) least = std::min(least, permittivity(1e11 * std::pow(1e8, i / 20'000.0)).imag());
  return least;
}

// What dispersion.h makes of a wave in a cell with this fill, from the rounded coefficients.
Complex stepped_susceptibility(const SteppedMedia& media, int material, double fill, double radians_a_step) {
  const Complex z = std::polar(1.0, -radians_a_step), change = z - 1.0;
  Complex sum = media.half_loss(material, fill);
  for (int n = media.first_pole(material); n < media.end_pole(material); ++n) {
    const PoleConstants pole = media.poles()[n].constants;
    const double kick = pole.has_polarization() ? 2 : 1 + pole.inertia;
    const Complex motion = kick / change, position = (motion + 1.0) / change;  // for a push of 1
    const Complex push =
        double{media.strength(n, fill)} / (1.0 + double{pole.damping} * motion + double{pole.restoring} * position);
    sum += push * (double{pole.inertia} * motion + 1.0) - double{media.strength(n, fill)};
  }
  return sum * (z + 1.0) / change;
}

void expect_passive_when_stepped(const Material& material, double dt, double fill) {
  const SteppedMedia media({material}, {0}, dt, kFormat);
  const double nyquist = 0.5 / dt;
  EXPECT_GE(least_loss([&](double frequency) {
              return frequency < 0.999 * nyquist ? stepped_susceptibility(media, 0, fill, kTwoPi * frequency * dt) : 0;
            }),
            -1e-12);
}

// An absorber with a band gap and an exponential tail below it, which obeys the Kramers-Kronig relations.
std::shared_ptr<const Measurement> semiconductor(std::mt19937& random) {
  const auto between = [&](double low, double high) { return low + (high - low) * (random() / 4294967296.0); };
  const double gap = between(3e14, 5e14), tail = between(0.01, 0.04) * gap, step = between(0.05, 1);
  const double peak = between(7e14, 1e15), width = between(0.1, 0.4) * peak, height = between(3, 30);
  const auto loss = [=](double f) {
    return (step / (1 + std::pow(f / 1e15, 4)) + height / (1 + std::pow((f - peak) / width, 2))) /
           (1 + std::exp((gap - f) / tail)) * std::pow(f / peak, f < peak ? 1 : -1);
  };
  constexpr double kSpacing = 1e12;
  std::vector<double> rows, n, k;
  for (int row = 250; row <= 1000; row += 5) {
    const double frequency = row * kSpacing;
    double real = 1;
    for (int i = 0; i < 8000; ++i) {
      const double other = (i + 0.5) * kSpacing;
      real += 2 / kPi * kSpacing * other * loss(other) / (other * other - frequency * frequency);
    }
    const Complex index = std::sqrt(Complex(real, loss(frequency)));
    rows.push_back(frequency);
    n.push_back(index.real());
    k.push_back(index.imag());
  }
  const DataSet set{
      {rows.front(), rows.back()}, permittivity_of(linear_in_wavelength(rows, n), linear_in_wavelength(rows, k)), rows};
  return std::make_shared<Measurement>(Measurement{.sets = {set}});
}

TEST(PairFit, HasTheIndexAndTheLossOfRandomSemiconductorsWhereItIsAsked) {
  for (const unsigned seed : trial_seeds(12)) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto data = semiconductor(random);
    const DataSet& set = data->sets[0];
    std::vector<double> frequencies;
    const std::size_t stride = 2 + random() % 20;
    for (std::size_t row = random() % 20; row < set.rows.size(); row += stride) frequencies.push_back(set.rows[row]);
    const Material fit = fitted(data, frequencies);
    for (const double frequency : frequencies) {
      const Complex truth = set.permittivity(frequency), found = fit.permittivity_at(frequency);
      EXPECT_LT(std::abs(std::sqrt(found / truth) - 1.0), truth.imag() < 0.02 * truth.real() ? 0.01 : 0.03)
          << frequency;
      EXPECT_NEAR(found.imag(), truth.imag(), 0.1 * truth.imag() + 2e-6 * std::abs(truth)) << frequency;
    }
    EXPECT_GE(fit.permittivity, 1);
    EXPECT_GE(least_loss([&](double frequency) { return fit.permittivity_at(frequency); }), 0);
    expect_passive_when_stepped(fit, 1e-18 * (1 + random() % 100), (1 + random() % 1000) / 1000.0);
  }
}

TEST(PairFit, IsPassiveOrRefusedWhateverTheData) {
  int fits = 0;
  for (const unsigned seed : trial_seeds(4)) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const std::vector<double> rows{3e14, 3.3e14, 4e14, 5e14, 5.2e14, 7e14};
    std::vector<double> n, k;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      n.push_back(0.1 + random() % 400 / 100.0);
      k.push_back(random() % 3 == 0 ? 0 : std::pow(10, 1 - random() % 600 / 100.0));
    }
    const DataSet set{
        {3e14, 7e14}, permittivity_of(linear_in_wavelength(rows, n), linear_in_wavelength(rows, k)), rows};
    Model model = filled_with(
        {.measured = std::make_shared<Measurement>(Measurement{.sets = {set}}), .fit_tolerance = 0.9}, rows);
    try {
      resolve(model);
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("passive poles miss these data"));
      continue;
    }
    ++fits;
    EXPECT_GE(least_loss([&](double frequency) { return model.materials[2].permittivity_at(frequency); }), 0);
  }
  EXPECT_GT(fits, 0);
}

TEST(PairFit, TakesNoMorePolesThanMadeTheData) {
  for (const Material& truth :
       std::vector<Material>{{.permittivity = 2, .conductivity = 30},
                             {.permittivity = 4, .drude = {{2e15, 2e13}}},
                             {.permittivity = 4, .debye = {{6, 4e-16}}},
                             {.permittivity = 2, .lorentz = {{0.05, 5e14, 4e13}}},
                             {.permittivity = 4, .drude = {{2e15, 2e13}}, .lorentz = {{1.5, 6e14, 9e13, 0.1}}}}) {
    const DataSet set{{3e14, 8e14}, [&](double frequency) { return truth.permittivity_at(frequency); }};
    std::vector<double> frequencies;
    for (int i = 30; i <= 80; ++i) frequencies.push_back(i * 1e13);
    const Material fit = fitted(std::make_shared<Measurement>(Measurement{.sets = {set}}), frequencies);
    EXPECT_EQ(fit.pole_count(), truth.pole_count());
    EXPECT_EQ(fit.lorentz.size(), truth.lorentz.size());
    EXPECT_LT(std::abs(fit.permittivity_at(5.05e14) / truth.permittivity_at(5.05e14) - 1.0), 2e-3);
  }
}

TEST(PairFit, FollowsSiliconOverTheSolarBandWithFewPoles) {
  const auto silicon = from_library("silicon");
  std::vector<double> frequencies;
  for (int nanometres = 300; nanometres <= 1100; nanometres += 10)
    frequencies.push_back(kLightSpeed * 1e9 / nanometres);
  const Material fit = fitted(silicon, frequencies);
  EXPECT_LE(fit.pole_count(), 6);
  for (const double frequency : frequencies) {
    const Complex truth = std::sqrt(silicon->sets.back().permittivity(frequency)),
                  found = std::sqrt(fit.permittivity_at(frequency));
    EXPECT_NEAR(found.real() / truth.real(), 1, truth.imag() < 0.1 ? 0.005 : 0.02) << frequency;
    EXPECT_NEAR(found.imag() / truth.imag(), 1, 0.05) << frequency;
  }
}

// The expected poles are those that the release with format 1 printed.
TEST(Format1, KeepsItsOwnLibraryAndPoles) {
  struct Known {
    std::string name;
    Interval micrometres;
    Complex at_longest;
  };
  for (const auto& [name, micrometres, at_longest] :
       std::initializer_list<Known>{{"silicon", {0.4, 1.1}, {12.381363, 0.025719459}},
                                    {"silica", {2, 5}, {1.7970244, 0}},
                                    {"water", {0.5, 1}, {1.7569006, 0}},
                                    {"silver", {0.4, 1}, {-51.705635, 0.52147217}}}) {
    const double lowest = 1e6 * kLightSpeed / micrometres.high;
    Model model = filled_with({.measured = from_library(name)}, {lowest, 1e6 * kLightSpeed / micrometres.low});
    model.format = 1;
    resolve(model);
    const Complex found = model.materials[2].permittivity_at(lowest);
    EXPECT_NEAR(found.real() / at_longest.real(), 1, 2e-6) << name;
    EXPECT_NEAR(found.imag(), at_longest.imag(), 2e-6 * at_longest.imag()) << name;
    EXPECT_EQ(model.materials[2].fit_band, monitored_band(model)) << name;
  }
}

// One pair is passive for 0 ≤ s ≤ Δ γ / f₀.
TEST(PolePairs, AreRefusedIfTheyHaveGain) {
  const auto resolve_with = [](std::vector<LorentzPole> poles) {
    Model model = filled_with({.lorentz = std::move(poles)}, {1e14});
    resolve(model);
  };
  const auto is_refused = testing::ThrowsMessage<InputError>(testing::HasSubstr("gain"));
  for (const double skew : {0.0, 0.2, 0.4}) EXPECT_NO_THROW(resolve_with({{2, 5e14, 1e14, skew}}));
  for (const double skew : {-0.001, 0.401}) EXPECT_THAT([&] { resolve_with({{2, 5e14, 1e14, skew}}); }, is_refused);
  EXPECT_THAT([&] { resolve_with({{2, 5e14, 0, 0.1}}); }, is_refused);
  // At 300 THz the broad line has Im ε = 0.566, and the sharp one Δ × 10⁵.
  EXPECT_NO_THROW(resolve_with({{2, 5e14, 1e14}, {-5.6e-6, 3e14, 3e9, 0}}));
  EXPECT_THAT([&] { resolve_with({{2, 5e14, 1e14}, {-5.7e-6, 3e14, 3e9, 0}}); }, is_refused);
}

TEST(PolePairs, ThatAreBarelyPassiveStaySoInSinglePrecision) {
  for (const unsigned seed : trial_seeds(20)) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto share = [&] { return (1 + random() % 1000) / 1000.0; };
    Material material{.lorentz = {{20 * share(), 1e15 * share(), 3e14 * share(), share()},
                                  {-share(), 1e15 * share(), 1e14 * share(), -share()}}};
    material.conductivity = worst_gain(material, 0).conductivity;
    expect_passive_when_stepped(material, 1e-16 * share(), share());
  }
}

TEST(PolePairs, AreSteppedWithTheirPermittivityAtTheWarpedFrequency) {
  constexpr double kStep = 2e-17, kFrequency = 4e14, kFill = 0.3;
  const double cancelling = -kPi * 5e14 * kStep;  // the skew at which a step's own field moves the pair by nothing
  for (const LorentzPole& pair :
       std::vector<LorentzPole>{{1, 5e14, 1e14, 0.1}, {0, 5e14, 1e14, 0.1}, {1, 5e14, 1e14, cancelling}}) {
    const Material material{.conductivity = 1e5, .lorentz = {pair}};
    const Complex found =
        stepped_susceptibility(SteppedMedia({material}, {0}, kStep, kFormat), 0, kFill, kTwoPi * kFrequency * kStep);
    EXPECT_LT(std::abs(found - kFill * material.susceptibility(std::tan(kPi * kFrequency * kStep) / (kPi * kStep))),
              1e-6);
  }
}

}  // namespace
}  // namespace wavetile
