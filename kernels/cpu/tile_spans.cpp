// Finds the features and the medium of each chunk of a band, and merges equal neighbours into spans.
#include "kernels/cpu/tile_spans.h"

#include <algorithm>
#include <array>

#include "kernels/cpu/band_features.h"
#include "kernels/tiling/hints.h"

namespace wavetile::cpu {
namespace {

SpanMedium joined(SpanMedium one, SpanMedium other) {
  const std::int32_t uniform = one.uniform == other.uniform ? one.uniform : SpanMedium::kVaried;
  if (one.end_pole == 0) one.first_pole = other.first_pole;
  if (other.end_pole == 0) other.first_pole = one.first_pole;
  return {std::min(one.first_pole, other.first_pole), std::max(one.end_pole, other.end_pole), uniform};
}

bool need_the_same(const Span& one, const Span& other) {
  return one.features == other.features && one.medium == other.medium;
}

// Starting a loop costs about as much as a chunk does. So a short run of chunks does not get a leaner loop than its
// neighbours.
void absorb_short_runs(std::span<Span> chunks) {
  constexpr Index kFewestChunks = 3;
  for (auto first = chunks.begin(), end = first; first != chunks.end(); first = end) {
    end = std::find_if_not(first, chunks.end(), [&](const Span& chunk) { return need_the_same(chunk, *first); });
    if (first->features == 0 || end - first >= (first->medium.end_pole > 0 ? 2 : kFewestChunks)) continue;
    const Features beside =
        (first != chunks.begin() ? first[-1].features : 0) | (end != chunks.end() ? end->features : 0);
    for (Span& chunk : std::span(first, end)) {
      chunk.medium.uniform = SpanMedium::kVaried;
      if (chunk.medium.end_pole == 0 && first != chunks.begin() && first[-1].features == chunk.features)
        chunk.medium = joined(chunk.medium, first[-1].medium);
      if (chunk.features == kInverse) chunk.features |= beside & kCoupling;
    }
  }
}

// The media of bands, from those of their rows. It reads each chunk once if the bands come from the bottom up.
class BandMedia {
 public:
  BandMedia(const Rect& cells, const GridTables& tables, TileArrays& arrays)
      : cells_(cells), tables_(tables), arrays_(arrays), latest_(cells.width() / kChunk) {}

  // `marks` are from BandFeatures.
  SpanMedium of(Index y, Index chunk, Features marks) {
    const Features features = marks & ~kVaried;
    if (!may_be_uniform(features) && (features & (kZPoles | kInPlaneMedia)) == 0) return {};
    Column& column = latest_[chunk];
    const bool is_even = (marks & kVaried) == 0;
    if (!is_even || column.even_band != y - 1) read_rows(column, y, chunk);
    if (is_even) column.even_band = y;
    SpanMedium medium = column.of_band;
    if ((features & kSinglePole) != 0) medium = joined(medium, {0, 1, medium.uniform});  // its loop always steps it
    if (!may_be_uniform(features)) medium.uniform = SpanMedium::kVaried;
    return medium;
  }

 private:
  struct Column {
    Index end = -kPageCells;
    std::array<SpanMedium, kBand + 1> of_rows;  // just below `end`
    SpanMedium of_band;
    Index even_band = -kPageCells;  // the latest band in which the plan found no coefficient to vary
  };

  void read_rows(Column& column, Index y, Index chunk) {
    for (column.end = std::max(column.end, y); column.end <= y + kBand; ++column.end) {
      const Index row = std::clamp<Index>(column.end, 0, tables_.frame.height - 1);
      column.of_rows[floor_mod(column.end, kBand + 1)] =
          arrays_.medium_of_chunk(tables_, static_cast<int>(cells_.x0 + chunk * kChunk), static_cast<int>(row));
    }
    column.of_band = column.of_rows[0];
    for (const SpanMedium& of_row : column.of_rows) column.of_band = joined(column.of_band, of_row);
  }

  Rect cells_;
  const GridTables& tables_;
  TileArrays& arrays_;
  std::vector<Column> latest_;
};

// What one chunk of a row must hold for the bands that read it. Its coefficients are needed unless all are uniform.
Span needs_of_row(const std::array<std::vector<Span>, kBand + 1>& bands, Index chunk) {
  Span needs{.medium = {.uniform = 0}};
  for (const std::vector<Span>& band : bands) {
    const Span& of_band = band[chunk];
    if ((of_band.features & ~kSlots) == 0) continue;
    needs.features |= of_band.features & ~kSlots;
    needs.medium = joined(needs.medium, {of_band.medium.first_pole, of_band.medium.end_pole,
                                         of_band.medium.is_uniform() ? 0 : SpanMedium::kVaried});
  }
  return needs;
}

}  // namespace

// The lowest band that has a useful row begins kBand rows below the halo.
Rect TileSpans::cells_of(const Tile& tile, int depth, const GridTables& tables) {
  const Rect halo = Rect{tile.x0, tile.y0, tile.x1, tile.y1}.grown(depth);
  const Rect useful = halo.clipped(tables.live.grown(1)).clipped({0, 0, tables.frame.width, tables.frame.height});
  return {round_down(useful.x0, kChunk), halo.y0 - kBand, round_up(useful.x1, kChunk), halo.y1};
}

TileSpans::TileSpans(const Tile& tile, const GridTables& tables, const TileLists& lists, const FeaturePlaces& places,
                     std::span<const Index> nearby, TileArrays& arrays)
    : cells_(cells_of(tile, lists.depth, tables)) {
  const Rect painted{cells_.x0, cells_.y0 - kBand, cells_.x1, cells_.y1};
  const Index chunks = painted.width() / kChunk;
  const BandFeatures features(painted, tile, tables, lists, places, nearby);
  BandMedia media(cells_, tables, arrays);

  // The chunks of the bands that begin in the latest rows, the last of them in row y.
  std::array<std::vector<Span>, kBand + 1> bands;
  bands.fill(std::vector<Span>(chunks));
  std::vector<Span> plain_below(chunks), of_row(chunks);
  Lists latest;
  int unchanged_rows = 0;
  for (Index y = painted.y0; y < painted.y1; ++y) {
    std::ranges::rotate(bands, bands.begin() + 1);
    std::vector<Span>& here = bands.back();
    for (Index n = 0; n < chunks; ++n) {
      const Features of_chunk = features.at(y, n);
      here[n] = {.features = of_chunk & ~kVaried, .medium = media.of(y, n, of_chunk)};
    }
    absorb_short_runs(here);
    if (y < cells_.y0) continue;
    unchanged_rows = std::ranges::equal(here, bands[kBand - 1], need_the_same) ? unchanged_rows + 1 : 0;
    if (unchanged_rows <= kBand) {
      for (Index n = 0; n < chunks; ++n) {
        const bool is_first = (here[n].features & kInPlaneTerms) != 0 && (bands[0][n].features & kInPlaneTerms) == 0;
        plain_below[n].features = is_first ? kInPlaneTerms : 0;
        of_row[n] = needs_of_row(bands, n);
      }
      latest = {add_list(here, true, latest.of_band), add_list(plain_below, false, latest.plain_below),
                add_list(of_row, false, latest.of_row)};
    }
    rows_.push_back(latest);
  }
}

// Appends the spans of a row of chunks. Most rows have the same spans as the row before, and then share its list,
// `earlier`.
ListRange TileSpans::add_list(std::span<const Span> chunks, bool keeps_plain, ListRange earlier) {
  const auto first = static_cast<std::int32_t>(spans_.size());
  for (int n = 0; n < std::ssize(chunks); ++n) {
    const Span& chunk = chunks[n];
    if (chunk.features == 0 && !keeps_plain) continue;
    if (n == 0 || !need_the_same(chunk, chunks[n - 1]))
      spans_.push_back({n * kChunk, n * kChunk, chunk.features, chunk.medium});
    spans_.back().end += kChunk;
  }
  const ListRange added{first, static_cast<std::int32_t>(spans_.size()) - first};
  if (!std::ranges::equal(listed(added), listed(earlier))) return added;
  spans_.resize(first);
  return earlier;
}

}  // namespace wavetile::cpu
