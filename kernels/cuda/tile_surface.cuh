// A tile's surface elements. The block copies them to shared memory for the pass, or if they do not fit there to its
// own part of global memory, and shares them among its threads.
#pragma once

#include <cuda_pipeline.h>

#include "kernels/cuda/tile_place.cuh"

namespace wavetile::cuda {

// The constants of an element, with its faces as offsets within a plane of the tile.
struct alignas(16) ElementRecord {
  int u_face, v_face, state, pole_count;
};
struct alignas(16) PointRecord {
  int face, axis, weight_count, first_weight;
};

// Where the lists are in the block's memory for a surface, in quads. Each list of quads has one for each element or
// point, so that the threads of a warp read different banks.
struct SurfaceLists {
  int elements, points;
  int media, poles, homes, point_records, weights, states, end;

  WAVETILE_INLINE SurfaceLists(int element_count, int point_count, const SurfaceSize& size)
      : elements(element_count),
        points(point_count),
        media(elements),
        poles(media + elements),
        homes(poles + elements * size.most_poles),
        point_records(homes + (elements + 1) / 2),
        weights(point_records + points),
        states(weights + (size.weights + 1) / 2),
        end(states + (size.states + kQuad - 1) / kQuad) {}
};

template <class Shape>
class TileSurface {
 public:
  using Place = TilePlace<Shape>;

  __device__ __forceinline__ explicit TileSurface(const Place& place) : place_(place) {}

  // This thread's quad of one of SurfaceTerm's planes.
  template <class Plane>
  __device__ __forceinline__ Quad& at(Plane plane, int r) const {
    return rows_of(plane)[r][place_.thread];
  }

  // Starts the copies. The first `taken_rows` scratch rows hold planes. The surface's fields need no loading, because
  // each step computes them from the elements before it reads them.
  __device__ __forceinline__ void begin_load(int taken_rows) {
    const PassArguments& arguments = place_.arguments;
    const SurfaceLists at = lists();
    const bool fits = at.end <= (arguments.shared_rows - taken_rows) * kBlockThreads;
    memory_ = fits ? shared_rows()[taken_rows]
                   : reinterpret_cast<Quad*>(spill_of_block(arguments)) + arguments.spill_rows * kBlockThreads;
    __syncthreads();  // until no warp still reads the previous tile's planes
    for (int r = 0; r < Shape::kRows; ++r) {
      for (int axis = 0; axis < 2; ++axis) {
        this->at(on_axis(SurfaceTerm::kFieldX, axis), r) = this->at(on_axis(SurfaceTerm::kChangeU, axis), r) = Quad(0);
      }
    }
    const auto copy = [&]<class T>(T* to, const T* from) {
      if (fits) {
        __pipeline_memcpy_async(to, from, sizeof(T));
      } else {
        *to = *from;
      }
    };
    for_each(place_.tile.surface.weights, [&](int n) {
      copy(list<ElementWeight>(at.weights) + n, arguments.lists.weights + place_.tile.surface.first_weight + n);
    });
    // The last threads take the points, so that their loads overlap those of the elements.
#pragma unroll 1
    for (int n = kBlockThreads - 1 - static_cast<int>(threadIdx.x); n < at.points; n += kBlockThreads) {
      const SurfacePoint point = arguments.lists.points[place_.tile.points.first + n];
      list<PointRecord>(at.point_records)[n] = {
          face(point.x, point.y), point.axis, point.weight_count,
          static_cast<int>(point.first_weight - place_.tile.surface.first_weight)};
    }
    for_each(at.elements, [&](int n) {
      const TileElement entry = arguments.lists.elements[place_.tile.elements.first + n];
      const Element element = arguments.tables.elements[entry.element];
      list<ElementRecord>(0)[n] = {face(element.x, element.y), face(element.v_x, element.v_y), entry.state,
                                   element.pole_count};
      memory_[at.media + n] = {element.u_weight, element.v_weight, element.update, element.loss};
      list<Index>(at.homes)[n] = place_.tile.owns(element.x, element.y) ? element.state : kNotOwned;
#pragma unroll 1
      for (int k = 0; k < element.state_size(); ++k)
        copy(list<float>(at.states) + entry.state + k, place_.from() + element.state + k);
#pragma unroll 1
      for (int p = 0; p < element.pole_count; ++p) {
        copy(list<ElementPole>(at.poles) + p * at.elements + n,
             arguments.tables.element_poles + element.first_pole + p);
      }
    });
  }

  // Steps the elements from the changes of the fluxes, and sums their fields. The whole block calls it.
  __device__ __forceinline__ void step() const {
    const SurfaceLists at = lists();
    auto* states = list<float>(at.states);
    __syncthreads();
    for_each(at.elements, [&](int n) {
      const ElementRecord record = list<ElementRecord>(0)[n];
      const Quad medium = memory_[at.media + n];
      const Element element{.u_weight = medium.a,
                            .v_weight = medium.b,
                            .update = medium.c,
                            .loss = medium.d,
                            .pole_count = record.pole_count};
      advance_element(element, StridedPoles{list<ElementPole>(at.poles) + n, at.elements}, states + record.state,
                      values_of(SurfaceTerm::kChangeU)[record.u_face], values_of(SurfaceTerm::kChangeV)[record.v_face]);
    });
    __syncthreads();
    for_each(at.points, [&](int n) {
      const PointRecord record = list<PointRecord>(at.point_records)[n];
      const SurfacePoint point{
          .axis = record.axis, .weight_count = record.weight_count, .first_weight = record.first_weight};
      values_of(on_axis(SurfaceTerm::kFieldX, point.axis))[record.face] =
          surface_field(point, list<ElementWeight>(at.weights), states, place_.arguments.tables.aspect);
    });
    __syncthreads();
  }

  __device__ __forceinline__ void store() const {
    for (int r = 0; r < Shape::kRows; ++r) {
      for (int plane = 0; plane < SurfaceTerm::kStates && place_.owns(r); ++plane) {
        place_.store_state(place_.arguments.tables.template array<SurfaceTerm>(), plane, r,
                           this->at(static_cast<SurfaceTerm::State>(plane), r));
      }
    }
    const SurfaceLists at = lists();
    for_each(at.elements, [&](int n) {
      const Index home = list<Index>(at.homes)[n];
      if (home == kNotOwned) return;
      const ElementRecord record = list<ElementRecord>(0)[n];
      const int size = Element{.pole_count = record.pole_count}.state_size();
      for (int k = 0; k < size; ++k) place_.to()[home + k] = list<float>(at.states)[record.state + k];
    });
    __syncthreads();  // the next tile will overwrite these states
  }

 private:
  // `homes` has each element's offset in the state, or this.
  static constexpr Index kNotOwned = -1;

  // One element's poles, for advance_element().
  struct StridedPoles {
    const ElementPole* first;
    int stride;
    __device__ __forceinline__ ElementPole operator[](int p) const { return first[p * stride]; }
  };

  __device__ __forceinline__ SurfaceLists lists() const {
    return {place_.tile.elements.count, place_.tile.points.count, place_.tile.surface};
  }
  template <class T>
  __device__ __forceinline__ T* list(int first_quad) const {
    return reinterpret_cast<T*>(memory_ + first_quad);
  }

  template <class Plane>
  __device__ __forceinline__ ScratchRow* rows_of(Plane plane) const {
    const int index = TermList<SurfaceTerm>::index_of(plane);
    if constexpr (Shape::kUsesScratch)
      return rows_of_plane(place_.arguments, spill_of_block(place_.arguments), index, Shape::kRows);
    return shared_rows() + index * Shape::kRows;
  }
  template <class Plane>
  __device__ __forceinline__ float* values_of(Plane plane) const {
    return reinterpret_cast<float*>(rows_of(plane));
  }
  // Where a cell of the tile is among a plane's values, whichever thread holds it.
  __device__ __forceinline__ int face(int x, int y) const {
    const int row = y - place_.bottom();
    return (row % Shape::kRows * kBlockThreads + row / Shape::kRows * Shape::kStripLanes) * kQuad + x - place_.left();
  }

  template <class Visit>
  static __device__ __forceinline__ void for_each(int count, Visit visit) {
#pragma unroll 1
    for (int n = static_cast<int>(threadIdx.x); n < count; n += kBlockThreads) visit(n);
  }

  const Place& place_;
  Quad* memory_ = nullptr;
};

}  // namespace wavetile::cuda
