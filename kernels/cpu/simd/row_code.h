// The functions on rows that are compiled once for each instruction set, and chosen at run time.
#pragma once

#include "kernels/cpu/simd/narrow_lines.h"
#include "kernels/cpu/simd/ring_row.h"
#include "kernels/device/instruction_set.h"

namespace wavetile::cpu {

struct RowCode {
  void (*step)(const TileWork& work, const Band& band);
  // These copy a row's columns from `begin` to `end`: the dense planes, and the paged ones that `spans` need. A load
  // takes whole chunks; a store returns whether z is finite.
  void (*load)(const TileWork& work, const RingRow& row, Spans spans, int begin, int end);
  bool (*store)(const TileWork& work, const RingRow& row, Spans spans, int begin, int end);
  void (*step_narrow)(const NarrowLines& lines, const Pass& pass);
};

RowCode portable_row_code();
RowCode avx2_row_code();
RowCode avx512_row_code();

// Throws a DeviceError if the processor lacks the instruction set.
RowCode row_code_for(InstructionSet set);

}  // namespace wavetile::cpu
