// Finds the values that all resolved points of a sweep share, and fills them into the config as it was written.
#include "io/config/resolved_sweep.h"

#include <algorithm>

#include "io/config/declarations.h"
#include "io/text/text.h"

namespace wavetile {
namespace {

using cfg::Node;

const Node* child_named(const Node& mapping, const std::string& key) {
  const Node* found = nullptr;
  for (const Node& child : mapping.children) {
    if (child.key == key) return &child;
    if (equal_ignoring_case(child.key, key)) found = &child;
  }
  return found;
}

// Replaces each part of `shared` that differs from `other` by an empty node.
void keep_shared(Node& shared, const Node& other) {
  const bool is_list = shared.kind == Node::Kind::kList;
  if (shared.kind != other.kind || shared.text != other.text ||
      (is_list && shared.children.size() != other.children.size())) {
    shared = {.key = shared.key};
    return;
  }
  const Node absent;
  for (std::size_t i = 0; i < shared.children.size(); ++i) {
    const Node* counterpart = is_list ? &other.children[i] : child_named(other, shared.children[i].key);
    keep_shared(shared.children[i], counterpart != nullptr ? *counterpart : absent);
  }
  for (const Node& child : other.children) {
    if (!is_list && child_named(shared, child.key) == nullptr) shared.children.push_back({.key = child.key});
  }
}

bool never_differs(const Node& shared) {
  return shared.kind != Node::Kind::kEmpty && std::ranges::all_of(shared.children, never_differs);
}

// Fills the shared values into the config as it was written. The written structure must be kept, because the paths of
// the swept keys refer to it.
struct DefaultFiller {
  const std::vector<SweptKey>& keys;

  [[nodiscard]] Node fill(const Node& written, const Node& shared, const std::string& path) const {
    const auto lies_within = [&](const SweptKey& key) { return path.empty() || is_within_key(key.path, path); };
    if (never_differs(shared) && std::ranges::none_of(keys, lies_within)) return shared;
    const bool is_lone_item = written.kind == Node::Kind::kMapping && shared.kind == Node::Kind::kList;
    if (is_lone_item && shared.children.size() == 1) return fill(written, shared.children[0], path);
    if (written.kind != shared.kind) return written;
    if (written.kind == Node::Kind::kMapping) return fill_mapping(written, shared, path.empty() ? "" : path + ".");
    Node filled = written.is_partial ? cfg::completed(written, shared) : written;
    for (std::size_t i = 0; filled.children.size() == shared.children.size() && i < filled.children.size(); ++i) {
      filled.children[i] = fill(filled.children[i], shared.children[i], path + "." + std::to_string(i));
    }
    return filled;
  }

  // Some keys resolve to others, as `index` does to `permittivity`. A mapping with such a key gets no defaults added,
  // since they could conflict with it.
  [[nodiscard]] Node fill_mapping(const Node& written, const Node& shared, const std::string& prefix) const {
    std::vector<Node> renamed;
    std::ranges::copy_if(written.children, std::back_inserter(renamed), [&](const Node& child) {
      return child_named(shared, child.key) == nullptr && (child.kind == Node::Kind::kText || !child.children.empty());
    });
    Node filled{.kind = Node::Kind::kMapping, .children = renamed};
    for (const Node& child : shared.children) {
      if (const Node* own = child_named(written, child.key); own != nullptr && !own->is_removal()) {
        add_entry(filled, child.key, fill(*own, child, prefix + child.key));
      } else if (renamed.empty() && never_differs(child)) {
        filled.children.push_back(child);
      }
    }
    return filled;
  }
};

}  // namespace

void ResolvedSweep::add(Index point, const Model& model) {
  const Node resolved = cfg::write_model(model);
  const Extents indices = sweep_.indices_of(point);
  const std::scoped_lock lock(mutex_);
  if (!shared_) shared_ = resolved;
  keep_shared(*shared_, resolved);
  for (SweptKey& key : keys_) {
    if (cfg::take_whole_paths(key.values[indices[key.axis]], cfg::find_key(resolved, key.path))) key.written = {};
  }
}

std::string ResolvedSweep::to_yaml() const {
  Node root = DefaultFiller{keys_}.fill(sweep_.document_at(0).root(), shared_.value(), "");
  std::vector<Node> axes(sweep_.extents().size(), cfg::mapping_node());
  for (const SweptKey& key : keys_) {
    add_entry(axes[key.axis], key.path, key.written.children.empty() ? cfg::list_node(key.values) : key.written);
  }
  add_entry(root, "sweep", axes.size() == 1 ? axes[0] : cfg::list_node(axes));
  return cfg::emit_yaml(root);
}

}  // namespace wavetile
