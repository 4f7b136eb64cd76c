// The key `repeat`, and the list `geometry`, in which a shape whose values depend on i or j becomes one entry for each
// copy.
#include <spdlog/fmt/fmt.h>

#include "io/config/declarations.h"
#include "io/expression/formulas.h"
#include "io/yaml/key_path.h"
#include "solver/model/interruption.h"

namespace wavetile::cfg {
namespace {

constexpr Index kMostIndexedCopies = 1'000'000;  // in a whole config

struct WrittenRepeat {
  std::array<Index, 2> count{1, 1};
  std::optional<Point> step;
  std::optional<double> where;
};

void declare_written_repeat(Keys& keys, WrittenRepeat& repeat) {
  keys.required("count", repeat.count, Pair<Integer>{{1, 1'000'000}, "[nx, ny]"},
                "How many along x and y, the first included.");
  keys.optional("step", repeat.step, Pair<Number>{kLength, "[sx, sy]"}, "required, unless the shape uses `i` or `j`",
                "The spacing along x and y.");
  keys.optional("where", repeat.where, kPlain, "every copy",
                "A [condition](expressions.md#repeated-shapes) on `i` and `j`. A copy for which it is 0 is left out.");
}

constexpr Record<WrittenRepeat> kWrittenRepeat{"Repeat", declare_written_repeat};
constexpr Record<GeometryEntry> kShape{"Shape", declare_geometry_entry};

// The `repeat` of a shape whose copies are all alike.
struct EvenRepeat {
  static void read(const Entry& entry, Repeat& repeat) {
    WrittenRepeat written;
    kWrittenRepeat.read(entry, written);
    if (!written.step) {
      throw InputError(
          entry.path + ".step",
          "this key is missing; add it (the spacing along x and y), or place each copy by an expression of i and j");
    }
    repeat = {written.count, *written.step};
  }
  static Node write(const Repeat& repeat, const Model& model) {
    return kWrittenRepeat.write({repeat.count, repeat.step}, model);
  }
  static TypeDoc doc(Catalog& catalog) { return kWrittenRepeat.doc(catalog); }
};

void move_by(Point& point, Point by) { point = {point.x + by.x, point.y + by.y}; }

void move_by(Place& place, Point by) {
  if (place.x) place.x = {place.x->low + by.x, place.x->high + by.x};
  if (place.y) place.y = {place.y->low + by.y, place.y->high + by.y};
}

void move_by(Shape& shape, Point by) {
  const auto move = [&](auto& own) {
    if constexpr (requires { own.center; }) {
      move_by(own.center, by);
    } else if constexpr (requires { own.place; }) {
      move_by(own.place, by);
    } else if constexpr (requires { own.offset; }) {
      move_by(own.offset, by);
    } else {
      for (Point& vertex : own.vertices) move_by(vertex, by);
    }
  };
  std::visit(move, shape);
}

// Reads the node, as one copy sees it, into `value`.
template <class Type, class T>
void read_for_copy(Entry entry, std::optional<CopyIndex> copy, const Type& type, T& value) {
  const Node& written = *entry.node;
  const Node given = entry.formulas->substituted(written, entry.path, copy);
  entry.node = &given;
  try {
    type.read(entry, value);
  } catch (const InputError& error) {
    const std::string_view inner =
        std::string_view(error.key()).substr(std::min(entry.path.size() + 1, error.key().size()));
    throw InputError(error.key(), Formulas::with_value_given(error.what(), written, given, inner));
  }
}

// A shape as it was written, cut into its `repeat`, the `where` of that, and the rest.
class IndexedShapeReader {
 public:
  explicit IndexedShapeReader(const Entry& entry)
      : entry_(entry), shape_(*entry.node), repeat_node_(*find_key(shape_, "repeat")) {
    set_key(shape_, "repeat", {});
    if (const Node* where = find_key(repeat_node_, "where")) {
      where_ = *where;
      set_key(repeat_node_, "where", {});
    }
    read_for_copy(part(repeat_node_, ".repeat"), {}, kWrittenRepeat, repeat_);
  }

  void add_copies(std::vector<GeometryEntry>& geometry) const {
    const auto [columns, rows] = repeat_.count;
    if (std::ssize(geometry) + columns * rows > kMostIndexedCopies) {
      part(repeat_node_, ".repeat.count")
          .fail(fmt::format("shapes that use i, j or `where` may have {} copies in all", kMostIndexedCopies));
    }
    for (Index n = 0; n < columns * rows; ++n) {
      throw_if_interrupted();
      const CopyIndex copy{n % columns, n / columns};
      try {
        add_copy(copy, geometry);
      } catch (const InputError& error) {
        throw InputError(error.key(),
                         fmt::format("{}; in the copy with i = {}, j = {}", error.what(), copy[0], copy[1]));
      }
    }
  }

 private:
  [[nodiscard]] Entry part(const Node& node, const char* path) const {
    Entry entry = entry_;
    entry.node = &node;
    entry.path += path;
    return entry;
  }

  void add_copy(CopyIndex copy, std::vector<GeometryEntry>& geometry) const {
    double is_drawn = 1;
    if (where_) read_for_copy(part(*where_, ".repeat.where"), copy, kPlain, is_drawn);
    if (is_drawn == 0) return;
    GeometryEntry& entry = geometry.emplace_back();
    read_for_copy(part(shape_, ""), copy, kShape, entry);
    const Point step = repeat_.step.value_or(Point{});
    move_by(entry.shape, {static_cast<double>(copy[0]) * step.x, static_cast<double>(copy[1]) * step.y});
  }

  const Entry& entry_;
  Node shape_, repeat_node_;
  std::optional<Node> where_;
  WrittenRepeat repeat_;
};

struct GeometryList {
  static void read(const Entry& list, std::vector<GeometryEntry>& geometry) {
    const bool is_lone = is_lone_item(list);
    for (std::size_t n = 0; n < (is_lone ? 1 : list.size()); ++n) {
      const Entry entry = is_lone ? list : list.child(n);
      const Node* where = find_key(*entry.node, "repeat.where");
      if (!holds_expression(*entry.node) && (where == nullptr || where->is_removal())) {
        kShape.read(entry, geometry.emplace_back());
        continue;
      }
      const std::size_t first = geometry.size();
      IndexedShapeReader(entry).add_copies(geometry);
      Node written = *entry.node;
      if (geometry.size() > first) {
        const Node resolved = kShape.write(geometry[first], *entry.model);
        take_whole_paths(written, &resolved);
      }
      entry.model->indexed_shapes.push_back({first, geometry.size() - first, emit_yaml_line(written)});
    }
  }

  static Node write(const std::vector<GeometryEntry>& geometry, const Model& model) {
    Node list = list_node();
    std::size_t next = 0;
    const auto write_up_to = [&](std::size_t end) {
      for (; next < end; ++next) list.children.push_back(kShape.write(geometry[next], model));
    };
    for (const IndexedShape& shape : model.indexed_shapes) {
      write_up_to(shape.first);
      list.children.push_back(parse_yaml(shape.yaml));
      next += shape.count;
    }
    write_up_to(geometry.size());
    return list;
  }

  static TypeDoc doc(Catalog& catalog) { return List<Record<GeometryEntry>>{kShape}.doc(catalog); }
};

}  // namespace

void declare_repeat(Keys& keys, Repeat& repeat) {
  std::optional<Repeat> given;
  if (repeat.count != Repeat{}.count) given = repeat;
  keys.optional("repeat", given, EvenRepeat{}, "one copy", "Makes a lattice of the shape.");
  repeat = given.value_or(Repeat{});
}

void declare_geometry(Keys& keys, Model& model) {
  keys.optional("geometry", model.geometry, GeometryList{}, "none",
                "The drawing. A later shape covers an earlier one, and any may reach past the domain.");
}

}  // namespace wavetile::cfg
