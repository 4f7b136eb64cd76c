// Finds the pages in which, or at whose edges, coefficients change from cell to cell (kernels/tiling/hints.h).
#pragma once

#include <optional>
#include <vector>

#include "kernels/tiling/hints.h"
#include "solver/plan/layout.h"
#include "solver/plan/page_coefficients.h"

namespace wavetile {

// A page's coefficients, if they are the same in all its cells.
struct UniformValues {
  std::optional<float> update;
  std::optional<std::vector<float>> terms;  // for each of its arrays, the array's number and then each plane's value
};

UniformValues uniform_values(const PageCoefficients& page);

// Takes all the pages of a frame, row by row from the lowest, and marks kVariedUpdate and kVariedTerms.
class VariationMarker {
 public:
  explicit VariationMarker(const Frame& frame) : latest_(frame.width / kPageSide), marks_(latest_.size()) {}

  // (x, y) is the page's first cell.
  void add(UniformValues page, int x, int y, FeatureMap& features);

 private:
  std::vector<UniformValues> latest_;  // the latest page of each column
  std::vector<Features> marks_;        // of the current row
};

}  // namespace wavetile
