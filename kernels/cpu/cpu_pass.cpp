// Shares the tiles of a pass among the CPU's threads, each of which has its own ring of rows.
#include "kernels/cpu/cpu_pass.h"

#include <atomic>
#include <deque>
#include <optional>

#include "kernels/cpu/quiet_pages.h"
#include "kernels/cpu/row_ring.h"
#include "kernels/cpu/simd/row_code.h"
#include "kernels/device/denormals.h"
#include "kernels/device/threads.h"

namespace wavetile::cpu {
namespace {

std::vector<std::optional<TileProgram>> programs_of_tiles(Device& cpu, const GridTables& tables, const TileLists& lists,
                                                          const FeaturePlaces& places) {
  std::vector<Rect> queries;
  for (const Tile& tile : std::span(lists.tiles, lists.count)) {
    queries.push_back(TileSpans::cells_of(tile, lists.depth, tables));
  }
  const HitLists nearby = search_hits(cpu, places.index, queries);
  std::vector<std::optional<TileProgram>> programs(lists.count);
  parallel_for(cpu.threads_for(tables.frame.plane_size()), lists.count, 1,
               [&](Index n) { programs[n].emplace(lists.tiles[n], tables, lists, places, nearby[n]); });
  return programs;
}

class CpuPassRunner final : public PassRunner {
 public:
  CpuPassRunner(Device& cpu, const GridTables& tables, const TileLists& tiles, const FeaturePlaces& places,
                InstructionSet set, bool steps_all_cells)
      : tables_(tables),
        tiles_(tiles),
        programs_(programs_of_tiles(cpu, tables, tiles, places)),
        steps_all_cells_(steps_all_cells),
        quiet_(tables, tiles),
        taken_(tiles.count) {
    for (Index n = 0; n < std::min<Index>(cpu.threads(), tiles.count); ++n) {
      rings_.emplace_back(cpu, tables_, tiles_, row_code_for(set));
    }
  }

  // First-touch placement: Linux puts a page on the NUMA node of the thread that first writes to it. A single thread
  // leaves that to the passes, which touch no memory beyond the waves.
  void begin_run(const Pass& pass) override {
    quiet_.forget_run();
    if (rings_.size() == 1 && !steps_all_cells_) return;
    run_shares(static_cast<int>(rings_.size()), [&](int thread) {
      for (Index n = first_tile_of(thread); n < first_tile_of(thread + 1); ++n) {
        for (float* state : {pass.from, pass.to}) touch(tiles_.tiles[n], state);
      }
    });
  }

  // Each thread starts on the same range of tiles at every pass, so that their memory stays near it. It then steals the
  // tiles that the others have not reached, from the far end of their ranges.
  void run(const Pass& pass) override {
    if (!steps_all_cells_) quiet_.begin_pass(pass, static_cast<int>(rings_.size()));
    const Index pass_number = ++pass_number_;
    const auto step_tiles = [&](int thread) {
      const FlushDenormals flush;
      const auto try_tile = [&](Index n) {
        if (taken_[n].load(std::memory_order_relaxed) == pass_number || taken_[n].exchange(pass_number) == pass_number)
          return;
        quiet_.for_each_stepped_piece(tiles_.tiles[n], pass.active,
                                      [&](const Tile& piece) { rings_[thread].sweep(piece, *programs_[n], pass); });
      };
      const Index first = first_tile_of(thread);
      for (Index n = first; n < first_tile_of(thread + 1); ++n) try_tile(n);
      for (Index back = 1; back <= tiles_.count; ++back) try_tile(floor_mod(first - back, tiles_.count));
    };
    run_shares(static_cast<int>(rings_.size()), std::cref(step_tiles));
  }

 private:
  [[nodiscard]] Index first_tile_of(int thread) const { return tiles_.count * thread / std::ssize(rings_); }

  // One write to each row is enough, because a tile's row is shorter than a page of memory.
  void touch(const Tile& tile, float* state) const {
    for (int plane = 0; plane < kDensePlanes; ++plane) {
      float* cells = state + tile.part * tables_.part_size + plane * tables_.frame.plane_size();
      for (int y = tile.y0; y < tile.y1; ++y) cells[tables_.frame.cell(tile.x0, y)] = 0;
    }
  }

  GridTables tables_;
  TileLists tiles_;
  std::vector<std::optional<TileProgram>> programs_;
  bool steps_all_cells_;
  QuietPages quiet_;
  std::deque<RowRing> rings_;
  std::vector<std::atomic<Index>> taken_;  // for each tile, the number of the last pass in which a thread took it
  Index pass_number_ = 0;
};

}  // namespace

RowCode row_code_for(InstructionSet set) {
  if (set > best_instruction_set()) throw DeviceError("this processor has no " + std::string(name_of(set)));
#ifdef __x86_64__
  if (set == InstructionSet::kAvx512) return avx512_row_code();
  if (set == InstructionSet::kAvx2) return avx2_row_code();
#endif
  return portable_row_code();
}

std::unique_ptr<PassRunner> make_pass_runner(Device& device, const GridTables& tables, const TileLists& tiles,
                                             const FeaturePlaces& places, InstructionSet instruction_set,
                                             bool steps_all_cells) {
  return std::make_unique<CpuPassRunner>(device, tables, tiles, places, instruction_set, steps_all_cells);
}

}  // namespace wavetile::cpu
