// Feeds samples to the DFT kernel, and restarts the sums wherever a sine's fitting window begins.
#include "solver/monitors/frequency/phasor_sums.h"

#include <algorithm>
#include <cmath>

#include "kernels/fields/for_each_cell.h"

namespace wavetile {

// The sums have a row of real parts and a row of imaginary parts for each frequency, and each sample is one of those.
void PhasorSums::store_given(const Samples& samples) {
  const Index signals = dft_.signals();
  std::vector<float> row(signals);
  for (Index n = 0; n < samples.count; ++n) {
    last_sample_ = samples.first + n;
    if (signals > 0) device_.download(row.data(), samples.data + n * samples.sample_pitch, signals * sizeof(float));
    const std::vector<double> values(row.begin(), row.end());
    for (const Index frequency : steady_.frequencies_given_by(last_sample_)) {
      dft_.sums().upload(values, (2 * frequency + (last_sample_ - 1) % 2) * signals);
    }
  }
}

void PhasorSums::add(const Samples& samples) {
  if (steady_.is_given()) {
    store_given(samples);
    return;
  }
  for (Index done = 0; done < samples.count;) {
    const Index before = samples.first + done - 1;
    const Index count = std::min(samples.count - done, steady_.next_mark(before) - before);
    if (steady_.window_start(before + 1) == before) dft_.restart();
    dft_.add(samples.part(done, count), fade_);
    done += count;
    last_sample_ = before + count;
  }
  for (Branch& branch : branches_) {
    const Index count = std::min(samples.count, branch.fade.end - samples.first + 1);
    if (count > 0) branch.dft.add(samples.part(0, count), branch.fade);
  }
}

void PhasorSums::add_branch(Fade fade) {
  RunningDft copy(device_, dft_.signals(), steady_.angles());
  if (copy.signals() > 0) {
    device_.copy(copy.sums().data(), dft_.sums().data(), copy.sums().size() * sizeof(double));
    device_.copy(copy.last().data(), dft_.last().data(), copy.signals() * sizeof(float));
  }
  branches_.push_back({std::move(copy), fade});
}

void PhasorSums::adopt_branch() {
  host_sums_.reset();
  dft_ = std::move(branches_.front().dft);
  drop_branches();
}

void PhasorSums::serialize(Archive& archive) {
  archive.serialize(last_sample_, dft_.sums(), dft_.last());
  for (Branch& branch : branches_) archive.serialize(branch.dft.sums(), branch.dft.last());
}

void PhasorSums::serialize_distributed(Archive& archive, Index arrays) {
  archive.serialize(last_sample_);
  const auto serialize_dft = [&](RunningDft& dft) {
    archive.serialize_distributed(dft.sums(), 2 * steady_.frequency_count() * arrays);
    archive.serialize_distributed(dft.last(), arrays);
  };
  serialize_dft(dft_);
  for (Branch& branch : branches_) serialize_dft(branch.dft);
}

SumsToAmplitudes PhasorSums::conversion_of(const double* sums, Index frequency, std::optional<Index> imaginary_offset,
                                           Complex factor) const {
  const Conversion convert = steady_.conversion(frequency, last_sample_);
  const auto of = [&](Complex part, Complex sum) {
    const Complex amplitude = factor * part * convert(sum);
    return Phasor{amplitude.real(), amplitude.imag()};
  };
  constexpr Complex kI(0, 1);
  return {.sums = sums,
          .sum_pitch = dft_.signals(),
          .parts = imaginary_offset ? 2 : 1,
          .part_pitch = imaginary_offset.value_or(0),
          .factors = {{of(1, 1), of(1, kI)}, {of(kI, 1), of(kI, kI)}}};
}

PhasorSums::HostSums PhasorSums::host_sums_with(Index frequency) const {
  constexpr Index kValuesAtOnce = Index{1} << 16;
  const Index row = 2 * dft_.signals();
  const Index frequencies = ceil_div(kValuesAtOnce, row);
  const Index first = round_down(frequency, frequencies);
  const std::scoped_lock lock(host_mutex_);
  if (!host_sums_ || host_sums_->first_frequency != first || host_sums_->last_sample != last_sample_) {
    host_sums_.reset();
    const Index count = std::min(frequencies, steady_.frequency_count() - first) * row;
    host_sums_ = {first, last_sample_, {dft_.sums().device(), dft_.sums().data() + first * row, count}};
  }
  return *host_sums_;
}

std::vector<Complex> PhasorSums::amplitudes(Index frequency, Index first, Index count,
                                            std::optional<Index> imaginary_offset) const {
  const HostSums host = host_sums_with(frequency);
  const double* const sums = host.values.wait().data() + 2 * (frequency - host.first_frequency) * dft_.signals();
  const SumsToAmplitudes conversion = conversion_of(sums + first, frequency, imaginary_offset, 1);
  std::vector<Complex> values(count);
  for (Index n = 0; n < count; ++n) {
    const Phasor value = conversion.at(n);
    values[n] = {value.cos, value.sin};
  }
  return values;
}

void PhasorSums::write_amplitudes(Index frequency, Index first, Index count, std::optional<Index> imaginary_offset,
                                  Complex factor, float* pairs) const {
  const double* const sums = dft_.sums().data() + 2 * frequency * dft_.signals() + first;
  for_each_cell(dft_.sums().device(), count, 1,
                WriteAmplitudes{conversion_of(sums, frequency, imaginary_offset, factor), pairs});
}

float* SampleRows::append(Index sample) {
  if (count_ == 0) first_ = sample;
  return rows_.data() + signals_ * count_++;
}

// The sums travel through memory once for each batch of rows. A large area has just enough rows that this costs less
// than the samples do, and fewer in a run so short that they would not repay the first touch of their pages.
Index SampleRows::capacity(Index signals, const SteadyState& steady) {
  constexpr Index kMostRows = 32;
  constexpr Index kManySignals = Index{1} << 18;
  if (signals < kManySignals) return kMostRows;
  const Index frequencies = steady.frequency_count();
  const Index repaid = std::lround(std::sqrt(static_cast<double>(steady.expected_samples() * frequencies) / 2));
  return std::clamp<Index>(std::min(4 * (frequencies + 1), repaid), 1, kMostRows);
}

}  // namespace wavetile
