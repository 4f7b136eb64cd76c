// Point sets: stencils that are read between passes.
#pragma once

#include "solver/monitors/field_access.h"
#include "solver/parallel/communicator.h"
#include "solver/run/stepping/shared_points.h"

namespace wavetile {

// The readings of one stop share a launch. With several ranks, they then wait on the host until complete_reads(), which
// all-gathers them together.
class PointSets {
 public:
  PointSets(const Plan& plan, Communicator comm) : plan_(plan), comm_(std::move(comm)) {}

  PointSetId add(const std::vector<Stencil>& stencils);
  void read(PointSetId id, const FieldReader& reader, float* values);
  // Starts the readings that have been asked for. Call it before the state changes.
  void launch_reads();
  void complete_reads();

 private:
  // Sums of the fields that this rank can read.
  struct OwnSums {
    Buffer<Index> starts;
    Buffer<PointTerm> terms;
  };
  // With several ranks, OwnSums reads single points. This holds all ranks' points, and the weights that sum them into
  // the stencils.
  struct GatheredSums {
    Buffer<float> points;
    Buffer<Index> starts;
    Buffer<SignalTerm> terms;
  };
  struct Reading {
    std::size_t point_set;
    Fetched<float> own;
    float* values;
  };

  const Plan& plan_;
  Communicator comm_;
  std::vector<OwnSums> sums_;
  std::vector<GatheredSums> gathered_sums_;
  ReadPoints next_launch_;
  Index unlaunched_ = 0;  // the readings in it
  std::vector<Reading> pending_;
};

}  // namespace wavetile
