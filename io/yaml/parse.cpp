// Builds the tree from yaml-cpp's parser events, and explains common typing mistakes. yaml-cpp's own tree is not used,
// because it accepts duplicate keys, shares aliased nodes, and ignores whatever follows the first document.
#include <spdlog/fmt/fmt.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <sstream>

#include "io/text/text.h"
#include "io/yaml/node.h"

namespace wavetile::cfg {
namespace {

constexpr std::size_t kMostDepth = 32;
constexpr std::size_t kMostCopiedBytes = 64 << 20;

SyntaxError too_deep(Origin origin) {
  return {origin, fmt::format("lists and mappings nest deeper than the limit of {}", kMostDepth)};
}

// Two mistakes inside braces give a key without a value: `r: 0,5` gives the key "5", and `cell:20nm` is one key.
void refuse_stray_key(const Node& entry) {
  if (entry.kind != Node::Kind::kEmpty || entry.key.empty()) return;
  if (std::isdigit(static_cast<unsigned char>(entry.key[0])) != 0) {
    throw SyntaxError{entry.origin,
                      fmt::format("the comma before {} ends the value; write decimals with a point (0.5), "
                                  "and lists in brackets ([0, 5])",
                                  in_quotes(entry.key))};
  }
  if (entry.key.find_first_of(":=") != std::string::npos) {
    throw SyntaxError{entry.origin,
                      fmt::format("{} needs a colon and a space between key and value", in_quotes(entry.key))};
  }
}

// Inside brackets or braces YAML ends a value at a comma, and so cuts `= max(a, b)` in two. The pieces are joined
// again.
void rejoin_expressions(Node& collection) {
  std::vector<Node> joined;
  std::ptrdiff_t unclosed = 0;
  for (Node& child : collection.children) {
    const bool is_list = collection.kind == Node::Kind::kList;
    const std::string& piece = is_list ? child.text : child.key;
    if (unclosed > 0 && child.kind == (is_list ? Node::Kind::kText : Node::Kind::kEmpty) && !piece.starts_with('=')) {
      joined.back().text += ", " + piece;
      unclosed += std::ranges::count(piece, '(') - std::ranges::count(piece, ')');
      continue;
    }
    unclosed =
        child.text.starts_with('=') ? std::ranges::count(child.text, '(') - std::ranges::count(child.text, ')') : 0;
    joined.push_back(std::move(child));
  }
  collection.children = std::move(joined);
}

void check_keys(const Node& mapping) {
  std::map<std::string_view, int> lines;
  for (const Node& entry : mapping.children) {
    refuse_stray_key(entry);
    const auto [first, is_new] = lines.emplace(entry.key, entry.origin.line);
    if (!is_new) {
      throw SyntaxError{entry.origin, fmt::format("{}: duplicate key, first given on line {}; keep one of the two",
                                                  entry.key, first->second)};
    }
  }
}

// `<<: *a` or `<<: [*a, *b]` adds the keys that the mapping lacks.
void apply_merge(Node& mapping) {
  const auto found = std::ranges::find(mapping.children, "<<", &Node::key);
  if (found == mapping.children.end()) return;
  Node merged = std::move(*found);
  mapping.children.erase(found);
  if (merged.kind != Node::Kind::kList) merged = list_node({merged});
  std::set<std::string> present;
  for (const Node& entry : mapping.children) present.insert(lower_case(entry.key));
  for (Node& source : merged.children) {
    if (source.kind != Node::Kind::kMapping) throw SyntaxError{source.origin, "<< takes a mapping, such as *name"};
    for (Node& entry : source.children) {
      if (present.insert(lower_case(entry.key)).second) mapping.children.push_back(std::move(entry));
    }
  }
}

class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, int setting) : text_(text), setting_(setting) {}

  [[nodiscard]] Origin origin_of(const YAML::Mark& mark) const { return {mark.line + 1, mark.column + 1, setting_}; }
  // Where the innermost list or mapping that is still open began.
  [[nodiscard]] Origin open_origin() const {
    return open_.empty() ? Origin{.setting = setting_} : open_.back().node.origin;
  }
  Node take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { ++documents_; }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // An empty second document is just a closing `---`, and is allowed. Later ones are refused, because yaml-cpp
    // reports an endless series of them after stray punctuation.
    if (documents_ == 2) return;
    add({.origin = begin_value(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (tag == "!") refuse_open_quote(mark);
    add({.kind = Node::Kind::kText, .text = value, .origin = begin_value(mark)}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Origin origin = begin_value(mark);
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw SyntaxError{origin, "this alias is inside the value that it refers to"};
    count_copy(found->second, open_.size(), origin);
    Node copy = found->second;
    copy.origin = origin;
    add(std::move(copy), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::kList, mark, anchor);
  }
  void OnSequenceEnd() override {
    rejoin_expressions(open_.back().node);
    close();
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::kMapping, mark, anchor);
  }
  void OnMapEnd() override {
    rejoin_expressions(open_.back().node);
    check_keys(open_.back().node);
    apply_merge(open_.back().node);
    close();
  }

 private:
  struct OpenNode {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Node> key;  // a key whose value has yet to come
  };

  [[nodiscard]] Origin begin_value(const YAML::Mark& mark) const {
    if (documents_ > 1) {
      throw SyntaxError{origin_of(mark),
                        "the config has ended before this text; look for a line indented less than the "
                        "first, a stray comma or bracket, or a `---` that starts a second document"};
    }
    return origin_of(mark);
  }

  void refuse_open_quote(const YAML::Mark& mark) const {
    const std::string_view rest = text_.substr(std::min<std::size_t>(mark.pos, text_.size()));
    if ((rest.starts_with('"') || rest.starts_with('\'')) && rest.find(rest[0], 1) == std::string_view::npos) {
      throw SyntaxError{origin_of(mark), "this quote is never closed"};
    }
  }

  // Limits the memory and the depth that aliases expand to, which can grow exponentially with the size of the text.
  void count_copy(const Node& node, std::size_t depth, Origin origin) {
    if (depth > kMostDepth) throw too_deep(origin);
    copied_bytes_ += sizeof(Node) + node.text.size() + node.key.size();
    if (copied_bytes_ > kMostCopiedBytes) {
      throw SyntaxError{origin, fmt::format("aliases expand to more than the limit of {} MB", kMostCopiedBytes >> 20)};
    }
    for (const Node& child : node.children) count_copy(child, depth + 1, origin);
  }

  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == kMostDepth) throw too_deep(origin_of(mark));
    open_.push_back({.node = {.kind = kind, .origin = begin_value(mark)}, .anchor = anchor});
  }

  void close() {
    OpenNode closed = std::move(open_.back());
    open_.pop_back();
    add(std::move(closed.node), closed.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_copy(node, 0, node.origin);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    OpenNode& parent = open_.back();
    if (parent.node.kind == Node::Kind::kList) {
      parent.node.children.push_back(std::move(node));
    } else if (parent.key) {
      node.origin = parent.key->origin;
      add_entry(parent.node, parent.key->text, std::move(node));
      parent.key.reset();
    } else if (node.kind == Node::Kind::kText) {
      parent.key = std::move(node);
    } else {
      throw SyntaxError{node.origin, "a key is missing here; look for a doubled comma or brace"};
    }
  }

  std::string_view text_;
  int setting_;
  int documents_ = 0;
  std::size_t copied_bytes_ = 0;
  std::vector<OpenNode> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  Node root_;
};

// yaml-cpp scans a whole bracketed value before it reports any event, so very deep nesting is refused beforehand.
void refuse_deep_brackets(std::string_view text, int setting) {
  constexpr int kSurelyTooDeep = 1000;
  Origin origin{.setting = setting};
  int depth = 0;
  for (const char letter : text) {
    if (letter == '\n') ++origin.line;
    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') depth = std::max(depth - 1, 0);
    if (depth > kSurelyTooDeep) throw too_deep(origin);
  }
}

// Describes a typing mistake in the line, if it has one of those that yaml-cpp's own message would not explain.
std::optional<std::string> typo_in(std::string_view line) {
  const std::size_t start = line.find_first_not_of(" \t-");
  if (start == std::string_view::npos || line[start] == '#') return std::nullopt;
  if (line.find('\t') < start) return "this line is indented with a tab; YAML takes only spaces";
  if (line.substr(start).starts_with("\u00A0")) return "this line is indented with no-break spaces; type plain ones";
  const std::size_t end =
      line.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", start);
  if (end != std::string_view::npos && end > start && line[end] == ':' && !trim(line.substr(end + 1, 1)).empty()) {
    return fmt::format("{} needs a plain space after its colon", in_quotes(line.substr(start, end + 1 - start)));
  }
  for (std::size_t at = line.find('['); at != std::string_view::npos; at = line.find('[', at + 1)) {
    const std::size_t sign = line.substr(0, at).find_last_of("=:\"'");
    const bool is_in_brackets = line.find_first_of("[{") < sign;
    if (sign != std::string_view::npos && line[sign] == '=' && is_in_brackets &&
        !trim(line.substr(0, at)).ends_with(',')) {
      return "inside [ ] or { }, put an expression that has square brackets in quotes, as in \"= widths[i]\"";
    }
  }
  if (line.find(":[") != std::string_view::npos || line.find(":{") != std::string_view::npos) {
    return "a colon needs a space after it, also before a bracket";
  }
  return std::nullopt;
}

SyntaxError explain(const YAML::Exception& error, std::string_view text, const TreeBuilder& builder) {
  const Origin origin = builder.origin_of(error.mark);
  const std::vector<std::string_view> lines = split(text, '\n');
  for (const int line : {origin.line - 1, origin.line}) {
    if (line < 1 || std::cmp_greater(line, lines.size())) continue;
    if (const auto typo = typo_in(lines[line - 1])) return {{line, 1, origin.setting}, *typo};
  }
  if (error.msg == YAML::ErrorMsg::END_OF_MAP_FLOW || error.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW) {
    return {builder.open_origin(),
            fmt::format("this bracket is not closed, or a comma is missing inside it, by line {}, column {}",
                        origin.line, origin.column)};
  }
  return {origin,
          fmt::format("this is not valid YAML ({}); check the indentation, colons and brackets here and just above",
                      error.msg)};
}

}  // namespace

Node parse_yaml(std::string text, int setting) {
  refuse_deep_brackets(text, setting);
  // yaml-cpp takes no lone carriage return as the end of a line.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::istringstream stream(text);
  TreeBuilder builder(text, setting);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw explain(error, text, builder);
  }
  return builder.take_root();
}

}  // namespace wavetile::cfg
