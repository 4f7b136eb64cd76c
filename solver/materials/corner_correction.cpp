// Solves the static problem on a patch of the grid around each corner. Places are in cells from the corner's cell.
#include "solver/materials/corner_correction.h"

#include <Eigen/Cholesky>

#include "solver/geometry/contour.h"
#include "solver/materials/corner_field.h"
#include "solver/materials/outer_corners.h"
#include "solver/numerics/nnls.h"

namespace wavetile {
namespace {

// In cells. The radii are not round numbers, so that no node or link of a tidy drawing lies just at one.
constexpr double kPatchRadius = 4.27;     // of the nodes that are solved for, beyond half the width of the corner's end
constexpr double kAdjustedRadius = 2.47;  // from the end to the middles of the links that are adjusted
// How far from a corner's cell an adjusted link may be.
constexpr Index kCornerReach = 6;

Point node_at(Index i, Index j) { return {static_cast<double>(i), static_cast<double>(j)}; }
double distance_between(Point a, Point b) { return std::sqrt(dot(a - b, a - b)); }

// The cells of the nodes within a circle, and of their neighbours.
Rect cells_around(Point centre, double radius) {
  const auto below = [](double place) { return static_cast<Index>(std::floor(place)); };
  return {below(centre.x - radius), below(centre.y - radius), below(centre.x + radius) + 2,
          below(centre.y + radius) + 2};
}

// A value for each of the fields Im wⁿ, with n = 1, 2 and 3. The first is the singular one. Beside a strip, the second
// is the uniform H along it.
using PerField = Eigen::RowVector3d;
// Inductance and loss are quadratic in the field, so they have a term for each pair of fields. The pairs that are
// matched are (1, 1), (1, 2), (2, 2) and (1, 3).
using PerPair = Eigen::Vector4d;

// The products for those pairs. A few links cannot match them all, so each is weighted. The weights were chosen on
// strips 4 to 12 cells wide, both lit by plane waves and carrying a current of their own.
PerPair pair_products(const PerField& a, const PerField& b) {
  return {4 * a[0] * b[0], 0.5 * a[0] * b[1], 0.14 * a[1] * b[1], 0.1 * a[0] * b[2]};
}

class CornerPatch {
 public:
  // A cut link of the patch.
  struct Contact {
    CutLink link;
    int node = 0;            // the number of its open node
    double freedom = 0;      // how readily it is adjusted: 1 at the corner, and 0 from kAdjustedRadius on
    double wall_length = 0;  // how much longer it gets, in cells, as its wall recedes by the width of a cell
    double loss_weight = 0;  // where it meets the surface
    double stiffening = 0;   // the logarithm of the factor on its scale
    double length = 0;       // what takes the place of wall_length

    [[nodiscard]] double scale() const { return link.scale * std::exp(stiffening); }
  };

  CornerPatch(const OuterCorner& corner, const MaterialTable& table, const Grid& grid)
      : corner_(corner),
        grid_(grid),
        middle_(0.5 * (corner.end.from + corner.end.to)),
        half_width_(distance_between(middle_, corner.end.to)),
        cells_(cells_around(middle_, half_width_ + kPatchRadius)),
        field_(in_space(corner.incoming, grid), in_space(corner.end.from, grid), in_space(corner.end.to, grid),
               in_space(corner.outgoing, grid)) {
    const Contour metal = endless_corner();
    LocalGeometry local;
    local.reset(Box{node_at(cells_.x0, cells_.y0), node_at(cells_.x1, cells_.y1)}.grown(2 * kPecReach), kVacuum);
    metal.paint(kPec, {}, local);
    const BlockGeometry geometry(std::move(local), grid, cells_, kPecReach);
    assemble(table, geometry, pec_scales(table, grid, geometry));
    match_inductance();
    if (has_loss()) match_loss();
  }

  [[nodiscard]] const std::vector<Contact>& contacts() const { return contacts_; }

  // A link may be near several corners, whose changes then add up.
  void apply(const Contact& contact, CornerCorrections::Link& link) const {
    link.scale_factor *= std::exp(contact.stiffening);
    if (!has_loss()) return;
    if (contact.length < contact.wall_length) {
      link.wall_factor *= contact.length / contact.wall_length;
    } else {
      add_scaled(link.extra_length, (contact.length - contact.wall_length) / grid_.x.step, corner_.depth);
    }
  }

 private:
  [[nodiscard]] bool has_loss() const { return corner_.stopping_distance > 0; }
  [[nodiscard]] Point in_cells(Complex way) const { return {way.real(), way.imag() * grid_.x.step / grid_.y.step}; }

  // The corner in pec, with arms that reach far past the patch.
  [[nodiscard]] Contour endless_corner() const {
    constexpr double kFar = 1000;
    const auto [first, second] = corner_.end;
    const Point back = first - kFar * in_cells(field_.incoming()), ahead = second + kFar * in_cells(field_.outgoing());
    const Point inward = kFar * in_cells(Complex(0, -1) * (field_.incoming() + field_.outgoing()));
    return Contour(Outline{back, first, second, ahead, ahead + inward, back + inward});
  }

  // The length of the face that a link crosses, over the link's own.
  [[nodiscard]] double conductance(LinkKind kind) const {
    return kind.di != 0 ? grid_.y.step / grid_.x.step : grid_.x.step / grid_.y.step;
  }

  // The losses are compared with a weight that falls smoothly to zero within the patch, so that it does not matter just
  // where the links lie along the arms.
  [[nodiscard]] double loss_weight(Point place) const {
    const double outward =
        std::clamp((distance_between(place, middle_) - half_width_ - 1) / (kPatchRadius - 1.5), 0.0, 1.0);
    return 1 - outward * outward * (3 - 2 * outward);
  }

  [[nodiscard]] PerField exact_fields(Index i, Index j) const {
    const Complex w = field_.preimage(in_space(node_at(i, j), grid_));
    return {w.imag(), (w * w).imag(), (w * w * w).imag()};
  }

  void assemble(const MaterialTable& table, const BlockGeometry& geometry, const PecScales& pec) {
    CellArray<int> numbers(cells_, -1);
    int count = 0;
    for_each_cell(cells_, [&](Index i, Index j) {
      if (pec.cell(i, j) > 0 && distance_between(node_at(i, j), middle_) < half_width_ + kPatchRadius)
        numbers(i, j) = count++;
    });
    laplacian_.setZero(count, count);
    drive_.setZero(count, PerField::SizeAtCompileTime);
    TrapezoidMap trapezoids;
    const auto add_link = [&](LinkKind kind, Index i, Index j, int way) {
      const Index next_i = i + way * kind.di, next_j = j + way * kind.dj;
      const int node = numbers(i, j), next = numbers(next_i, next_j);
      if (pec.cell(next_i, next_j) == 0) {
        if (const auto link = cut_link_at(pec, kind, std::min(i, next_i), std::min(j, next_j)))
          add_contact(*link, node, wall_facing(*link, table, grid_, geometry, trapezoids));
        return;
      }
      laplacian_(node, node) += conductance(kind);
      if (next >= 0) {
        laplacian_(node, next) -= conductance(kind);
        return;
      }
      const PerField inflow = conductance(kind) * exact_fields(next_i, next_j);
      drive_.row(node) += inflow;
      exact_reaction_ += pair_products(inflow, exact_fields(i, j));
    };
    for_each_cell(cells_, [&](Index i, Index j) {
      for (int side = 0; side < 4 && numbers(i, j) >= 0; ++side) add_link(kLinkKinds[side / 2], i, j, side % 2 * 2 - 1);
    });
  }

  void add_contact(const CutLink& link, int node, const std::optional<FacingWall>& wall) {
    const Point held = node_at(link.held_i(), link.held_j()), middle = held - 0.5 * link.along();
    constexpr double kClearance = 0.03, kLeastAdjustedRadius = 1.27;
    // Past the end of a short arm, the real links are not those of the patch.
    const double radius = std::clamp(corner_.arm_length - kClearance, kLeastAdjustedRadius, kAdjustedRadius);
    const double nearness = std::max(0.0, 1 - distance_between(middle, corner_.end.nearest_to(middle)) / radius);
    contacts_.push_back({link, node, std::pow(nearness, 6),
                         wall ? grid_.x.step / recession_per_cell(link, *wall, grid_, nearness > 0) : 0,
                         loss_weight(link.is_direct() ? held + link.hit() : held)});
  }

  void solve() {
    Eigen::MatrixXd matrix = laplacian_;
    for (const Contact& contact : contacts_)
      matrix(contact.node, contact.node) += conductance(contact.link.kind) * contact.scale();
    // Eigen's blocked algorithms round differently with the size of the machine's cache, and these are not blocked.
    const Eigen::LDLT<Eigen::MatrixXd> factors(matrix);
    values_.resizeLike(drive_);
    for (Index n = 0; n < drive_.cols(); ++n) values_.col(n) = factors.solve(drive_.col(n));
  }

  // The energy in a link is conductance × scale × value².
  [[nodiscard]] PerPair energy(const Contact& contact) const {
    const PerField value = values_.row(contact.node);
    return conductance(contact.link.kind) * contact.scale() * pair_products(value, value);
  }

  // By Green's identity, the patch scatters none of the exact fields back if drive · values is the same for them as for
  // the grid's fields. A rise in a link's stiffening lowers that product by the link's energy. The Gauss-Newton method
  // minimises |mismatch|² + penalty × Σ stiffening² / freedom.
  void match_inductance() {
    constexpr int kIterations = 5;
    constexpr double kPenalty = 1e-2, kLongestStep = 1;
    solve();
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      PerPair mismatch = -exact_reaction_;
      for (Index node = 0; node < drive_.rows(); ++node) mismatch += pair_products(drive_.row(node), values_.row(node));
      Eigen::Matrix4d gram = kPenalty * Eigen::Matrix4d::Identity();
      for (const Contact& contact : contacts_) {
        mismatch += contact.stiffening * energy(contact);
        gram += contact.freedom * energy(contact) * energy(contact).transpose();
      }
      const PerPair multipliers = gram.ldlt().solve(mismatch);
      for (Contact& contact : contacts_) {
        const double step = contact.freedom * energy(contact).dot(multipliers) - contact.stiffening;
        contact.stiffening += std::clamp(step, -kLongestStep, kLongestStep);
      }
      solve();
    }
  }

  [[nodiscard]] PerPair exact_loss() const {
    const double stop = corner_.stopping_distance / grid_.x.step;
    PerPair loss = PerPair::Zero();
    for (const auto& [place, w, distance, squared_current] : field_.surface()) {
      const PerField current{1, 2 * w, 3 * w * w};
      loss += loss_weight(in_cells(place)) * distance / (distance + stop) * squared_current *
              pair_products(current, current);
    }
    return loss;
  }

  // A link's loss is its energy × scale × length. The lengths, none of them negative, minimise
  // |mismatch|² + penalty × Σ (length - wall_length)² / freedom.
  void match_loss() {
    constexpr double kPenalty = 1e-3;
    constexpr Index kPairs = PerPair::SizeAtCompileTime;
    std::vector<Contact*> adjusted;
    for (Contact& contact : contacts_) {
      if (contact.freedom > 0) adjusted.push_back(&contact);
    }
    if (adjusted.empty()) return;
    const Index count = std::ssize(adjusted);
    Eigen::MatrixXd columns = Eigen::MatrixXd::Zero(kPairs + count, count);
    Eigen::VectorXd target(kPairs + count);
    target.head<kPairs>() = exact_loss();
    // The exact loss is tapered, so the adjusted links are also due the share of their own loss that the taper leaves
    // out. The other links supply their tapered share.
    for (const Contact& contact : contacts_) {
      const double share = (contact.freedom > 0 ? 1 : 0) - contact.loss_weight;
      target.head<kPairs>() += share * contact.wall_length * contact.scale() * energy(contact);
    }
    for (Index k = 0; k < count; ++k) {
      columns.col(k).head<kPairs>() = adjusted[k]->scale() * energy(*adjusted[k]);
      columns(kPairs + k, k) = std::sqrt(kPenalty / adjusted[k]->freedom);
      target[kPairs + k] = columns(kPairs + k, k) * adjusted[k]->wall_length;
    }
    const Eigen::VectorXd norms = columns.colwise().norm();
    columns.colwise().normalize();
    const Eigen::VectorXd lengths = nonnegative_least_squares(columns, target);
    for (Index k = 0; k < count; ++k) adjusted[k]->length = lengths[k] / norms[k];
  }

  const OuterCorner& corner_;
  const Grid& grid_;
  Point middle_;  // of the corner's end
  double half_width_;
  Rect cells_;
  CornerField field_;
  std::vector<Contact> contacts_;
  Eigen::MatrixXd laplacian_;  // without the cut links
  // A row for each node, and a column for each field.
  Eigen::MatrixXd drive_;                     // what the exact fields on the border feed in
  Eigen::MatrixXd values_;                    // the grid's fields
  PerPair exact_reaction_ = PerPair::Zero();  // drive · the exact fields
};

}  // namespace

CornerCorrections::CornerCorrections(const Drawing& drawing, const MaterialTable& table,
                                     const SurfaceImpedance& impedance, const Grid& grid, const Rect& cells) {
  // The corners come in the same order for every block, so a link near several of them always gets the same bits.
  for (const OuterCorner& corner : find_outer_corners(drawing, table, impedance, grid, cells.grown(kCornerReach))) {
    const CornerPatch patch(corner, table, grid);
    for (const CornerPatch::Contact& contact : patch.contacts()) {
      const CutLink& link = contact.link;
      if (contact.freedom > 0) patch.apply(contact, links_[{corner.i + link.i, corner.j + link.j, link.kind.number}]);
    }
  }
}

const CornerCorrections::Link* CornerCorrections::find(const CutLink& link) const {
  const auto found = links_.find({link.i, link.j, link.kind.number});
  return found != links_.end() ? &found->second : nullptr;
}

}  // namespace wavetile
