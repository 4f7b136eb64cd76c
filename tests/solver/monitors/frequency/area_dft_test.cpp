// The `dft` monitor over an area against monitors on lines in it, and its strides in space and in time.
#include <random>

#include "solver/monitors/frequency/bandpass_stride.h"
#include "solver/monitors/frequency/dft_monitor.h"
#include "tests/support/devices.h"
#include "tests/support/radio_scenes.h"

namespace wavetile {
namespace {

using AreaSpectra = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(AreaSpectra);

// 60 × 60 cells, so that rows cross from page to page, with oblique surfaces.
Model source_beside_an_ellipse(Polarization polarization) {
  Model model = radiating_square(polarization);
  add_object(model, Ellipse{{0.02, 0.06}, {0.25, 0.08}, 20}, {.name = "soil", .permittivity = 3, .conductivity = 0.01});
  return model;
}

TEST_P(AreaSpectra, InterpolateInPlaneFieldsByACubicThroughTheFaces) {
  Model model = source_beside_an_ellipse(Polarization::kHz);
  model.run.steps = 96;  // too few for a bandpass stride
  const auto of = [](Field field) { return DftSpec{{1e9}, {field}}; };
  model.monitors = {{"area", DftSpec{{1e9}, {Field::kEx, Field::kEy}}, box_of(-0.27, 0.27, 0.1, 0.15)},
                    {"Ey", of(Field::kEy), line_at_y(0.135, {{-0.28, 0.28}})}};
  for (int n = 0; n < 4; ++n) {
    model.monitors.push_back({"Ex" + std::to_string(n), of(Field::kEx), line_at_y(0.12 + 0.01 * n, {{-0.265, 0.265}})});
  }
  const MemorySink results = simulate(model, device());
  constexpr Index kColumns = 54, kRow = 3;
  const auto expect_cubic = [&](const std::string& field, const auto& face) {
    const std::vector<Complex> area = results.complex("/monitors/area/" + field);
    std::vector<Complex> cubic(kColumns);
    for (Index i = 0; i < kColumns; ++i) cubic[i] = (9.0 * (face(i, 1) + face(i, 2)) - face(i, 0) - face(i, 3)) / 16.0;
    EXPECT_LT(largest_difference({&area[kRow * kColumns], &area[(kRow + 1) * kColumns]}, cubic), 2e-6) << field;
  };
  expect_cubic("Ey", [&](Index i, int n) { return results.complex("/monitors/Ey/Ey")[i + n]; });
  expect_cubic("Ex", [&](Index i, int n) { return results.complex("/monitors/Ex" + std::to_string(n) + "/Ex")[i]; });
}

TEST_P(AreaSpectra, KeepEveryNthCellWithAStride) {
  Model model = source_beside_an_ellipse(Polarization::kHz);
  model.run.steps = 96;
  DftSpec spec{kRadioTones, {Field::kHz, Field::kEx, Field::kEy}};
  model.monitors = {{"all", spec, box_of(-0.27, 0.27, -0.1, 0.21)}};
  for (const int stride : {2, 5, 100}) {
    spec.stride = stride;
    model.monitors.push_back({std::to_string(stride), spec, model.monitors[0].place});
  }
  const MemorySink results = simulate(model, device());
  for (const Index stride : {2, 5, 100}) {
    // `rows` is 1 for an axis.
    const auto expect_thinned = [&](const std::string& name, Index rows, Index columns) {
      const std::vector<Complex> all = results.complex("/monitors/all/" + name);
      std::vector<Complex> kept;
      for (Index n = 0; n < std::ssize(all); ++n) {
        if (n % columns % stride == 0 && n / columns % rows % stride == 0) kept.push_back(all[n]);
      }
      EXPECT_EQ(results.complex("/monitors/" + std::to_string(stride) + "/" + name), kept) << name << stride;
    };
    expect_thinned("x", 1, 54);
    expect_thinned("y", 1, 31);
    for (const char* const field : {"Hz", "Ex", "Ey"}) expect_thinned(field, 31, 54);
  }
  model.monitors[1].place = line_at_x(0.1);
  EXPECT_THAT(refusal_of(model), testing::HasSubstr("monitors.2.stride: only a dft over an area"));
}

TEST(AreaDft, GivesWithBandpassSamplingWhatALineGivesWithout) {
  for (const double frequency : {0.31e9, 0.52e9, 1e9, 1.73e9}) {
    Model model = source_beside_an_ellipse(Polarization::kEz);
    model.sources[0].waveform = WaveformSpec{Pulse{{0.95 * frequency, 1.05 * frequency}}};
    const DftSpec spec{{frequency, 1.02 * frequency}};
    model.monitors = {{"area", spec, {}}, {"row", spec, line_at_y(0.045, {{-0.295, 0.295}})}};
    const MemorySink results = simulate(model);
    const std::vector<Complex> area = results.complex("/monitors/area/Ez");
    std::vector<Complex> rows(120);
    for (Index n = 0; n < 120; ++n) rows[n] = area[(n / 60 * 60 + 34) * 60 + n % 60];
    EXPECT_LT(largest_difference(rows, results.complex("/monitors/row/Ez")), 2e-5) << frequency;
  }
}

TEST(BandpassStride, GivesPointsInALongRunWhatTheyGetInOneThatEndsByItself) {
  Model model = source_beside_an_ellipse(Polarization::kEz);
  model.monitors = {{"row", DftSpec{{0.4e9, 0.41e9}}, line_at_y(0.045)}};
  model.run.decay = 1e-12;
  const MemorySink decayed = simulate(model);
  model.run.steps = 20000;
  EXPECT_LT(largest_difference(simulate(model).complex("/monitors/row/Ez"), decayed.complex("/monitors/row/Ez")), 2e-5);
}

TEST(BandpassStride, FoldsNoFrequencyOfTheBandOntoAWantedOne) {
  std::mt19937_64 random(3);
  std::uniform_real_distribution<double> uniform;
  Index longer = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const double middle = 0.001 + 0.05 * uniform(random), half_width = middle * uniform(random);
    SamplingTerms terms{.emitted = {middle - half_width, middle + half_width},
                        .wanted = {middle, middle + half_width * (uniform(random) - 0.5)},
                        .longest_stride = 1000,
                        .sample_cost = 5};
    const Index stride = bandpass_stride(terms);
    longer += static_cast<double>(stride) * middle > 1 ? 1 : 0;
    for (const double wanted : terms.wanted) {
      for (int k = -200; k <= 200; ++k) {
        const double alias = std::abs(wanted + k / static_cast<double>(stride));
        ASSERT_TRUE(k == 0 || std::abs(alias - middle) > half_width) << trial;
      }
    }
  }
  EXPECT_GT(longer, 30);  // than a whole period
}

TEST(BandpassStride, FallsOnTheStopsOfOtherMonitorsAndIsLongerOnlyIfThatPays) {
  SamplingTerms terms{.emitted = {0.0097, 0.0163},
                      .wanted = {0.013},
                      .lowpass_stride = 24,
                      .longest_stride = 1000,
                      .sample_cost = 4,
                      .others_stop = true};
  EXPECT_EQ(bandpass_stride(terms), 96);
  terms.sample_cost = 0.1;
  EXPECT_EQ(bandpass_stride(terms), 24);
}

}  // namespace
}  // namespace wavetile
