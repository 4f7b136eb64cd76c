// Finds the fronts once, and eliminates them for each system. Eigen's SparseLU would pivot across the
// groups, and so lose the order that keeps the fronts small.
#include "solver/steady/multifrontal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace wavetile {

Multifrontal::Multifrontal(std::vector<std::vector<int>> groups, std::span<const MatrixEntry> pattern)
    : fronts_(groups.size()) {
  std::size_t unknowns = 0;
  for (const std::vector<int>& group : groups) unknowns += group.size();
  std::vector<int> front_of(unknowns), place_of(unknowns);
  for (int n = 0; n < std::ssize(groups); ++n) {
    fronts_[n].own = std::move(groups[n]);
    for (const int unknown : fronts_[n].own) front_of[unknown] = n;
  }
  for (int entry = 0; entry < std::ssize(pattern); ++entry) {
    const auto [row, column, value] = pattern[entry];
    fronts_[std::min(front_of[row], front_of[column])].places.push_back({entry, row, column});
  }

  std::vector<int> last_seen_by(unknowns, -1);
  for (int n = 0; n < std::ssize(fronts_); ++n) {
    Front& front = fronts_[n];
    const auto note = [&](int unknown) {
      if (front_of[unknown] > n && std::exchange(last_seen_by[unknown], n) != n) front.later.push_back(unknown);
    };
    for (const Place& place : front.places) std::ranges::for_each(std::array{place.row, place.column}, note);
    for (const int child : front.children) std::ranges::for_each(fronts_[child].later, note);
    std::ranges::sort(front.later, {}, [&](int unknown) { return std::pair(front_of[unknown], unknown); });
    if (!front.later.empty()) fronts_[front_of[front.later.front()]].children.push_back(n);

    int next = 0;
    for (const int unknown : front.own) place_of[unknown] = next++;
    for (const int unknown : front.later) place_of[unknown] = next++;
    for (Place& place : front.places) place = {place.entry, place_of[place.row], place_of[place.column]};
    for (const int child : front.children) place_in_parent(fronts_[child], front, place_of);
  }
  assign_memory();
}

void Multifrontal::place_in_parent(Front& child, const Front& parent, std::span<const int> place_of) {
  for (const int unknown : child.later) child.in_parent.push_back(place_of[unknown]);
  for (int n = 0; n <= std::ssize(child.later); ++n) {
    const int to = n < std::ssize(child.later) ? child.in_parent[n] : static_cast<int>(parent.size());
    if (child.runs.empty() || child.runs.back().to + child.runs.back().count != to) {
      child.runs.push_back({static_cast<int>(child.own.size()) + n, to, 0});
    }
    ++child.runs.back().count;
  }
}

// A front's buffer is free again once its parent has taken the Schur complement. Each front gets the free one that is
// nearest to its size, so that few buffers become large.
void Multifrontal::assign_memory() {
  std::vector<int> unused;
  for (Front& front : fronts_) {
    const Index needed = DenseFront::doubles(front.size(), front.size());
    if (unused.empty()) {
      unused.push_back(static_cast<int>(buffer_sizes_.size()));
      buffer_sizes_.push_back(0);
    }
    front.buffer = std::ranges::min(unused, {}, [&](int buffer) { return std::abs(buffer_sizes_[buffer] - needed); });
    std::erase(unused, front.buffer);
    buffer_sizes_[front.buffer] = std::max(buffer_sizes_[front.buffer], needed);
    for (const int child : front.children) unused.push_back(fronts_[child].buffer);
    front.first_eliminated = eliminated_size_;
    eliminated_size_ += DenseFront::doubles(std::ssize(front.own), front.size());
  }
}

double Multifrontal::bytes() const {
  return static_cast<double>(std::accumulate(buffer_sizes_.begin(), buffer_sizes_.end(), eliminated_size_)) *
         sizeof(double);
}

// b is the last column of every front, so only the eliminated rows need be kept.
std::vector<Complex> Multifrontal::solve(std::span<const MatrixEntry> entries, std::span<const Complex> b,
                                         Workspace& memory) const {
  memory.fronts.resize(buffer_sizes_.size());
  for (std::size_t n = 0; n < buffer_sizes_.size(); ++n) memory.fronts[n].resize(buffer_sizes_[n]);
  memory.eliminated_rows.resize(eliminated_size_);
  const auto matrix_of = [&](const Front& front) {
    return DenseFront(memory.fronts[front.buffer].data(), front.size());
  };
  for (const Front& front : fronts_) {
    const DenseFront matrix = matrix_of(front);
    const Index own = std::ssize(front.own);
    std::fill(matrix.real(0), matrix.real(front.size()), 0.0);
    for (const auto [entry, row, column] : front.places) matrix.add(row, column, entries[entry].value);
    for (Index row = 0; row < own; ++row) matrix.add(row, front.size(), b[front.own[row]]);
    for (const int child : front.children) add_complement(fronts_[child], matrix_of(fronts_[child]), matrix);
    matrix.eliminate(own);
    std::copy(matrix.real(0), matrix.real(own), memory.eliminated_rows.begin() + front.first_eliminated);
  }

  std::vector<Complex> x(b.size()), local;
  for (Index k = std::ssize(fronts_) - 1; k >= 0; --k) {
    const Front& front = fronts_[k];
    local.resize(front.own.size());
    for (const int unknown : front.later) local.push_back(x[unknown]);
    DenseFront(&memory.eliminated_rows[front.first_eliminated], front.size()).substitute(std::ssize(front.own), local);
    for (std::size_t n = 0; n < front.own.size(); ++n) x[front.own[n]] = local[n];
  }
  return x;
}

void Multifrontal::add_complement(const Front& child, const DenseFront& from, const DenseFront& to) {
  for (Index n = 0; n < std::ssize(child.later); ++n) {
    const Index row = std::ssize(child.own) + n;
    const double *const real = from.real(row), *const imag = from.imag(row);
    double *const to_real = to.real(child.in_parent[n]), *const to_imag = to.imag(child.in_parent[n]);
    for (const ColumnRun run : child.runs) {
#pragma omp simd
      for (Index k = 0; k < run.count; ++k) {
        to_real[run.to + k] += real[run.from + k];
        to_imag[run.to + k] += imag[run.from + k];
      }
    }
  }
}

}  // namespace wavetile
