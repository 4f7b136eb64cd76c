// The FFT on a CPU, by FFTW.
#include "kernels/fft/fft.h"

#include <fftw3.h>

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <utility>

#include "kernels/device/threads.h"

namespace wavetile {
namespace {

template <class Real>
struct Fftw;
template <>
struct Fftw<float> {
  using Complex = fftwf_complex;
  static constexpr auto kPlan = fftwf_plan_guru64_dft;
  static constexpr auto kPlanReal = fftwf_plan_guru64_dft_r2c;
  static constexpr auto kExecute = fftwf_execute_dft;
  static constexpr auto kExecuteReal = fftwf_execute_dft_r2c;
  static constexpr auto kDestroy = fftwf_destroy_plan;
};
template <>
struct Fftw<double> {
  using Complex = fftw_complex;
  static constexpr auto kPlan = fftw_plan_guru64_dft;
  static constexpr auto kPlanReal = fftw_plan_guru64_dft_r2c;
  static constexpr auto kExecute = fftw_execute_dft;
  static constexpr auto kExecuteReal = fftw_execute_dft_r2c;
  static constexpr auto kDestroy = fftw_destroy_plan;
};

// One plan serves every row. It is chosen without timing and without regard to alignment, so that results repeat bit
// for bit.
constexpr unsigned kPlannerFlags = FFTW_ESTIMATE | FFTW_UNALIGNED;

// Of FFTW's calls, only those that execute a plan are thread-safe.
std::mutex& planner_mutex() {
  static std::mutex mutex;
  return mutex;
}

// Planning takes far longer than a short transform, so the plans of short, fast lengths are kept. Their number is
// bounded. `variant` tells apart the plans that one `make_plan` gives for one length.
template <class Real, class MakePlan, class Execute>
void transform_rows(const Device& device, Index count, Index length, int variant, MakePlan make_plan, Execute execute) {
  constexpr Index kLongestKept = 1 << 14;
  const fftw_iodim64 dimension{.n = length, .is = 1, .os = 1};
  const bool is_kept = length <= kLongestKept && length == fast_fft_length(length);
  static auto& kept = *new std::map<std::pair<Index, int>, decltype(make_plan(&dimension))>;
  std::unique_lock lock(planner_mutex());
  const auto found = kept.find({length, variant});
  const auto plan = found != kept.end() ? found->second : make_plan(&dimension);
  if (is_kept) kept.try_emplace({length, variant}, plan);
  lock.unlock();
  parallel_stretches(device.threads_for(8 * count * length), count, [&](Index first, Index end) {
    for (Index r = first; r < end; ++r) execute(plan, r);
  });
  if (is_kept) return;
  lock.lock();
  Fftw<Real>::kDestroy(plan);
}

template <class Real>
auto* fftw_row(Rows<std::complex<Real>> rows, Index r) {
  return reinterpret_cast<typename Fftw<Real>::Complex*>(rows.row(r));
}

// The copy includes the gaps between the rows, so that it can be uploaded again in one piece.
template <class T>
std::vector<T> host_copy_of(Device& device, Rows<T> rows) {
  std::vector<T> values((rows.count - 1) * rows.pitch + rows.length);
  device.download(values.data(), rows.data, values.size() * sizeof(T));
  return values;
}

template <class T>
Rows<T> rows_like(Rows<T> rows, std::vector<T>& values) {
  return {values.data(), rows.count, rows.length, rows.pitch};
}

}  // namespace

Index fast_fft_length(Index at_least) {
  Index best = std::numeric_limits<Index>::max();
  for (Index fives = 2; fives < best; fives *= 5) {
    for (Index threes = fives; threes < best; threes *= 3) {
      Index length = threes;
      while (length < at_least) length *= 2;
      best = std::min(best, length);
    }
  }
  return best;
}

template <class Real>
void fft(Device& device, Rows<std::complex<Real>> rows, FftSign sign) {
  if (rows.empty() || rows.length == 1) return;
  if constexpr (kHasCuda) {
    if (device.is_gpu()) {
      if (cuda::has_fft()) {
        cuda::fft<Real>(device, rows, sign);
      } else {
        fft_through_host<Real>(device, rows, sign);
      }
      return;
    }
  }
  transform_rows<Real>(
      device, rows.count, rows.length, static_cast<int>(sign),
      [&](const fftw_iodim64* dimension) {
        return Fftw<Real>::kPlan(1, dimension, 0, nullptr, fftw_row(rows, 0), fftw_row(rows, 0), static_cast<int>(sign),
                                 kPlannerFlags);
      },
      [&](auto plan, Index r) { Fftw<Real>::kExecute(plan, fftw_row(rows, r), fftw_row(rows, r)); });
}

template <class Real>
void fft_of_real(Device& device, Rows<Real> signals, Rows<std::complex<Real>> spectra) {
  if (signals.empty()) return;
  if constexpr (kHasCuda) {
    if (device.is_gpu()) {
      if (cuda::has_fft()) {
        cuda::fft_of_real<Real>(device, signals, spectra);
      } else {
        fft_of_real_through_host<Real>(device, signals, spectra);
      }
      return;
    }
  }
  transform_rows<Real>(
      device, signals.count, signals.length, static_cast<void*>(signals.data) == spectra.data ? 1 : 0,
      [&](const fftw_iodim64* dimension) {
        return Fftw<Real>::kPlanReal(1, dimension, 0, nullptr, signals.data, fftw_row(spectra, 0), kPlannerFlags);
      },
      [&](auto plan, Index r) { Fftw<Real>::kExecuteReal(plan, signals.row(r), fftw_row(spectra, r)); });
}

template <class Real>
void fft_through_host(Device& device, Rows<std::complex<Real>> rows, FftSign sign) {
  std::vector<std::complex<Real>> values = host_copy_of(device, rows);
  fft(*Device::cpu(device.threads()), rows_like(rows, values), sign);
  device.upload(rows.data, values.data(), std::span(values).size_bytes());
  device.synchronize();
}

template <class Real>
void fft_of_real_through_host(Device& device, Rows<Real> signals, Rows<std::complex<Real>> spectra) {
  std::vector<Real> in = host_copy_of(device, signals);
  std::vector<std::complex<Real>> out = host_copy_of(device, spectra);
  fft_of_real(*Device::cpu(device.threads()), rows_like(signals, in), rows_like(spectra, out));
  device.upload(spectra.data, out.data(), std::span(out).size_bytes());
  device.synchronize();
}

template void fft_through_host(Device&, Rows<std::complex<float>>, FftSign);
template void fft_through_host(Device&, Rows<std::complex<double>>, FftSign);
template void fft_of_real_through_host(Device&, Rows<float>, Rows<std::complex<float>>);
template void fft_of_real_through_host(Device&, Rows<double>, Rows<std::complex<double>>);
template void fft(Device&, Rows<std::complex<float>>, FftSign);
template void fft(Device&, Rows<std::complex<double>>, FftSign);
template void fft_of_real(Device&, Rows<float>, Rows<std::complex<float>>);
template void fft_of_real(Device&, Rows<double>, Rows<std::complex<double>>);

std::vector<std::complex<double>> fft(std::vector<std::complex<double>> values, FftSign sign) {
  fft<double>(*Device::cpu(1), {values.data(), 1, std::ssize(values)}, sign);
  return values;
}

}  // namespace wavetile
