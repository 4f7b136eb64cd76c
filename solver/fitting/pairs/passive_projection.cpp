// Builds the design matrix and the passivity constraints of a set of poles, and solves for strengths and steps.
#include "solver/fitting/pairs/passive_projection.h"

#include <algorithm>
#include <cmath>

#include "solver/model/passivity.h"
#include "solver/numerics/levenberg_marquardt.h"

namespace wavetile {
namespace {

constexpr Eigen::Index kFixedTerms = 2;  // ε∞ - 1 and the conductivity
// Im ε stays above this share of its terms' sizes, so that rounding to single precision leaves it positive.
constexpr double kPassiveMargin = 5e-7;

Eigen::Index unknowns_of(const std::vector<PolePlace>& poles) {
  Eigen::Index count = 0;
  for (const PolePlace& pole : poles) count += pole.count();
  return count;
}

Eigen::ArrayXd array_of(const std::vector<double>& values) {
  return Eigen::Map<const Eigen::ArrayXd>(values.data(), std::ssize(values));
}

// The susceptibility of a pole, as one column for each of its strengths, with the real parts above the imaginary ones.
Eigen::MatrixXd pole_terms(const PolePlace& pole, const Eigen::ArrayXd& frequencies) {
  const Eigen::Index size = frequencies.size();
  const double inverse = std::exp(-pole.parameters[0]);
  const double width = pole.kind == PolePlace::Kind::kPair ? std::exp(pole.parameters[1]) : 0;
  Eigen::MatrixXd terms(2 * size, pole.count());
  for (Eigen::Index i = 0; i < size; ++i) {
    const double x = frequencies(i) * inverse;
    const Complex divisor = pole.kind == PolePlace::Kind::kDrude   ? Complex(-x * x, -x)
                            : pole.kind == PolePlace::Kind::kDebye ? Complex(1, -x)
                                                                   : Complex(1 - x * x, -x * width);
    const Complex term = std::conj(divisor) * (1 / (std::norm(divisor) + 1e-300));
    terms(i, 0) = term.real();
    terms(size + i, 0) = term.imag();
    if (pole.count() == 1) continue;
    terms(i, 1) = x * term.imag();
    terms(size + i, 1) = -x * term.real();
  }
  return terms;
}

// The derivative of ε by each parameter, at fixed strengths, by forward differences.
Eigen::MatrixXd jacobian_of(const PassiveFit& fit, const Eigen::ArrayXd& frequencies) {
  constexpr double kNudge = 1e-7;
  Eigen::MatrixXd slopes(2 * frequencies.size(), unknowns_of(fit.poles));
  Eigen::Index column = 0;
  for (const PolePlace& pole : fit.poles) {
    const Eigen::VectorXd strengths = fit.strengths.segment(kFixedTerms + column, pole.count()) / kNudge;
    const Eigen::MatrixXd terms = pole_terms(pole, frequencies);
    for (int i = 0; i < pole.count(); ++i) {
      PolePlace nudged = pole;
      nudged.parameters[i] += kNudge;
      slopes.col(column++) = (pole_terms(nudged, frequencies) - terms).lazyProduct(strengths);
    }
  }
  return slopes;
}

Eigen::MatrixXd side_by_side(const Eigen::MatrixXd& left, const Eigen::MatrixXd& right) {
  Eigen::MatrixXd both(left.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

}  // namespace

PassiveProjection::PassiveProjection(const std::vector<TargetSample>& target)
    : target_(target),
      band_{target.front().frequency, target.back().frequency},
      frequencies_(target.size()),
      values_(2 * target.size()),
      sizes_(2 * target.size()),
      allowed_(2 * target.size()) {
  const Eigen::Index size = frequencies_.size();
  for (Eigen::Index i = 0; i < size; ++i) {
    frequencies_(i) = target[i].frequency;
    values_(i) = target[i].value.real() - 1;
    values_(size + i) = target[i].value.imag();
    sizes_(i) = sizes_(size + i) = std::abs(target[i].value);
    allowed_(i) = target[i].real_error;
    allowed_(size + i) = target[i].loss_error;
  }
  weights_.setConstant(2 * size, 1 / std::sqrt(2.0 * static_cast<double>(size)));
}

void PassiveProjection::reweight(const PassiveFit& fit) {
  const Eigen::ArrayXd wanted = 0.3 + fit.errors.square();
  weights_ = ((weights_.square() + wanted / wanted.sum()) / 2).sqrt();
}

// The range that each of a pole's parameters must stay in. A pole may not lie far outside the band, since single
// precision could not step it. Within the band a line may not be so narrow that it hides between two samples. Outside
// the band a pulse still has power, and a sharp line would ring for long.
std::array<Interval, 2> PassiveProjection::limits_of(const PolePlace& pole) const {
  constexpr double kClearOfBand = 0.4, kWidthOutside = 0.03, kMostWidth = 10;
  const double low = std::log(band_.low), high = std::log(band_.high), place = pole.parameters[0];
  const Interval reach{low - std::log(30), high + std::log(10)};
  switch (pole.kind) {
    case PolePlace::Kind::kDrude:
      return {{{low - std::log(1e6), high + std::log(100)}, {}}};
    case PolePlace::Kind::kDebye:
      return {{{low - std::log(100), high + std::log(100)}, {}}};
    case PolePlace::Kind::kLine:
      return {place < low ? Interval{reach.low, low - kClearOfBand} : Interval{high + kClearOfBand, reach.high}, {}};
    case PolePlace::Kind::kPair:
      break;
  }
  const auto above = std::ranges::lower_bound(target_, std::exp(place), {}, &TargetSample::frequency);
  const double nearest = (above == target_.end() ? target_.back() : *above).least_width;
  const double least = std::max(nearest, std::min(kWidthOutside, nearest + std::max(low - place, place - high)));
  return {reach, Interval{std::log(std::min(least, kMostWidth)), std::log(kMostWidth)}};
}

Eigen::MatrixXd PassiveProjection::terms_of(const std::vector<PolePlace>& poles,
                                            const Eigen::ArrayXd& frequencies) const {
  Eigen::MatrixXd terms = Eigen::MatrixXd::Zero(2 * frequencies.size(), kFixedTerms + unknowns_of(poles));
  terms.col(0).head(frequencies.size()).setOnes();
  terms.col(1).tail(frequencies.size()) = band_.low / frequencies;
  Eigen::Index column = kFixedTerms;
  for (const PolePlace& pole : poles) {
    terms.middleCols(column, pole.count()) = pole_terms(pole, frequencies);
    column += pole.count();
  }
  return terms;
}

// The frequencies at which Im ε ≥ 0 is imposed. Without pairs there are none, since positive strengths are then enough.
std::vector<double> PassiveProjection::guarded_frequencies(const std::vector<PolePlace>& poles) const {
  if (std::ranges::count(poles, PolePlace::Kind::kPair, &PolePlace::kind) == 0) return {};
  PassiveFit lossy{.poles = poles};
  std::erase_if(lossy.poles, [](const PolePlace& pole) { return pole.kind == PolePlace::Kind::kLine; });
  lossy.strengths.setOnes(kFixedTerms + unknowns_of(lossy.poles));
  return frequencies_across_poles(material_of(lossy), is_strict_ ? 0.1 : 0.25, 20);
}

// The constraints on the strengths. If the poles move, they also cover the steps in the parameters, to first order.
Inequalities PassiveProjection::passivity_of(const PassiveFit& fit, const std::vector<double>& guarded,
                                             bool poles_move) const {
  constexpr double kLongestStep = 1;
  const Eigen::ArrayXd frequencies = array_of(guarded);
  const Eigen::Index size = frequencies.size(), parameters = unknowns_of(fit.poles),
                     strengths = kFixedTerms + parameters;
  const Eigen::Index moves = poles_move ? parameters : 0, rows = size + strengths + 2 * moves;
  Inequalities all{Eigen::MatrixXd::Zero(rows, strengths + moves), Eigen::VectorXd::Zero(rows)};
  all.rows.topLeftCorner(size, strengths) = terms_of(fit.poles, frequencies).bottomRows(size);
  if (poles_move) all.rows.topRightCorner(size, moves) = jacobian_of(fit, frequencies).bottomRows(size);
  if (is_strict_ && fit.strengths.size() > 0) {
    // Outside the band a wider margin costs little, and spares the search for dips between the guarded frequencies.
    constexpr double kMarginOutside = 1e-3;
    const Eigen::ArrayXd outside = (frequencies / band_.high).max(band_.low / frequencies).log().max(0).min(1);
    const Eigen::VectorXd sizes = all.rows.topLeftCorner(size, strengths).cwiseAbs() * fit.strengths.cwiseAbs();
    all.bounds.head(size) = (2 * kPassiveMargin + kMarginOutside * outside.square()) * sizes.array();
  }
  all.rows(size, 0) = all.rows(size + 1, 1) = 1;
  Eigen::Index index = 0;
  for (const PolePlace& pole : fit.poles) {
    if (pole.kind != PolePlace::Kind::kPair) all.rows(size + kFixedTerms + index, kFixedTerms + index) = 1;
    const std::array<Interval, 2> limits = limits_of(pole);
    for (int i = 0; i < pole.count() && poles_move; ++i) {
      const Eigen::Index row = size + strengths + 2 * (index + i);
      all.rows(row, strengths + index + i) = 1;
      all.bounds(row) = std::clamp(limits[i].low - pole.parameters[i], -kLongestStep, 0.0);
      all.rows(row + 1, strengths + index + i) = -1;
      all.bounds(row + 1) = std::clamp(pole.parameters[i] - limits[i].high, -kLongestStep, 0.0);
    }
    index += pole.count();
  }
  return all;
}

// A Tikhonov penalty on a term's strength, against huge terms that cancel. A term 50 times the size of ε costs as much
// as the allowed error.
double PassiveProjection::penalty_of(const Eigen::Ref<const Eigen::VectorXd>& term) const {
  return 0.02 * (term.array() / sizes_).matrix().norm() / std::sqrt(static_cast<double>(frequencies_.size()));
}

// Solves the weighted and scaled quadratic program. The columns after the first `strengths` are steps in the
// parameters, which the Levenberg-Marquardt `damping` holds back.
Eigen::VectorXd PassiveProjection::solved(Eigen::MatrixXd design, Eigen::Index strengths, double damping,
                                          Inequalities constraints) const {
  constexpr double kLeastPenalty = 5e-7;  // keeps the normal equations regular
  const Eigen::ArrayXd weights = weights_ / allowed_;
  Eigen::VectorXd scales(design.cols()), penalties(design.cols());
  for (Eigen::Index j = 0; j < design.cols(); ++j) {
    const double held = j < strengths ? penalty_of(design.col(j)) : damping;
    design.col(j).array() *= weights;
    scales(j) = 1 / std::hypot(design.col(j).norm(), held);
    penalties(j) = std::max(kLeastPenalty, held * scales(j));
    design.col(j) *= scales(j);
    constraints.rows.col(j) *= scales(j);
  }
  return scales.cwiseProduct(constrained_least_squares(design, weights * values_, penalties, constraints));
}

PassiveFit PassiveProjection::with_poles(std::vector<PolePlace> poles) const {
  constexpr int kMostRounds = 12;
  for (PolePlace& pole : poles) {
    for (int i = 0; i < pole.count(); ++i) {
      const Interval limits = limits_of(pole)[i];
      pole.parameters[i] = std::clamp(pole.parameters[i], limits.low, limits.high);
    }
  }
  PassiveFit fit{.poles = std::move(poles)};
  const Eigen::MatrixXd terms = terms_of(fit.poles, frequencies_);
  std::vector<double> guarded = guarded_frequencies(fit.poles);
  const auto solve = [&] { fit.strengths = solved(terms, terms.cols(), 0, passivity_of(fit, guarded, false)); };
  solve();
  for (int round = 1; is_strict_ && !guarded.empty(); ++round) {
    solve();
    const std::vector<Gain> gains = gains_of(material_of(fit), kPassiveMargin);
    if (gains.empty()) break;
    if (round == kMostRounds) {
      const double lack = std::ranges::max(gains, {}, &Gain::conductivity).conductivity;
      fit.strengths(1) = std::max(fit.strengths(1), 0.0) + lack / (kTwoPi * band_.low * kEps0);
      break;
    }
    for (const Gain& gain : gains) guarded.push_back(gain.frequency);
  }
  fit.errors = ((terms * fit.strengths).array() - values_) / allowed_;
  double squares = (weights_ * fit.errors).square().sum();
  for (Eigen::Index j = 0; j < terms.cols(); ++j) squares += std::pow(fit.strengths(j) * penalty_of(terms.col(j)), 2);
  fit.misfit = std::isnan(squares) ? INFINITY : std::sqrt(squares);
  return fit;
}

PassiveFit PassiveProjection::refined(PassiveFit fit, int most_steps) const {
  constexpr DampingSchedule kSchedule{
      .initial = 1, .after_success = 0.5, .after_failure = 3, .most_tries = 5, .least_progress = 0.998};
  const auto linearize = [this](const PassiveFit& from) -> DampedStep<PassiveFit> {
    if (from.poles.empty() || !std::isnormal(from.misfit)) return {};
    return [this, &from, design = side_by_side(terms_of(from.poles, frequencies_), jacobian_of(from, frequencies_)),
            constraints = passivity_of(from, guarded_frequencies(from.poles), true)](
               double damping) -> std::optional<PassiveFit> {
      const Eigen::VectorXd solution = solved(design, from.strengths.size(), damping * from.misfit, constraints);
      if (!solution.allFinite()) return std::nullopt;
      std::vector<PolePlace> poles = from.poles;
      Eigen::Index next = from.strengths.size();
      for (PolePlace& pole : poles) {
        for (int i = 0; i < pole.count(); ++i) pole.parameters[i] += solution(next++);
      }
      return with_poles(std::move(poles));
    };
  };
  return levenberg_marquardt(std::move(fit), most_steps, kSchedule, linearize);
}

Material PassiveProjection::material_of(const PassiveFit& fit) const {
  constexpr double kRoundingOfZero = 1e-12;
  Material material{
      .permittivity = 1 + std::max(fit.strengths(0), 0.0),
      .conductivity = fit.strengths(1) > kRoundingOfZero ? fit.strengths(1) * kTwoPi * band_.low * kEps0 : 0};
  Eigen::Index next = kFixedTerms;
  for (const PolePlace& pole : fit.poles) {
    const double frequency = std::exp(pole.parameters[0]), strength = fit.strengths(next);
    if (pole.kind == PolePlace::Kind::kPair) {
      material.lorentz.push_back(
          {strength, frequency, frequency * std::exp(pole.parameters[1]), fit.strengths(next + 1)});
    } else if (strength > 0 && pole.kind == PolePlace::Kind::kLine) {
      material.lorentz.push_back({strength, frequency, 0});
    } else if (strength > 0 && pole.kind == PolePlace::Kind::kDebye) {
      material.debye.push_back({strength, 1 / (kTwoPi * frequency)});
    } else if (strength > 0) {
      material.drude.push_back({std::sqrt(strength) * frequency, frequency});
    }
    next += pole.count();
  }
  return material;
}

}  // namespace wavetile
