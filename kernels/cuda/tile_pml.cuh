// Two ways to hold the PML's coefficients for a tile's columns and rows: in shared memory, or in registers.
#pragma once

#include "kernels/cuda/tile_place.cuh"

namespace wavetile::cuda {

// Each thread loads a part of the tables. fetch() starts that load before the tile's cells are loaded, and publish()
// writes it to shared memory after them, so that the latencies overlap.
template <class Shape>
class PmlInSharedMemory {
 public:
  using Place = TilePlace<Shape>;
  static constexpr int kRows = Shape::kRows;

  __device__ __forceinline__ void fetch(const Place& place) {
    static_assert((Shape::kFeatures & kPmlY) == 0 ||
                  (kPmlTables * kRows <= Shape::kStripLanes && Place::kWarpRows * kGpuWarps <= kMostPmlRows));
    const GridTables& tables = place.arguments.tables;
    if constexpr (Shape::kFeatures & kPmlX)
      for_columns_ = load_quad(table(tables.pml_x, place.warp % kPmlTables) + place.x);
    if constexpr (Shape::kFeatures & kPmlY)
      for_row_ = table(tables.pml_y, place.lane() % kPmlTables)[place.first_y + row(place)];
  }

  __device__ __forceinline__ void publish(const Place& place) const {
    if constexpr ((Shape::kFeatures & kPml) == 0) return;
    EdgeRows& edges = edge_rows();
    __syncthreads();  // until no warp still reads the previous tile's coefficients
    if ((Shape::kFeatures & kPmlX) != 0 && place.warp < kPmlTables)
      edges.pml_x[place.warp][place.thread % kLanes] = for_columns_;
    if ((Shape::kFeatures & kPmlY) != 0 && place.lane() < kPmlTables * kRows) {
      const int n = place.lane() % kPmlTables;
      reinterpret_cast<float*>(
          &edges.pml_y[place.strip() * kRows + row(place)][n / kPmlCoefficients])[n % kPmlCoefficients] = for_row_;
    }
  }

  __device__ __forceinline__ PmlCoefficients<Quad> of_columns(const Place& place, PmlPoints points) const {
    const auto& tables = edge_rows().pml_x;
    const int first = static_cast<int>(points) * kPmlCoefficients;
    return {tables[first][place.lane()], tables[first + 1][place.lane()], tables[first + 2][place.lane()]};
  }
  __device__ __forceinline__ PmlCoefficients<Quad> of_row(const Place& place, PmlPoints points, int r) const {
    const Quad values = edge_rows().pml_y[place.strip() * kRows + r][static_cast<int>(points)];
    return {Quad(values.a), Quad(values.b), Quad(values.c)};
  }

 private:
  static __device__ __forceinline__ int row(const Place& place) { return min(place.lane() / kPmlTables, kRows - 1); }
  // The n-th of an axis's kPmlTables: the centres' come first.
  static __device__ __forceinline__ const float* table(const PmlAxis& axis, int n) {
    const auto of = [&](const PmlTable& points) {
      return n % kPmlCoefficients == 0 ? points.scale : n % kPmlCoefficients == 1 ? points.decay : points.coupling;
    };
    return n < kPmlCoefficients ? of(axis.centres) : of(axis.faces);
  }

  Quad for_columns_{0};
  float for_row_ = 0;
};

// Each thread loads all the coefficients that its cells need.
template <class Shape>
class PmlInRegisters {
 public:
  using Place = TilePlace<Shape>;
  static constexpr int kRows = Shape::kRows;

  __device__ __forceinline__ void fetch(const Place& place) {
    const GridTables& tables = place.arguments.tables;
#pragma unroll
    for (int n = 0; n < 2; ++n) {
      const PmlTable& x = tables.pml_x.at(static_cast<PmlPoints>(n));
      const PmlTable& y = tables.pml_y.at(static_cast<PmlPoints>(n));
      if constexpr (Shape::kFeatures & kPmlX) {
        of_columns_[n] = {load_quad(x.scale + place.x), load_quad(x.decay + place.x), load_quad(x.coupling + place.x)};
      }
#pragma unroll
      for (int r = 0; r < kRows && (Shape::kFeatures & kPmlY) != 0; ++r) {
        of_rows_[n][r] = {y.scale[place.first_y + r], y.decay[place.first_y + r], y.coupling[place.first_y + r]};
      }
    }
  }
  __device__ __forceinline__ void publish(const Place& /*place*/) const {}

  __device__ __forceinline__ PmlCoefficients<Quad> of_columns(const Place& /*place*/, PmlPoints points) const {
    return of_columns_[static_cast<int>(points)];
  }
  __device__ __forceinline__ PmlCoefficients<Quad> of_row(const Place& /*place*/, PmlPoints points, int r) const {
    const PmlCoefficients<float> values = of_rows_[static_cast<int>(points)][r];
    return {Quad(values.scale), Quad(values.decay), Quad(values.coupling)};
  }

 private:
  PmlCoefficients<Quad> of_columns_[2];
  PmlCoefficients<float> of_rows_[2][kRows];
};

}  // namespace wavetile::cuda
