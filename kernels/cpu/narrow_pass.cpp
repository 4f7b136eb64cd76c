// Copies a narrow grid into lines without margins, and finds what each chunk of them needs.
#include "kernels/cpu/narrow_pass.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <vector>

#include "kernels/cpu/simd/narrow_lines.h"
#include "kernels/cpu/simd/row_code.h"
#include "kernels/device/buffer.h"
#include "kernels/device/denormals.h"
#include "kernels/narrow/stored_cell.h"

namespace wavetile::cpu {
namespace {

// What one chunk of all the lines needs.
struct ChunkNeeds {
  Features features = 0;
  std::set<int> poles;

  bool operator==(const ChunkNeeds&) const = default;
};

// The memory behind SlottedCells.
struct SlotList {
  std::vector<SlottedCell> cells;
  std::vector<int> first_of_chunk{0};

  [[nodiscard]] SlottedCells view(const SlotMap& map, int parts) const {
    return {cells.data(), first_of_chunk.data(), slot_floats_a_step(map, parts)};
  }
};

class CpuNarrowRunner final : public NarrowRunner {
 public:
  CpuNarrowRunner(Device& cpu, const GridTables& tables, const NarrowGrid& grid, InstructionSet set)
      : tables_(tables),
        grid_(grid),
        features_(tables.features | ((tables.features & kInPlaneTerms) != 0 ? kInverse : 0)),
        step_(row_code_for(set).step_narrow),
        lines_{.tables = &tables_, .grid = grid, .length = static_cast<int>(round_up(grid.along.cells, kChunk))} {
    allocate_planes(cpu);
    list_lines();
    std::vector<ChunkNeeds> chunks;
    for (int first = 0; first < lines_.length; first += kChunk) chunks.push_back(take_chunk(first));
    widen_coupling(chunks);
    list_spans(chunks);
    lines_.driven = driven_.view(tables.drive, tables.parts);
    lines_.probed = probed_.view(tables.probes, tables.parts);
    lines_.window = window();
  }

  // An overflow spreads by a cell at each step, and is looked for after each pass.
  [[nodiscard]] int depth() const override { return 120; }

  void run(const Pass& pass) override {
    const FlushDenormals flush;
    step_(lines_, pass);
    if (pass.overflow->found == 0) check_overflow(pass);
  }

  void load(const float* state) override {
    for_each_cell([&](int position, int line) {
      visit_state(position, line, [&](float& own, Index offset) { own = state[offset]; });
    });
  }
  void store(float* state) const override {
    for_each_cell([&](int position, int line) { store_cell(state, position, line); });
  }
  void store_cells(float* state, std::span<const CellPlace> cells) const override {
    for (auto [along, across] : cells) {
      if (grid_.long_axis == kAxisY) std::swap(along, across);
      store_cell(state, along - grid_.along.first, across - grid_.across.first);
    }
  }

 private:
  // Planes that the grid lacks are never touched, and so take no memory.
  void allocate_planes(Device& cpu) {
    // Lines or planes that lay a whole number of 4 KiB apart would compete for the same sets of L1.
    lines_.pitch = (ceil_div(grid_.along.cells + 1, kChunk) | 1) * kChunk;
    lines_.part_size = (grid_.across.cells + 2) * lines_.pitch;
    const Index plane_size = round_up(tables_.parts * lines_.part_size, kPageCells) + kPitch;
    const int count = NarrowPlanes::kPlanes + planes_of_poles(grid_.poles, 2);
    memory_ = Buffer<float>(cpu, count * plane_size);
    for (int n = 0; n < count; ++n) planes_.push_back(memory_.data() + n * plane_size);
    if ((features_ & kInPlaneTerms) == 0) {
      planes_[narrow_plane(DiagonalTerm::kFieldX)] = planes_[narrow_plane(YeeTerm::kU)];
      planes_[narrow_plane(DiagonalTerm::kFieldY)] = planes_[narrow_plane(YeeTerm::kV)];
    }
    lines_.planes = planes_.data();
    if (grid_.elements > 0) elements_ = Buffer<LineElements>(cpu, plane_size);
    lines_.elements = elements_.data();
  }

  void list_lines() {
    const bool wraps = grid_.across.is_periodic && !lines_.fills_ghost_lines();
    const int along = grid_.long_axis, across = 1 - along;
    for (int part = 0; part < tables_.parts; ++part) {
      const auto start_of = [&](int line) {
        return lines_.start_of(wraps ? static_cast<int>(floor_mod(line, grid_.across.cells)) : line, part);
      };
      for (int n = 0; n < grid_.across.cells; ++n) {
        NarrowLine& line = line_list_.emplace_back(NarrowLine{.cell = start_of(n)});
        line.high[along] = line.cell + 1;
        line.low[along] = line.cell - 1;
        line.high[across] = start_of(n + 1);
        line.low[across] = start_of(n - 1);
      }
    }
    lines_.lines = line_list_.data();
    lines_.line_count = static_cast<int>(line_list_.size());
  }

  // Copies the coefficients of the chunk that begins at position `first`, and lists its slots.
  ChunkNeeds take_chunk(int first) {
    ChunkNeeds needs{.features = features_ & kInverse};
    for (int position = first; position < std::min(first + kChunk, grid_.along.cells); ++position) {
      for (int line = 0; line < grid_.across.cells; ++line) {
        for (int part = 0; part < tables_.parts; ++part) {
          take_cell({tables_, grid_.cell(position, line)}, lines_.start_of(line, part) + position, part, needs);
        }
      }
    }
    for (SlotList* list : {&driven_, &probed_}) list->first_of_chunk.push_back(static_cast<int>(list->cells.size()));
    return needs;
  }

  void take_cell(const StoredCell& stored, Index cell, int part, ChunkNeeds& needs) {
    needs.features |=
        stored.visit_coefficients(features_, [&](int plane, float value) { planes_[plane][cell] = value; });
    for (int n = 0; n < grid_.poles; ++n) {
      const PagedArray& pole = tables_.poles[n].array;
      if (!stored.has_pole(pole)) continue;
      needs.poles.insert(n);
      if (side_of(n) == PoleSide::kZ) needs.features |= kPoles;
      for (int axis = 0; axis < pole.coefficient_planes; ++axis) {
        planes_[narrow_pole_plane(n, PoleTerm::kStrength) + axis][cell] = stored.coefficient(pole, axis);
      }
    }
    if (const CellElements elements = stored.elements(grid_.elements); elements.count > 0) {
      elements_.data()[cell] = {elements, element_states_.emplace_back(elements.state_size()).data()};
      needs.features |= kSurface;
    }
    if (const Index slot = stored.slot_offset_in(tables_.drive, part); slot >= 0) {
      driven_.cells.push_back({cell, slot});
      needs.features |= kDrive;
    }
    if (const Index slot = stored.slot_offset_in(tables_.probes, part); slot >= 0)
      probed_.cells.push_back({cell, slot});
  }

  [[nodiscard]] PoleSide side_of(int pole) const {
    return tables_.poles[pole].array.coefficient_planes == 1 ? PoleSide::kZ : PoleSide::kInPlane;
  }

  // A centre also adds to the field on a face of the cell before it.
  static void widen_coupling(std::vector<ChunkNeeds>& chunks) {
    const Features of_first = chunks.front().features;
    for (std::size_t n = 0; n < chunks.size(); ++n) {
      chunks[n].features |= (n + 1 < chunks.size() ? chunks[n + 1].features : of_first) & kCoupling;
    }
  }

  void list_spans(const std::vector<ChunkNeeds>& chunks) {
    for (int n = 0; n < std::ssize(chunks); ++n) {
      if (n == 0 || chunks[n] != chunks[n - 1]) {
        NarrowSpan& span = spans_.emplace_back(NarrowSpan{.begin = n * kChunk, .features = chunks[n].features});
        for (const PoleSide side : {PoleSide::kZ, PoleSide::kInPlane}) {
          const int first = static_cast<int>(poles_.size());
          std::ranges::copy_if(chunks[n].poles, std::back_inserter(poles_),
                               [&](int pole) { return side_of(pole) == side; });
          span.poles[static_cast<int>(side)] = {first, static_cast<int>(poles_.size()) - first};
        }
      }
      spans_.back().end = (n + 1) * kChunk;
      span_of_chunk_.push_back(static_cast<int>(spans_.size()) - 1);
    }
    lines_.spans = spans_.data();
    lines_.span_of_chunk = span_of_chunk_.data();
    lines_.poles = poles_.data();
  }

  // The window is sized for L1 if that leaves the loops long enough, and otherwise for L2. Lines whose ends meet have
  // no cell that a skewed window could start from.
  [[nodiscard]] int window() const {
    if (grid_.along.is_periodic) return lines_.length;
    constexpr Index kFloatsInL1 = 6 << 10, kFloatsInL2 = 96 << 10, kShortest = 16 * kChunk;
    const Index floats = Index{lines_.line_count} * ((features_ & kInPlaneTerms) != 0 ? 8 : 4);
    const Index positions = kFloatsInL1 / floats >= kShortest ? kFloatsInL1 / floats : kFloatsInL2 / floats;
    return static_cast<int>(round_down(std::max(positions, kShortest), kChunk));
  }

  // Goes along the state's rows.
  template <class Visit>
  void for_each_cell(Visit visit) const {
    const bool is_along_x = grid_.long_axis == kAxisX;
    const int rows = (is_along_x ? grid_.across : grid_.along).cells;
    const int columns = (is_along_x ? grid_.along : grid_.across).cells;
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) is_along_x ? visit(column, row) : visit(row, column);
    }
  }

  // Calls visit(value in the lines, its offset in the state) for all the state of a cell.
  template <class Visit>
  void visit_state(int position, int line, Visit visit) const {
    const StoredCell stored(tables_, grid_.cell(position, line));
    const auto visit_parts = [&](int plane, Index offset) {
      for (int part = 0; part < tables_.parts; ++part) {
        visit(planes_[plane][lines_.start_of(line, part) + position], part * tables_.part_size + offset);
      }
    };
    const NarrowSpan& span = spans_[span_of_chunk_[position / kChunk]];
    stored.visit_state(span.features, visit_parts);
    for (const int n : std::span(poles_).subspan(span.poles[0].first, span.poles[0].count + span.poles[1].count)) {
      const PagedArray& pole = tables_.poles[n].array;
      if (!stored.is_in(pole)) continue;
      for (int plane = 0; plane < pole.state_planes; ++plane) {
        const auto state = static_cast<PoleTerm::State>(plane / pole.coefficient_planes);
        visit_parts(narrow_pole_plane(n, state) + plane % pole.coefficient_planes, stored.state_offset(pole, plane));
      }
    }
    for (int part = 0; part < tables_.parts && (span.features & kSurface) != 0; ++part) {
      const auto& [elements, state] = lines_.elements[lines_.start_of(line, part) + position];
      for (int n = 0; n < elements.state_size(); ++n)
        visit(state[n], part * tables_.part_size + elements.first->state + n);
    }
  }

  void store_cell(float* state, int position, int line) const {
    visit_state(position, line, [&](float own, Index offset) { state[offset] = own; });
  }

  // Reports the middle one of the cells whose z field is not finite.
  void check_overflow(const Pass& pass) const {
    const float* z = planes_[narrow_plane(YeeTerm::kZ)];
    float zero_or_nan = 0;  // 0 × z is NaN if z is not finite
    for (const NarrowLine& line : line_list_) {
#pragma omp simd reduction(+ : zero_or_nan) simdlen(kChunk)
      for (Index n = line.cell; n < line.cell + lines_.length; ++n) zero_or_nan += 0 * z[n];
    }
    if (zero_or_nan == 0) return;
    std::vector<CellPlace> cells;
    for_each_cell([&](int position, int line) {
      const auto is_finite = [&](int part) { return std::isfinite(z[lines_.start_of(line, part) + position]); };
      if (!is_finite(0) || !is_finite(tables_.parts - 1)) cells.push_back(grid_.cell(position, line));
    });
    if (cells.empty()) return;
    std::ranges::stable_sort(cells, {}, grid_.long_axis == kAxisX ? &CellPlace::x : &CellPlace::y);
    *pass.overflow = {1, cells[cells.size() / 2].x, cells[cells.size() / 2].y, pass.first_step + pass.steps};
  }

  GridTables tables_;
  NarrowGrid grid_;
  Features features_;  // with any in-plane term, all cells find their fields
  decltype(RowCode::step_narrow) step_;
  NarrowLines lines_;
  Buffer<float> memory_;
  std::vector<float*> planes_;
  std::vector<NarrowLine> line_list_;
  std::vector<NarrowSpan> spans_;
  std::vector<int> span_of_chunk_, poles_;
  Buffer<LineElements> elements_;
  std::deque<std::vector<float>> element_states_;
  SlotList driven_, probed_;
};

bool lines_are_faster(const NarrowGrid& grid, int threads) {
  constexpr double kFewestPositionsToAThread = 128, kShareOfEachThread = 0.7;
  const double tile_speed =
      kShareOfEachThread * std::min<double>(threads, grid.along.cells / kFewestPositionsToAThread);
  const bool is_periodic = grid.along.is_periodic && grid.across.is_periodic;
  return grid.across.cells * std::max(tile_speed, 1.0) <= most_lines(is_periodic);
}

}  // namespace

std::unique_ptr<NarrowRunner> make_narrow_runner(Device& cpu, const GridTables& tables, const NarrowGrid& grid,
                                                 InstructionSet instruction_set) {
  if (!lines_are_faster(grid, cpu.threads())) return nullptr;
  return std::make_unique<CpuNarrowRunner>(cpu, tables, grid, instruction_set);
}

}  // namespace wavetile::cpu
