// A lossless dielectric guide's eigenvalues are found by bisection on a Sturm count. For any other, or for degenerate
// modes, shift-and-invert Arnoldi finds the eigenvalues in a disc around its shift. Overlapping discs cover the real
// axis from the largest possible λ down to the cut-off, each in a time proportional to the number of cells. Every
// eigenpair is then refined on the exact equation.
#include "solver/modes/mode_search.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <optional>
#include <random>

#include "solver/numerics/arnoldi.h"

namespace wavetile {
namespace {

using VectorView = Eigen::Map<const Eigen::VectorXcd>;

VectorView view_of(const std::vector<Complex>& values) { return {values.data(), std::ssize(values)}; }

// The eigenpairs that have converged around a shift, and the distance to the nearest Ritz value that has not.
struct Disc {
  double radius = std::numeric_limits<double>::infinity();
  std::vector<Eigenpair> pairs;
};

// Modes that die within a wavelength or so guide nothing.
bool may_be_guided(const CrossSection& section, Complex value) {
  return value.real() > std::max(section.cutoff().real(), std::abs(value.imag())) &&
         value.real() < section.ceiling().real();
}

// Replaces u by (A - shift × m)⁻¹ m u, whose eigenvalues are 1 / (λ - shift).
void shift_and_invert(const CrossSection& section, const TridiagonalInverse& inverse, Eigen::VectorXcd& u) {
  u = u.cwiseProduct(view_of(section.mass()));
  inverse.apply({u.data(), static_cast<std::size_t>(u.size())});
}

// With ρ fixed at its value at the cut-off, the problem is linear, and has as many eigenvalues above the cut-off as the
// true one.
Disc eigenpairs_around(const CrossSection& section, Complex shift) {
  constexpr Index kArnoldiSteps = 24;
  constexpr double kConverged = 1e-7;
  const TridiagonalInverse inverse = section.inverse(shift, section.cutoff());
  const RitzPairs ritz =
      arnoldi([&](Eigen::VectorXcd& u) { shift_and_invert(section, inverse, u); }, section.size(), kArnoldiSteps);
  Disc disc;
  for (Index k = 0; k < ritz.values.size(); ++k) {
    const Complex value = ritz.values(k);
    if (ritz.residuals(k) > kConverged * std::abs(value)) {
      disc.radius = std::min(disc.radius, 1 / (std::abs(value) + ritz.residuals(k)));
    } else if (value != 0.0 && may_be_guided(section, shift + 1.0 / value)) {
      const Eigen::VectorXcd vector = ritz.vector(k);
      disc.pairs.push_back({shift + 1.0 / value, {vector.begin(), vector.end()}});
    }
  }
  return disc;
}

// Subtracts from u its parts along the `modes`. The matrix is complex symmetric, so modes are orthogonal in the product
// Σ m u v, with no conjugate.
void remove_modes(Eigen::VectorXcd& u, const std::vector<Eigenpair>& modes, const CrossSection& section) {
  for (const Eigenpair& mode : modes) {
    const Eigen::VectorXcd weighted = view_of(mode.vector).cwiseProduct(view_of(section.mass()));
    u -= view_of(mode.vector) * (weighted.cwiseProduct(u).sum() / weighted.cwiseProduct(view_of(mode.vector)).sum());
  }
}

// Takes the modes already found out of `guess`. Returns false if little is left, so that it was one of them.
bool deflate(Eigenpair& guess, const std::vector<Eigenpair>& found, const CrossSection& section) {
  Eigen::VectorXcd rest = view_of(guess.vector);
  remove_modes(rest, found, section);
  const bool is_new = rest.norm() > 0.3 * view_of(guess.vector).norm();
  guess.vector.assign(rest.begin(), rest.end());
  return is_new;
}

// Where the permittivity changes sign, the grid has spurious modes. They are told by a sign that flips next to their
// peak.
bool is_resolved(const std::vector<Complex>& u) {
  const auto peak = std::ranges::max_element(u, {}, [](Complex value) { return std::norm(value); });
  const auto flips = [&](Complex next) { return (next * std::conj(*peak)).real() < 0; };
  return (peak == u.begin() || !flips(peak[-1])) && (peak + 1 == u.end() || !flips(peak[1]));
}

// Inverse iteration right beside `value`, kept orthogonal to the `known` modes. Returns the eigenpair that it finds, if
// that is within `reach` of `value`.
std::optional<Eigenpair> another_mode_at(const CrossSection& section, Complex value, double reach,
                                         const std::vector<Eigenpair>& known, std::minstd_rand& random) {
  constexpr int kRounds = 5;
  const Complex shift = value + reach / 100;
  const TridiagonalInverse inverse = section.inverse(shift, value);
  Eigen::VectorXcd u = random_unit_vector(section.size(), random);
  Complex found;
  for (int round = 0; round < kRounds; ++round) {
    const Eigen::VectorXcd weighted = u.cwiseProduct(view_of(section.mass()));
    const Complex before = weighted.cwiseProduct(u).sum();
    shift_and_invert(section, inverse, u);
    remove_modes(u, known, section);
    // From the second round on, u grows by about 1 / (λ - shift).
    if (round > 0 && !(u.norm() * reach > 1)) return std::nullopt;
    found = shift + before / weighted.cwiseProduct(u).sum();
    u.normalize();
  }
  if (!std::isfinite(std::abs(found))) return std::nullopt;
  return Eigenpair{found, {u.begin(), u.end()}};
}

// Equal guides that are far apart share an eigenvalue, to rounding. Arnoldi's method finds some of its modes and not
// others, and those need not be orthogonal. So the first is kept, and the rest are sought one by one.
std::vector<Eigenpair> with_degenerate_modes(std::vector<Eigenpair> modes, const CrossSection& section, int count) {
  const double scale = std::abs(section.ceiling()), reach = 1e-6 * scale;
  const auto are_equal = [&](Complex a, Complex b) { return std::abs(a - b) < 1e-8 * scale; };
  modes.erase(std::ranges::unique(modes, are_equal, &Eigenpair::value).begin(), modes.end());
  std::minstd_rand random;
  for (Index k = 0; k + 1 < count && k < std::ssize(modes); ++k) {
    std::vector<Eigenpair> near;
    std::ranges::copy_if(modes, std::back_inserter(near),
                         [&](const Eigenpair& mode) { return std::abs(mode.value - modes[k].value) < 10 * reach; });
    std::optional<Eigenpair> other = another_mode_at(section, modes[k].value, reach, near, random);
    if (other && may_be_guided(section, other->value)) modes.insert(modes.begin() + k + 1, std::move(*other));
  }
  return modes;
}

// The highest modes of a section that is_sturm_liouville(), or nothing if they are too close to be told apart.
std::optional<std::vector<Eigenpair>> bisected_modes(const CrossSection& section, int count) {
  const double cutoff = section.cutoff().real(), ceiling = section.ceiling().real();
  const double width = 1e-9 * ceiling, least_gap = 2e-6 * ceiling;
  if (ceiling <= cutoff || section.count_above(ceiling) > 0) return std::nullopt;
  std::vector<Eigenpair> modes;
  std::minstd_rand random;
  for (Index k = 0, guided = section.count_above(cutoff); k < std::min<Index>(count, guided); ++k) {
    Interval range{cutoff, ceiling};
    while (range.length() > width) (section.count_above(range.middle()) > k ? range.low : range.high) = range.middle();
    if (section.count_above(std::max(range.low - least_gap, cutoff)) > k + 1) return std::nullopt;
    const TridiagonalInverse inverse = section.inverse(range.high + width, range.high + width);
    Eigen::VectorXcd u = random_unit_vector(section.size(), random);
    for (int round = 0; round < 2; ++round) shift_and_invert(section, inverse, u);
    u.normalize();
    std::optional<Eigenpair> mode = section.refined({range.middle(), {u.begin(), u.end()}});
    if (!mode || !(std::abs(mode->value - range.middle()) < least_gap / 2) || !is_resolved(mode->vector)) {
      return std::nullopt;
    }
    modes.push_back(std::move(*mode));
  }
  return modes;
}

}  // namespace

std::vector<Eigenpair> highest_modes(const CrossSection& section, int count, int format) {
  if (section.is_sturm_liouville()) {
    if (auto bisected = bisected_modes(section, count)) return std::move(*bisected);
  }
  std::vector<Eigenpair> seen;
  std::vector<Eigenpair> modes;
  const auto by_falling_value = [](const Eigenpair& a, const Eigenpair& b) { return a.value.real() > b.value.real(); };
  for (Complex shift = section.ceiling(); shift.real() > section.cutoff().real();) {
    Disc disc = eigenpairs_around(section, shift);
    std::ranges::sort(disc.pairs, by_falling_value);
    for (Eigenpair& pair : disc.pairs) {
      if (!deflate(pair, seen, section)) continue;
      seen.push_back(pair);
      std::optional<Eigenpair> mode = section.refined(std::move(pair));
      if (!mode || !may_be_guided(section, mode->value) || !is_resolved(mode->vector)) continue;
      if (Eigenpair copy = *mode; deflate(copy, modes, section)) modes.push_back(std::move(*mode));
    }
    const double covered_to = shift.real() - disc.radius;
    std::ranges::sort(modes, by_falling_value);
    if (std::ssize(modes) >= count && modes[count - 1].value.real() >= covered_to) break;
    if (covered_to <= section.cutoff().real()) break;
    shift -= std::max(0.9 * disc.radius, 1e-6 * shift.real());
  }
  if (format > 1) modes = with_degenerate_modes(std::move(modes), section, count);
  modes.resize(std::min<std::size_t>(modes.size(), count));
  return modes;
}

}  // namespace wavetile
