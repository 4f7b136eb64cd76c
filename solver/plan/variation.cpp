// Compares each page's cells with one another, and with the pages to its left and below it.
#include "solver/plan/variation.h"

#include <algorithm>

namespace wavetile {
namespace {

bool is_uniform(const float* plane) { return std::equal(plane + 1, plane + kPageCells, plane); }

std::optional<std::vector<float>> uniform_terms(const PageCoefficients& page) {
  std::vector<float> values;
  for (const ArrayPage& array : page.arrays) {
    values.push_back(static_cast<float>(array.array));
    for (std::size_t first = 0; first < array.coefficients.size(); first += kPageCells) {
      if (!is_uniform(&array.coefficients[first])) return std::nullopt;
      values.push_back(array.coefficients[first]);
    }
  }
  return values;
}

}  // namespace

UniformValues uniform_values(const PageCoefficients& page) {
  return {is_uniform(page.update.data()) ? std::optional(page.update[0]) : std::nullopt, uniform_terms(page)};
}

void VariationMarker::add(UniformValues page, int x, int y, FeatureMap& features) {
  const int column = x / kPageSide;
  // A neighbour that is not uniform has its own mark.
  const auto varies = [&](auto values) {
    const auto differs = [&](const UniformValues& other) { return other.*values && other.*values != page.*values; };
    return !(page.*values) || differs(latest_[column]) || (column > 0 && differs(latest_[column - 1]));
  };
  marks_[column] =
      (varies(&UniformValues::update) ? kVariedUpdate : 0) | (varies(&UniformValues::terms) ? kVariedTerms : 0);
  latest_[column] = std::move(page);
  if (column + 1 < std::ssize(marks_)) return;
  for (auto first = marks_.begin(); first != marks_.end();) {
    const auto end = std::find_if(first, marks_.end(), [&](Features marks) { return marks != *first; });
    if (*first != 0) {
      features.mark({(first - marks_.begin()) * kPageSide, y, (end - marks_.begin()) * kPageSide, y + kPageSide},
                    *first);
    }
    first = end;
  }
}

}  // namespace wavetile
