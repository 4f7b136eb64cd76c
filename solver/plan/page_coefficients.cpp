// Fills in each term's coefficient planes for one page, in the kernels' units (scales.h).
#include "solver/plan/page_coefficients.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

namespace wavetile {
namespace {

class PageConverter {
 public:
  PageConverter(const MediumBlock& block, const Scales& scales, const SteppedMedia& media)
      : block_(block), scales_(scales), media_(media) {}

  PageCoefficients convert() && {
    convert_z();
    convert_tensor();
    convert_corners();
    convert_in_plane_media();
    convert_elements();
    convert_widening();
    for (auto& [array, strengths] : strengths_) add_array(array, std::move(strengths), PoleTerm::kNeutral);
    return std::move(page_);
  }

 private:
  // The coefficient planes of the term `T`, all zero, and where one of them begins.
  template <class T>
  static std::vector<float> planes_for() {
    return std::vector<float>(T::kCoefficients * kPageCells);
  }
  static float* plane_in(std::vector<float>& planes, int plane) { return &planes[plane * kPageCells]; }

  template <class T>
  void add_term(std::vector<float> coefficients) {
    add_array(kArrayOf<T>, std::move(coefficients), T::kNeutral);
  }

  // Adds the page to a paged array, unless all its coefficients are neutral.
  void add_array(int array, std::vector<float> coefficients, float neutral) {
    Rect needed;
    for (int first = 0; first < std::ssize(coefficients); first += kPageSide) {
      const int y = first % kPageCells / kPageSide;
      std::uint32_t columns = 0;
      for (int x = 0; x < kPageSide; ++x) columns |= (coefficients[first + x] != neutral ? 1U : 0U) << x;
      if (columns != 0)
        needed = needed.joined({std::countr_zero(columns), y, kPageSide - std::countl_zero(columns), y + 1});
    }
    if (!needed.empty()) page_.arrays.push_back({array, std::move(coefficients), needed});
  }

  // Fills in the update coefficients, the losses and the poles' strengths of one field, which is number `component` of
  // the `components` that share those poles. The points' permittivity is multiplied by `scale`.
  void convert_points(const DispersivePoints& points, double scale, int component, int components, float* updates,
                      float* losses) {
    std::array<double, kPageCells> half_losses{};
    for (const MaterialFill& share : points.fills) {
      const auto amount = [&](int n) { return std::isinf(points.epsilon_inf[n]) ? 0 : share.fill[n] * scale; };
      for (int n = 0; n < kPageCells; ++n) half_losses[n] += media_.half_loss(share.material, amount(n));
      for (int pole = media_.first_pole(share.material); pole < media_.end_pole(share.material); ++pole) {
        std::vector<float>& strengths = strengths_[array_of_pole(media_.poles()[pole].stepped_as)];
        strengths.resize(components * kPageCells);
        for (int n = 0; n < kPageCells; ++n) {
          float& sum = strengths[component * kPageCells + n];
          const double exact = double{sum} + media_.strength(pole, amount(n));
          sum = static_cast<float>(exact);
          half_losses[n] += sum - exact;  // the loss must match the strength as it is rounded
        }
      }
    }
    for (int n = 0; n < kPageCells; ++n) {
      const MediumUpdate medium = medium_update(points.epsilon_inf[n] * scale, half_losses[n]);
      updates[n] = medium.update;
      losses[n] = medium.loss;
    }
  }

  void convert_z() {
    const double scale = 1 / scales_.unit_update();
    page_.update.resize(kPageCells);
    if (block_.z.fills.empty()) {
#pragma omp simd
      for (int n = 0; n < kPageCells; ++n) page_.update[n] = static_cast<float>(1 / (block_.z.epsilon_inf[n] * scale));
      return;
    }
    std::vector<float> losses = planes_for<LossTerm>();
    convert_points(block_.z, scale, 0, 1, page_.update.data(), losses.data());
    add_term<LossTerm>(std::move(losses));
  }

  void convert_tensor() {
    const auto reference = static_cast<float>(scales_.reference_inverse());
    const auto is_reference = [&](float inverse) { return inverse == reference; };
    if (!std::ranges::all_of(block_.x_inverse, is_reference) || !std::ranges::all_of(block_.y_inverse, is_reference)) {
      std::vector<float> inverses = planes_for<DiagonalTerm>();
      std::ranges::copy(block_.x_inverse, plane_in(inverses, DiagonalTerm::kInverseX));
      std::ranges::copy(block_.y_inverse, plane_in(inverses, DiagonalTerm::kInverseY));
      for (float& inverse : inverses) inverse /= reference;
      add_term<DiagonalTerm>(std::move(inverses));
    }
    std::vector<float> crosses = block_.cross;
    for (float& cross : crosses) cross = static_cast<float>(cross * scales_.dy_over_dx() / (4 * reference));
    add_term<CrossTerm>(std::move(crosses));
  }

  void convert_corners() {
    static_assert(corner_number(true, false) == CornerTerm::kLowerRight &&
                  corner_number(false, true) == CornerTerm::kUpperLeft);
    if (std::ranges::all_of(block_.corners, &std::vector<float>::empty)) return;
    const double scale = scales_.dy_over_dx() / scales_.reference_inverse();
    std::vector<float> planes = planes_for<CornerTerm>();
    for (int n = 0; n < CornerTerm::kCoefficients; ++n) {
      std::ranges::transform(block_.corners[n], plane_in(planes, n),
                             [&](float coupling) { return static_cast<float>(coupling * scale); });
    }
    add_term<CornerTerm>(std::move(planes));
  }

  void convert_in_plane_media() {
    if (block_.x_dispersive.epsilon_inf.empty() && block_.y_dispersive.epsilon_inf.empty()) return;
    std::vector<float> planes = planes_for<InPlaneMediumTerm>();
    for (int axis = 0; axis < 2; ++axis) {
      const DispersivePoints& points = axis == kAxisX ? block_.x_dispersive : block_.y_dispersive;
      if (points.epsilon_inf.empty()) continue;
      convert_points(points, scales_.reference_inverse(), axis, 2,
                     plane_in(planes, on_axis(InPlaneMediumTerm::kUpdateX, axis)),
                     plane_in(planes, on_axis(InPlaneMediumTerm::kLossX, axis)));
    }
    add_term<InPlaneMediumTerm>(std::move(planes));
  }

  void convert_widening() {
    if (block_.x_widening.empty() && block_.y_widening.empty()) return;
    std::vector<float> planes = planes_for<WideningTerm>();
    std::ranges::copy(block_.x_widening, plane_in(planes, WideningTerm::kWideningX));
    std::ranges::copy(block_.y_widening, plane_in(planes, WideningTerm::kWideningY));
    add_term<WideningTerm>(std::move(planes));
  }

  void convert_elements() {
    const double scale = scales_.reference_inverse();
    for (const SurfaceElement& given : block_.elements) {
      Element element{.x = static_cast<int>(given.i - block_.cells.x0),
                      .y = static_cast<int>(given.j - block_.cells.y0),
                      .u_weight = given.x_weight,
                      .v_weight = static_cast<float>(given.y_weight * scales_.dy_over_dx()),
                      .first_pole = static_cast<int>(page_.element_poles.size())};
      element.v_x = element.x + given.di;
      element.v_y = element.y + given.dj;
      double half_loss = 0;
      for (const SurfaceElement::Share& share : given.shares) {
        half_loss += media_.half_loss(share.material, share.fill * scale);
        for (int pole = media_.first_pole(share.material); pole < media_.end_pole(share.material); ++pole) {
          page_.element_poles.push_back({media_.poles()[pole].constants, media_.strength(pole, share.fill * scale)});
          ++element.pole_count;
        }
      }
      const MediumUpdate medium = medium_update(given.epsilon_inf * scale, half_loss);
      element.update = medium.update;
      element.loss = medium.loss;
      page_.elements.push_back(element);
    }
    std::ranges::stable_sort(page_.elements, {},
                             [](const Element& element) { return std::pair(element.y, element.x); });
  }

  const MediumBlock& block_;
  const Scales& scales_;
  const SteppedMedia& media_;
  PageCoefficients page_;
  std::map<int, std::vector<float>> strengths_;  // by the number of the pole's array
};

}  // namespace

PageCoefficients page_coefficients(const MediumBlock& block, const Scales& scales, const SteppedMedia& media) {
  return PageConverter(block, scales, media).convert();
}

}  // namespace wavetile
