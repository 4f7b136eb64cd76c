// Assembles the tridiagonal mode equation, solves with it, and refines its eigenpairs.
#include "solver/modes/cross_section.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solver/modes/guide_walls.h"

namespace wavetile {
namespace {

// It is false in a metal or a good conductor.
bool carries_waves(Complex squared_wavenumber) {
  return std::abs(squared_wavenumber.imag()) < squared_wavenumber.real();
}

}  // namespace

CrossSection::CrossSection(std::span<const StripCell> cells, double k0_step, bool is_ring) {
  const Index last = std::ssize(cells) - 2;
  const auto coupling_after = [&](Index n) { return coupling_between(cells[n], cells[n + 1]); };
  bool has_plasmons = false;
  double highest = 0;
  std::optional<Complex> lightest;
  for (std::vector<Complex>* values : {&coupling_, &mass_, &diagonal_}) values->reserve(cells.size());
  links_.resize(last + 1);
  std::ranges::transform(cells.first(last + 1), links_.begin(), &StripCell::along_inverse);
  for (Index n = 1; n <= last; ++n) {
    const StripCell& cell = cells[n];
    coupling_.push_back(coupling_after(n));
    mass_.push_back(is_shut(cell) ? 0 : cell.across_inverse);
    diagonal_.push_back(
        is_shut(cell) ? 1 : k0_step * k0_step * cell.epsilon - cells[n - 1].along_inverse - cell.along_inverse);
    if (is_shut(cell)) continue;
    has_plasmons = has_plasmons || cell.along_inverse.real() < std::abs(cell.along_inverse.imag());
    if (cell == cells[n - 1] && n > 1) continue;
    const Complex bulk = k0_step * k0_step * cell.index_squared();
    if (!carries_waves(bulk)) continue;
    highest = std::max(highest, bulk.real());
    // A cell that a metal's surface cuts may have any λ at all.
    if (!are_alike(cell, {cell.epsilon, cell.across_inverse, cell.across_inverse})) continue;
    if (bulk.real() > ceiling_.real()) ceiling_ = bulk;
    if (!lightest || bulk.real() < lightest->real()) lightest = bulk;
  }
  // Plasmons are sought down to six cells a wavelength.
  ceiling_.real(has_plasmons ? std::max(1.01 * ceiling_.real(), 1.0) : 1.01 * highest);

  if (is_ring && coupling_after(last) != 0.0) {
    ring_coupling_ = coupling_after(last);
    // A uniform period guides its plane wave, which lies right at the lightest cell's λ.
    constexpr double kJustUnder = 0.999;
    const bool is_uniform =
        std::ranges::all_of(cells, [&](const StripCell& cell) { return are_alike(cell, cells[1]); });
    cutoff_ = lightest.value_or(0) * (is_uniform ? kJustUnder : 1);
    return;
  }
  add_open_ends(cells, k0_step);
}

void CrossSection::add_open_ends(std::span<const StripCell> cells, double k0_step) {
  const Index last = std::ssize(cells) - 2;
  for (const int end : {0, 1}) {
    const Complex inverse = coupling_between(cells[end * last], cells[end * last + 1]);
    if (inverse == 0.0) continue;
    const Complex bulk = k0_step * k0_step * cells[end * (last + 1)].index_squared();
    open_ends_.push_back({end, end * (last - 1), inverse, bulk});
    if (carries_waves(bulk) && bulk.real() > cutoff_.real()) cutoff_ = bulk;
  }
}

// The root with |ρ| ≤ 1 of ρ + 1/ρ - 2 = λ - bulk.
Complex CrossSection::OpenEnd::decay(Complex value) const {
  const Complex excess = value - bulk;
  const Complex root = std::sqrt(excess * (1.0 + excess / 4.0));
  const Complex middle = 1.0 + excess / 2.0;
  return 1.0 / (std::norm(middle + root) > std::norm(middle - root) ? middle + root : middle - root);
}

TridiagonalInverse CrossSection::inverse(Complex shift, Complex ends_at) const {
  std::vector<Complex> diagonal = diagonal_;
  for (const OpenEnd& end : open_ends_) diagonal[end.cell] += end.inverse * end.decay(ends_at);
  for (Index n = 0; n < size(); ++n) diagonal[n] -= shift * mass_[n];
  return {std::move(diagonal), coupling_, ring_coupling_};
}

bool CrossSection::is_sturm_liouville() const {
  const auto is_real = [](Complex value) { return value.imag() == 0; };
  const auto is_not_negative = [](Complex value) { return value.imag() == 0 && value.real() >= 0; };
  return ring_coupling_ == 0.0 && std::ranges::all_of(diagonal_, is_real) &&
         std::ranges::all_of(mass_, is_not_negative) && std::ranges::all_of(coupling_, is_not_negative) &&
         std::ranges::all_of(open_ends_, is_real, &OpenEnd::bulk) &&
         std::ranges::all_of(open_ends_, is_not_negative, &OpenEnd::inverse);
}

// By Sylvester's law of inertia, it is the number of positive pivots of A - λ m. That holds with open ends too, since ρ
// falls as λ rises.
Index CrossSection::count_above(double value) const {
  std::array<double, 2> corners{};
  for (const OpenEnd& end : open_ends_) corners[end.end] = (end.inverse * end.decay(value)).real();
  Index count = 0;
  double fill = -corners[0];
  for (Index n = 0; n < size(); ++n) {
    const double pivot = diagonal_[n].real() - value * mass_[n].real() + (n + 1 == size() ? corners[1] : 0) - fill;
    if (pivot >= 0 && mass_[n].real() != 0) ++count;
    fill = coupling_[n].real() == 0 ? 0 : coupling_[n].real() * coupling_[n].real() / pivot;
  }
  return count;
}

std::vector<Complex> CrossSection::weighted(const Eigenpair& mode) const {
  std::vector<Complex> result(size());
  std::ranges::transform(mass_, mode.vector, result.begin(), std::multiplies());
  for (const OpenEnd& end : open_ends_) {
    const Complex decay = end.decay(mode.value);
    result[end.cell] += end.inverse * decay * decay * finite_reciprocal(1.0 - decay * decay) * mode.vector[end.cell];
  }
  return result;
}

Complex CrossSection::correction(const Eigenpair& mode) const {
  const std::vector<Complex>& u = mode.vector;
  Complex residual = 2.0 * ring_coupling_ * u.front() * u.back();
  for (Index n = 0; n < size(); ++n) {
    const Complex from_before = n > 0 ? 2.0 * coupling_[n - 1] * u[n - 1] : 0;
    residual += u[n] * ((diagonal_[n] - mode.value * mass_[n]) * u[n] + from_before);
  }
  for (const OpenEnd& end : open_ends_) residual += end.inverse * end.decay(mode.value) * u[end.cell] * u[end.cell];
  return residual / std::inner_product(u.begin(), u.end(), weighted(mode).begin(), Complex());
}

// Rayleigh quotient iteration (Saad, "Numerical Methods for Large Eigenvalue Problems", 2011), with ρ updated along
// with λ. ρ has a branch point at the cut-off, so no step may cross that.
std::optional<Eigenpair> CrossSection::refined(Eigenpair guess) const {
  constexpr int kMostRounds = 40;
  constexpr double kLeastExcess = 1e-7;  // of Re λ over the cut-off
  const auto advance = [&] {
    const Complex next = guess.value + correction(guess);
    const Complex before =
        std::exchange(guess.value, next.real() > cutoff_.real() ? next : cutoff_ + 0.1 * (guess.value - cutoff_));
    return std::abs(next - before);
  };
  if (guess.value.real() <= cutoff_.real()) guess.value = cutoff_ + 0.01 * (ceiling_ - cutoff_);
  for (int round = 0; round < kMostRounds; ++round) {
    advance();
    const double change = advance();
    if (!(guess.value.real() > cutoff_.real() + kLeastExcess * std::abs(guess.value))) break;
    guess.vector = weighted(guess);
    // The shift is moved off the eigenvalue. Right on it, the pivots can follow a long tail exactly, and the solution
    // overflows.
    inverse(guess.value * (1 + 1e-12), guess.value).apply(guess.vector);
    const double largest = std::abs(std::ranges::max(guess.vector, {}, [](Complex u) { return std::norm(u); }));
    for (Complex& u : guess.vector) u *= 1 / largest;
    if (round > 0 && change + advance() < 1e-10 * std::abs(guess.value) + 1e-14) return guess;
  }
  return std::nullopt;
}

std::array<CrossSection::Beyond, 2> CrossSection::beyond(const Eigenpair& mode) const {
  std::array<Beyond, 2> ends{};
  for (const OpenEnd& end : open_ends_) {
    const Complex decay = end.decay(mode.value);
    const double fall = std::norm(decay);
    ends[end.end] = {decay, end.inverse * std::norm(mode.vector[end.cell]) * fall / (1 - fall),
                     end.inverse * (decay - 1.0), end.bulk.real() > 0.9999 * cutoff_.real()};
  }
  return ends;
}

std::vector<Complex> CrossSection::slopes(const Eigenpair& mode) const {
  const std::vector<Complex>& u = mode.vector;
  const std::array<Beyond, 2> ends = beyond(mode);
  std::vector<Complex> means(size());
  for (Index n = 0; n < size(); ++n) {
    if (mass_[n] == 0.0) continue;
    const Complex before = n > 0 ? u[n - 1] : ends[0].decay * u[n];
    const Complex after = n + 1 < size() ? u[n + 1] : ends[1].decay * u[n];
    means[n] = (links_[n] * (u[n] - before) + links_[n + 1] * (after - u[n])) / 2.0;
  }
  return means;
}

}  // namespace wavetile
