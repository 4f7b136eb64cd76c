// A plane wave at one angle over a band, and the complex amplitudes of diffraction orders: against transfer matrices,
// runs in time at the same Bloch phase, conservation of power and reciprocity.
#include <gmock/gmock.h>

#include "solver/monitors/frequency/dft_monitor.h"
#include "solver/monitors/frequency/diffraction_monitor.h"
#include "solver/monitors/frequency/flux_monitor.h"
#include "solver/monitors/time/probe.h"
#include "tests/solver/sources/runs.h"
#include "tests/support/devices.h"

namespace wavetile {
namespace {

using testing::HasSubstr;

constexpr double kSourceDistance = 0.313, kMonitorDistance = 0.45;  // from the origin, against the wave's direction

// One period, with the wave along `direction`. Distances count along that direction from the origin.
struct LitPeriod {
  LitPeriod(Polarization polarization, Direction travel, double period, double cell, double angle) : direction(travel) {
    const Interval across{-0.6, 0.6}, along{0.1, 0.1 + period};
    const bool is_x = is_along_x(direction);
    model = open_space(polarization, is_x ? across : along, is_x ? along : across, cell);
    Boundaries& edges = model.boundaries;
    (is_x ? edges.y_min : edges.x_min) = (is_x ? edges.y_max : edges.x_max) = Boundary::kPeriodic;
    model.sources = {{.kind = PlaneWaveSpec{angle, direction}, .place = slab(-kSourceDistance, -kSourceDistance)}};
  }

  [[nodiscard]] Place slab(double from, double to, std::optional<Interval> along = {}) const {
    const Interval across = sign_of(direction) > 0 ? Interval{from, to} : Interval{-to, -from};
    return is_along_x(direction) ? Place{across, along} : Place{along, across};
  }

  // Adds the monitors "back" and "on".
  void watch_orders(const std::vector<double>& frequencies, int highest) {
    const std::array ways = is_along_x(direction) ? std::array{Direction::kMinusX, Direction::kPlusX}
                                                  : std::array{Direction::kMinusY, Direction::kPlusY};
    const Direction back = ways[sign_of(direction) > 0 ? 0 : 1];
    model.monitors = {{"back", DiffractionSpec{in_hertz(frequencies), back, {-highest, highest}},
                       slab(-kMonitorDistance, -kMonitorDistance)},
                      {"on", DiffractionSpec{in_hertz(frequencies), direction, {-highest, highest}},
                       slab(kMonitorDistance, kMonitorDistance)}};
  }

  Direction direction;
  Model model;
};

// Airy's sums for a film from 0 to `thickness` between two half-spaces: the amplitudes that "back" and "on" should
// give.
std::array<Complex, 2> film_amplitudes(Polarization polarization, const std::array<Material, 3>& media,
                                       double thickness, double angle, double frequency) {
  const double along = std::sqrt(media[0].permittivity) * std::sin(angle * kPi / 180);
  std::array<Complex, 3> k, admittance;
  for (int n = 0; n < 3; ++n) {
    const Complex permittivity = media[n].permittivity_at(frequency * kOneMetre);
    k[n] = kTwoPi * frequency * std::sqrt(permittivity - along * along);
    admittance[n] = polarization == Polarization::kEz ? k[n] : k[n] / permittivity;
  }
  const auto advance = [&](int n, double distance) { return std::exp(Complex(0, distance) * k[n]); };
  const auto fresnel = [&](int n) { return (admittance[n] - admittance[n + 1]) / (admittance[n] + admittance[n + 1]); };
  const Complex echo = fresnel(1) * advance(1, 2 * thickness),
                sum = advance(0, kSourceDistance) / (1.0 + fresnel(0) * echo);
  const Complex passed = (1.0 + fresnel(0)) * (1.0 + fresnel(1)) * advance(1, thickness) * sum;
  return {(fresnel(0) + echo) * sum * advance(0, kMonitorDistance),
          passed * advance(2, kMonitorDistance - thickness) * std::sqrt(admittance[2].real() / admittance[0].real())};
}

void expect_film(Polarization polarization, Direction direction, const std::array<Material, 3>& media, double angle) {
  constexpr double kThickness = 0.0713;
  const std::vector<double> frequencies{1, 0.4, 0.7, 0.4};
  LitPeriod lit(polarization, direction, 0.016, 0.004, angle);
  lit.model.domain.background = add_material(lit.model, media[0]);
  draw(lit.model, media[1], lit.slab(0, kThickness));
  draw(lit.model, media[2], lit.slab(kThickness, 9));
  lit.watch_orders(frequencies, 0);
  const MemorySink results = simulate(lit.model);
  for (std::size_t f = 0; f < frequencies.size(); ++f) {
    const auto [back, on] = film_amplitudes(polarization, media, kThickness, angle, frequencies[f]);
    EXPECT_LT(std::abs(results.complex("/monitors/back/amplitude")[f] - back), 1e-3) << angle;
    EXPECT_LT(std::abs(results.complex("/monitors/on/amplitude")[f] - on), 1e-3) << angle;
    EXPECT_NEAR(std::abs(results.real("/monitors/back/angle")[f]), std::abs(angle), 1e-9);
  }
}

const Material kFilmGlass{.permittivity = 2.25}, kFilmMetal{.drude = {{4 * kOneMetre, 0.2 * kOneMetre}}};

TEST(DiffractionAmplitude, IsFresnelsAtNormalIncidence) {
  for (const Polarization polarization : kBothPolarizations) {
    expect_film(polarization, Direction::kMinusY, {Material{}, Material{.permittivity = 4}, kFilmGlass}, 0);
  }
}

TEST(FixedAngle, GivesAFilmsAmplitudesInEachDirectionAndBeyondTotalReflection) {
  for (const Polarization polarization : kBothPolarizations) {
    expect_film(polarization, Direction::kPlusX, {Material{}, Material{.permittivity = 4}, kFilmGlass}, 80);
    expect_film(polarization, Direction::kMinusX, {Material{}, kFilmMetal, kFilmGlass}, -55);
    expect_film(polarization, Direction::kPlusY, {kFilmGlass, kFilmMetal, Material{}}, 47);
    expect_film(polarization, Direction::kMinusY, {kFilmGlass, Material{}, kFilmGlass}, 89);
  }
}

TEST(FixedAngle, TurnsCounterClockwiseFromItsDirection) {
  for (const auto& [direction, sign] :
       {std::pair{Direction::kPlusX, 1}, {Direction::kMinusX, -1}, {Direction::kPlusY, -1}, {Direction::kMinusY, 1}}) {
    LitPeriod lit(Polarization::kEz, direction, 0.1, 0.01, 30);
    lit.model.monitors = {{"at", DftSpec{in_hertz({1})}, lit.slab(0, 0, Interval{0.17, 0.17})}};
    const Complex expected = std::polar(1.0, kTwoPi * (std::sqrt(0.75) * kSourceDistance + sign * 0.5 * 0.17));
    EXPECT_LT(std::abs(simulate(lit.model).complex("/monitors/at/Ez")[0] - expected), 1e-3);
  }
}

using FixedAngleGrating = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(FixedAngleGrating);

// The scenes have every kind of term between them, and the last runs into the PML.
TEST_P(FixedAngleGrating, HasTheFieldsOfARunInTimeAtTheSameBlochPhase) {
  constexpr double kAngle = 35, kWidth = 0.8, kCell = 0.04;
  for (const Polarization polarization : kBothPolarizations) {
    for (const Direction direction : {Direction::kPlusX, Direction::kMinusY}) {
      LitPeriod lit(polarization, direction, kWidth, kCell, kAngle);
      Model& model = lit.model;
      model.domain.dispersion_correction = false;
      model.sources[0].amplitude = 2;
      model.sources[0].delay = 0.3 * kPeriod;
      if (direction == Direction::kPlusX) {
        model.boundaries.x_max = Boundary::kPec;
        model.geometry = {{Circle{{0.02, 0.15}, 0.17}, add_material(model, kFilmMetal)},
                          {Circle{{0.1, 0.6}, 0.1}, kPec}};
      } else {
        model.geometry = {{Circle{{0.5, 0}, 0.2}, add_material(model, {.permittivity = 3, .permeability = 1.5})}};
        draw(model, kFilmGlass, lit.slab(0.25, 9, Interval{0.2, 0.53}));
      }
      std::vector<Field> fields;
      for (const Component component : {Component::kX, Component::kY, Component::kZ}) {
        fields.push_back(field_of(polarization, component));
      }
      model.monitors = {{"map", DftSpec{in_hertz({1}), fields}, {}},
                        {"line", DftSpec{in_hertz({1}), fields}, lit.slab(-0.5, 0.6, Interval{0.11, 0.11})}};
      const MemorySink direct = simulate(model, device());

      const double stepped = std::sin(kAngle * kPi / 180) * describe(model).grid.stepped_omega(kOneMetre) / kLightSpeed;
      model.boundaries.bloch[is_along_x(direction) ? 1 : 0] = std::asin(stepped * kCell / 2) * kWidth / (kPi * kCell);
      model.sources[0].kind = PlaneWaveSpec{.direction = direction};
      const MemorySink in_time = simulate(model, device());
      for (const DatasetLayout& layout : direct.layouts()) {
        const std::vector<Complex> found = direct.complex(layout.path), expected = in_time.complex(layout.path);
        if (!is_complex(layout.type)) continue;
        double difference = 0;
        for (std::size_t n = 0; n < found.size(); ++n)
          difference = std::max(difference, std::abs(found[n] - expected[n]));
        EXPECT_LT(difference, 1e-3 * largest(in_time, layout.path)) << layout.path;
      }
    }
  }
}

// Two offset gratings on a slab that guides, far enough apart to have uniform rows between them.
LitPeriod double_grating(Polarization polarization, Direction direction, double angle) {
  LitPeriod lit(polarization, Direction::kPlusX, 0.6, 0.02, angle);
  const Material ridge{.permittivity = 5};
  draw(lit.model, kFilmGlass, lit.slab(-0.2, 0.2));
  draw(lit.model, ridge, lit.slab(-0.25, -0.2, Interval{0.2, 0.41}));
  draw(lit.model, ridge, lit.slab(0.2, 0.26, Interval{0.33, 0.65}));
  lit.direction = direction;
  lit.model.sources = {
      {.kind = PlaneWaveSpec{angle, direction}, .place = lit.slab(-kSourceDistance, -kSourceDistance)}};
  return lit;
}

TEST(FixedAngle, ConservesPowerThroughAWoodAnomalyAndResonances) {
  const double anomaly = 1 / (0.6 * (1 + std::sin(80 * kPi / 180)));
  std::vector<double> frequencies{0.999 * anomaly, 1.001 * anomaly};
  for (int n = 0; n <= 20; ++n) frequencies.push_back(0.6 + 0.03 * n);
  for (const Polarization polarization : kBothPolarizations) {
    LitPeriod lit = double_grating(polarization, Direction::kPlusX, 80);
    lit.watch_orders(frequencies, 1);
    const MemorySink results = simulate(lit.model);
    const std::vector<Complex> back = results.complex("/monitors/back/amplitude"),
                               on = results.complex("/monitors/on/amplitude");
    for (std::size_t f = 0; f < frequencies.size(); ++f) {
      double sum = 0;
      for (std::size_t m = 3 * f; m < 3 * f + 3; ++m) sum += std::norm(back[m]) + std::norm(on[m]);
      EXPECT_NEAR(sum, 1, 1e-5) << frequencies[f];
      EXPECT_EQ(on[3 * f] != 0.0, frequencies[f] > anomaly);
    }
    EXPECT_LT(std::get<double>(results.attribute("/monitors/on", "likely_error")), 1e-5);
  }
}

// The order -1 of one wave is sent back the way it came, and then gives the first wave's reverse as its own order -1.
TEST(DiffractionAmplitude, IsReciprocal) {
  constexpr double kFrequency = 1.2, kAngle = 50;
  const double leaving = std::asin(std::sin(kAngle * kPi / 180) - 1 / (0.6 * kFrequency)) * 180 / kPi;
  for (const Polarization polarization : kBothPolarizations) {
    const auto amplitude = [&](Direction direction, double angle, const std::string& monitor) {
      LitPeriod lit = double_grating(polarization, direction, angle);
      lit.watch_orders({kFrequency}, 1);
      // Each line has its own way to go, and those are taken out.
      const double cosine = std::cos(angle * kPi / 180);
      const MemorySink results = simulate(lit.model);
      const double other = std::cos(results.real("/monitors/" + monitor + "/angle")[0] * kPi / 180);
      return results.complex("/monitors/" + monitor + "/amplitude")[0] *
             std::polar(1.0, -kTwoPi * kFrequency * (cosine * kSourceDistance + other * kMonitorDistance));
    };
    const Complex reflected = amplitude(Direction::kPlusX, kAngle, "back"),
                  passed = amplitude(Direction::kPlusX, kAngle, "on");
    EXPECT_GT(std::min(std::abs(reflected), std::abs(passed)), 0.05);
    EXPECT_LT(std::abs(amplitude(Direction::kPlusX, -leaving, "back") - reflected), 2e-3);
    EXPECT_LT(std::abs(amplitude(Direction::kMinusX, leaving, "on") - passed), 2e-3);
  }
}

TEST(FixedAngle, GivesTheSameOrdersInAPeriodOfManyCopies) {
  constexpr int kCopies = 32;  // which is wide enough for the PML to take the place of the orders
  const auto reflection = [](int copies) {
    LitPeriod lit(Polarization::kHz, Direction::kPlusX, copies * 0.8, 0.05, 40);
    lit.model.geometry = {{Circle{{0, 0.5}, 0.2}, add_material(lit.model, kFilmGlass), {{1, copies}, {0, 0.8}}}};
    lit.watch_orders({1}, copies);
    const std::vector<Complex> orders = simulate(lit.model).complex("/monitors/back/amplitude");
    return std::array{orders.front(), orders[copies]};
  };
  const std::array one = reflection(1), many = reflection(kCopies);
  for (const int n : {0, 1}) EXPECT_LT(std::abs(many[n] - one[n]), 1e-3 * std::abs(one[n]));
}

TEST(FixedAngle, RefusesWhatItCannotSolve) {
  LitPeriod lit(Polarization::kEz, Direction::kPlusX, 0.1, 0.02, 30);
  lit.watch_orders({1}, 0);
  const auto refusal_if = [&](const auto& change) {
    Model model = lit.model;
    change(model);
    return refusal(model);
  };
  EXPECT_THAT(refusal_if([](Model& model) { model.boundaries.bloch[1] = 0.1; }), HasSubstr("give one of them"));
  EXPECT_THAT(refusal_if([](Model& model) { model.sources[0].kind = PlaneWaveSpec{89.5}; }), HasSubstr("-89 and 89"));
  EXPECT_THAT(refusal_if([](Model& model) { model.sources.push_back({CurrentSpec{}, at(0, 0.15)}); }),
              HasSubstr("the only source"));
  EXPECT_THAT(refusal_if([](Model& model) { model.monitors.push_back({"trace", ProbeSpec{}, at(0, 0.15)}); }),
              HasSubstr("recorded in time"));
  EXPECT_THAT(refusal_if([](Model& model) { model.boundaries.x_min = model.boundaries.x_max = Boundary::kPeriodic; }),
              HasSubstr("cannot be periodic too"));
}

}  // namespace
}  // namespace wavetile
