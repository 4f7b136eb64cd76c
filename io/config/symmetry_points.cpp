// Gives each point in turns of phase over the domain's two periods.
#include "io/config/symmetry_points.h"

#include <spdlog/fmt/fmt.h>

#include <optional>
#include <utility>

#include "io/config/declarations.h"

namespace wavetile::cfg {
namespace {

constexpr Pair<Number> kBlochTurns{kPlain, "[a, b]"};

struct SymmetryPoint {
  std::string name;
  std::array<double, 2> turns;
};

// With a the shorter period of a triangular lattice, M is 2π / (√3 a) along the longer side, and K is the corner of the
// zone beside it.
std::vector<SymmetryPoint> symmetry_points_of(const Model& model) {
  std::vector<SymmetryPoint> points{{"G", {}}, {"Γ", {}}, {"Gamma", {}}};
  const LatticeKind lattice = model.boundaries.lattice.value_or(LatticeKind::kRectangular);
  if (lattice == LatticeKind::kRectangular)
    points.insert(points.end(), {{"X", {0.5, 0}}, {"Y", {0, 0.5}}, {"M", {0.5, 0.5}}});
  if (lattice != LatticeKind::kTriangular) return points;
  points.insert(points.end(), {{"M", {0, 1}}, {"K", {1.0 / 3, 1}}});
  if (model.domain.x.length() < model.domain.y.length()) return points;
  for (auto& [name, turns] : points) std::swap(turns[0], turns[1]);
  return points;
}

std::array<double, 2> symmetry_point_named(const Entry& entry, const Model& model) {
  std::vector<std::string> names;
  for (const auto& [name, turns] : symmetry_points_of(model)) {
    if (equal_ignoring_case(name, entry.node->text)) return turns;
    names.push_back(name);
  }
  entry.fail_expecting(fmt::format("[a, b], or a point that this `lattice` has: {}", in_code_style(names)));
}

}  // namespace

void BlochVector::read(const Entry& entry, std::array<double, 2>& turns) {
  if (entry.is(Node::Kind::kText)) {
    turns = symmetry_point_named(entry, *entry.model);
  } else {
    kBlochTurns.read(entry, turns);
  }
}

Node BlochVector::write(const std::array<double, 2>& turns, const Model& model) {
  return kBlochTurns.write(turns, model);
}

TypeDoc BlochVector::doc(Catalog& catalog) {
  const TypeDoc pair = kBlochTurns.doc(catalog);
  return {pair.text + ", or a point's name", R"("anyOf": [{"type": "string"}, {)" + pair.schema + "}]"};
}

Node with_points_as_numbers(const Entry& values, const Document& document) {
  std::optional<Model> model;
  const auto replace = [&](const Entry& entry, Node& node) {
    if (!entry.is(Node::Kind::kText)) return;
    if (!model) model = read_model(document);
    node.children = BlochVector::write(symmetry_point_named(entry, *model), *model).children;
    node.kind = Node::Kind::kList;
    node.text.clear();
    for (Node& child : node.children) child.origin = node.origin;
  };
  Node written = *values.node;
  for (std::size_t n = 0; n < values.size(); ++n) {
    const Entry value = values.child(n);
    Node& node = written.children[n];
    if (equal_ignoring_case(node.key, "through")) {
      for (std::size_t k = 0; k < value.size(); ++k) replace(value.child(k), node.children[k]);
    } else if (!equal_ignoring_case(node.key, "count")) {
      replace(value, node);
    }
  }
  return written;
}

}  // namespace wavetile::cfg
