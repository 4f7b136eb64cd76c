// The map of an `absorption` monitor: the loss in each cell of the area, at one frequency.
#pragma once

#include <span>
#include <vector>

#include "solver/monitors/power/loss_terms.h"

namespace wavetile {

// A row of media also loses power in the rows of cells below and above it, which may be another rank's. The three
// contributions to a cell are kept apart until the end, so that their sum has the same bits on any number of ranks.
class LossMap {
 public:
  // `cells` are the map's, and `own_media` are this rank's rows of LossQuadrature::cells().
  LossMap(const Grid& grid, const Rect& cells, const Rect& own_media);

  // Sets what one row contributes, from its signals' weighted squares. Different rows may be set at the same time.
  void set_row(const LossRow& row, const LossRates& rates, std::span<const double> squares);

  // The cells of the map that this rank writes.
  [[nodiscard]] Rect own_cells() const { return cells_.clipped({cells_.x0, own_media_.y0, cells_.x1, own_media_.y1}); }
  // Their densities in W/m³, once all rows are set. It is a collective operation among the ranks.
  [[nodiscard]] std::vector<float> densities(const FieldAccess& fields) const;

 private:
  // Where the contribution of row j to the row j + dj begins.
  [[nodiscard]] Index offset(Index j, int dj) const { return (3 * (j - own_media_.y0) + dj + 1) * cells_.width(); }

  const Grid& grid_;
  Rect cells_, own_media_;
  std::vector<float> contributions_;
};

}  // namespace wavetile
