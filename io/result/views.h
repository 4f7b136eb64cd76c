// Prepares a result for ParaView, which can read neither a part of a dataset nor a complex one. Each array that it is
// to show becomes a real dataset of shape (1, Ny, Nx) under /view, unless it is shown in place.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/hdf5/file.h"

namespace wavetile {

// Evenly spaced points, in metres.
struct ViewAxis {
  Index count = 0;
  double origin = 0, step = 0;
};

struct ViewArray {
  std::string name, dataset;
  Index value_bytes = 0;
  std::optional<Index> file_offset;  // of a complex array that is shown in place, and has no dataset
};

// Whether complex fields of that many `values` each, which lie in one piece before the file's byte `end`, are shown in
// place: ParaView then reads their bytes, as pairs of floats. Smaller ones get copies of their parts, which can be
// chosen by name and survive a repacking of the file. ParaView's XDMF 3 readers cannot seek past 4 GiB.
inline bool is_shown_in_place(double values, double end) { return values > 1e6 && end < 0x1p32; }

struct ViewFrame {
  double position = 0;  // its time or frequency, in View::unit
  std::vector<ViewArray> arrays;
};

// What one XDMF file shows: the grid's permittivity, or the frames of a monitor over an area.
struct View {
  std::string name;
  ViewAxis x, y;
  std::string unit;               // empty for the grid, which has one frame
  std::vector<ViewFrame> frames;  // by rising position
};

// Adds the views of /grid, and of each monitor that has `x`, `y`, and fields over `time` or `frequency`.
std::vector<View> add_views(hdf5::File& file);

}  // namespace wavetile
