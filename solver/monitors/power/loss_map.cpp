// Spreads each row's losses over three rows of cells, and exchanges the outermost of those among the ranks.
#include "solver/monitors/power/loss_map.h"

#include <algorithm>

namespace wavetile {

LossMap::LossMap(const Grid& grid, const Rect& cells, const Rect& own_media)
    : grid_(grid),
      cells_(cells),
      own_media_(own_media),
      contributions_(own_media.empty() ? 0 : 3 * own_media.height() * cells.width()) {}

void LossMap::set_row(const LossRow& row, const LossRates& rates, std::span<const double> squares) {
  std::fill_n(&contributions_[offset(row.j, -1)], 3 * cells_.width(), 0.0F);
  rates.for_each_part(row, [&](const LossRow::Part& part, double rate, Index first, Index end) {
    float* const densities = &contributions_[offset(row.j, part.dj)];
    for (Index n = first; n < end; ++n) {
      const Index i = row.sites[n].i + part.di;
      densities[(i < 0 || i >= grid_.x.cells ? grid_.x.wrap(i) : i) - cells_.x0] +=
          static_cast<float>(rate * squares[n]);
    }
  });
}

std::vector<float> LossMap::densities(const FieldAccess& fields) const {
  const Index width = cells_.width();
  // Each message is the row of cells that it is for, its dj, and the contribution.
  std::vector<double> messages;
  for (const auto& [j, dj] : {std::pair(own_media_.y0, -1), std::pair(own_media_.y1 - 1, 1)}) {
    if (own_media_.empty()) break;
    messages.insert(messages.end(), {static_cast<double>(grid_.y.wrap(j + dj)), static_cast<double>(dj)});
    messages.insert(messages.end(), contributions_.begin() + offset(j, dj),
                    contributions_.begin() + offset(j, dj) + width);
  }
  messages = fields.all_gather(messages);

  const Rect own = own_cells();
  std::vector<float> densities(own.area());
  for (Index j = own.y0; j < own.y1; ++j) {
    const auto add = [&, row = densities.begin() + own.offset(own.x0, j)](auto from) {
      std::transform(row, row + width, from, row, [](float sum, auto more) { return sum + static_cast<float>(more); });
    };
    for (const int dj : {-1, 0, 1}) {
      if (own_media_.y0 <= j - dj && j - dj < own_media_.y1) {
        add(contributions_.begin() + offset(j - dj, dj));
        continue;
      }
      for (auto message = messages.begin(); message != messages.end(); message += 2 + width) {
        if (message[0] == static_cast<double>(j) && message[1] == dj) add(message + 2);
      }
    }
  }
  return densities;
}

}  // namespace wavetile
