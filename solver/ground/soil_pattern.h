// Where a random soil is dry and where it is wet: an endless image, each of whose pixels has one of the soil's levels.
// The pixels' size follows from the soil's scales, so every grid averages the same image.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "solver/grid/grid.h"
#include "solver/ground/fractal_noise.h"

namespace wavetile {

class SoilPattern {
 public:
  // Some numbers that depend on the level.
  using Values = std::array<double, 4>;

  // The grid must outlive it. Throws InputError with `key` if the pixels are far finer than the cells.
  SoilPattern(const Soil& soil, const Grid& grid, const std::string& key);

  // The level, from 0 for the driest, at a point of the domain.
  [[nodiscard]] int level_at(Point point) const;

  // For each of `cells`, row by row, the mean of `of_levels` over a cell-sized window. The window's centre is `shift`
  // cells from the cell's. Past a wall or in the PML, the pattern goes straight on from the domain's edge.
  [[nodiscard]] std::vector<Values> means(std::span<const Values> of_levels, const Rect& cells, Point shift) const;

 private:
  struct Windows;

  [[nodiscard]] int level_of(double noise) const;

  const Grid& grid_;
  int levels_;
  std::array<NoiseAxis, 2> axes_;
  SampleLattice columns_, rows_;  // pixel k lies between their places k and k + 1
  FractalNoise noise_;
};

}  // namespace wavetile
