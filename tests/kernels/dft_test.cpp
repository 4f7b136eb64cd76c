// Tests the running DFT against a naive sum, and the GPU's against the CPU's.
#include "kernels/dft/dft.h"

#include <complex>
#include <numbers>
#include <random>

#include "tests/support/devices.h"

namespace wavetile {
namespace {

using Dft = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(Dft);

std::complex<long double> exact_phasor(Turns angle) {
  return std::polar(1.0L, 2 * std::numbers::pi_v<long double> * std::ldexp(static_cast<long double>(angle), -64));
}

// Random signals, a row each, that start late in a long run.
struct DftProblem {
  static constexpr Index kFirst = 5'000'000'000;
  Index signals, samples;
  std::vector<Turns> angles;
  std::vector<float> values;

  DftProblem(Index signal_count, Index sample_count, Index angle_count) : signals(signal_count), samples(sample_count) {
    std::mt19937_64 random(signals);
    std::uniform_real_distribution<float> uniform(-1, 1);
    for (Index n = 0; n < angle_count; ++n) angles.push_back(random());
    for (Index n = 0; n < signals * samples; ++n) values.push_back(uniform(random));
  }

  [[nodiscard]] std::vector<double> sums(Device& device, Index block) const {
    const Buffer<float> rows(device, values);
    const Samples all{rows.data(), samples, 1, kFirst, samples};
    RunningDft dft(device, signals, angles);
    for (Index n = 0; n < samples; n += block) dft.add(all.part(n, std::min(block, samples - n)));
    return dft.sums().download();
  }

  [[nodiscard]] std::complex<double> naive_sum(Index angle, Index signal) const {
    std::complex<long double> sum = 0;
    long double last = 0;
    for (Index n = 0; n < samples; ++n) {
      const long double value = values[signal * samples + n];
      sum += (value - std::exchange(last, value)) * exact_phasor(angles[angle] * static_cast<Turns>(kFirst + n));
    }
    return std::complex<double>(sum);
  }
};

TEST(DftPhasor, IsRightToTheLastBitsAllRoundTheCircle) {
  std::mt19937_64 random(1);
  for (Turns n = 0; n < 4096; ++n) {
    const Turns angle = n < 16 ? (n / 2 << 61) - n % 2 : random();
    const Phasor phasor = phasor_of(angle);
    ASSERT_LT(std::abs(std::complex<long double>(phasor.cos, phasor.sin) - exact_phasor(angle)), 4e-16) << angle;
  }
}

TEST_P(Dft, MatchesANaiveSumAtAwkwardSizes) {
  for (const DftProblem& problem :
       {DftProblem(1, 1, 1), DftProblem(17, 33, 5), DftProblem(259, 70, 7), DftProblem(22, 40, 131)}) {
    const std::vector<double> sums = problem.sums(device(), problem.samples);
    for (Index angle = 0; angle < std::ssize(problem.angles); ++angle) {
      for (Index signal = 0; signal < problem.signals; ++signal) {
        const std::complex<double> sum(sums[2 * angle * problem.signals + signal],
                                       sums[(2 * angle + 1) * problem.signals + signal]);
        ASSERT_LT(std::abs(sum - problem.naive_sum(angle, signal)), 1e-13) << angle << ", " << signal;
      }
    }
  }
}

TEST_P(Dft, GivesTheCpusBitsHoweverTheSamplesAreSplit) {
  const DftProblem problem(1000, 101, 19);
  const std::vector<double> whole = problem.sums(*Device::cpu(2), problem.samples);
  for (const Index block : {1, 7, 32, 101}) EXPECT_EQ(problem.sums(device(), block), whole) << block;
}

TEST_P(Dft, GivesTheSameBitsFromARowForEachSample) {
  const DftProblem problem(279, 45, 1);
  std::vector<float> by_sample(problem.values.size());
  for (Index n = 0; n < std::ssize(by_sample); ++n) {
    by_sample[n] = problem.values[n % problem.signals * problem.samples + n / problem.signals];
  }
  const Buffer<float> rows(device(), by_sample);
  RunningDft dft(device(), problem.signals, problem.angles);
  dft.add({rows.data(), 1, problem.signals, DftProblem::kFirst, problem.samples});
  EXPECT_EQ(dft.sums().download(), problem.sums(*Device::cpu(1), 7));
}

TEST_P(Dft, FadesOutTheChangesBetweenTwoSamples) {
  const Buffer<float> signal(device(), std::vector<float>{1, 3, 7, 15, 31});
  RunningDft dft(device(), 1, std::vector<Turns>{0});
  dft.add({signal.data(), 0, 1, 1, 5}, {2, 4});
  EXPECT_EQ(dft.sums().download(), (std::vector<double>{1 + 2 + 4 / 2.0, 0}));
}

TEST_P(Dft, RestartsFromTheLastSample) {
  const Buffer<float> signal(device(), std::vector<float>{3, 5, 12});
  const Samples all{signal.data(), 0, 1, 1, 3};
  RunningDft dft(device(), 1, std::vector<Turns>{0});
  dft.add(all.part(0, 2));
  dft.restart();
  dft.add(all.part(2, 1));
  EXPECT_EQ(dft.sums().download(), (std::vector<double>{7, 0}));
}

}  // namespace
}  // namespace wavetile
