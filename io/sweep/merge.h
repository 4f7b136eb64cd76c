// Merges the stored points of a sweep into one result file.
#pragma once

#include "io/config/sweep.h"
#include "io/result/result_file.h"
#include "io/sweep/point_store.h"

namespace wavetile {

// Writes the datasets of a sweep's result, with NaN for points that are failed or missing. Returns the
// root attributes that sum the points up, with `error` if a complete point has one. Throws RunError.
RootAttributes merge_points(const Sweep& sweep, const PointStore& store, const StoredPoints& points,
                            ResultFile& result);

}  // namespace wavetile
