// A recursive-descent parser. From the loosest to the tightest, the operators are: or; and; comparisons; + and -;
// * and /; a sign; ^; an index.
#include "io/expression/parser.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "io/text/text.h"
#include "solver/expression/functions.h"

namespace wavetile {
namespace {

const ExpressionFunction* function_named(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kSynonyms{
      {{"arcsin", "asin"}, {"arccos", "acos"}, {"arctan", "atan"}, {"arctan2", "atan2"}, {"ln", "log"}, {"pow", "^"}}};
  for (const auto& [synonym, own] : kSynonyms) {
    if (name == synonym) name = own;
  }
  for (const auto functions : {elementwise_functions(), array_functions()}) {
    const auto found = std::ranges::find(functions, name, &ExpressionFunction::name);
    if (found != functions.end()) return &*found;
  }
  return nullptr;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const auto functions : {elementwise_functions(), array_functions()}) {
    for (const ExpressionFunction& function : functions) {
      if (is_plain_name(function.name) && !is_reserved_name(function.name)) names.emplace_back(function.name);
    }
  }
  return names;
}

std::optional<Array> constant_named(std::string_view name) {
  if (name == "pi" || name == "\u03C0") return Array::scalar(kPi);
  if (name == "c0") return Array::scalar(kLightSpeed, Units::parse("m/s"));
  if (name == "eps0") return Array::scalar(kEps0, Units::parse("S s/m"));
  if (name == "mu0") return Array::scalar(kMu0, Units::parse("ohm s/m"));
  return std::nullopt;
}

class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, const Vocabulary& vocabulary)
      : tokens_(tokens_of(text, vocabulary)), vocabulary_(vocabulary) {}

  Expression whole() {
    accept("=");
    Expression expression = operation();
    if (token().kind != ExpressionToken::Kind::kEnd)
      fail(is_at(")") || is_at("]") ? "this bracket closes nothing" : "expected an operator here");
    return expression;
  }

 private:
  using Kind = Expression::Kind;

  [[nodiscard]] const ExpressionToken& token() const { return tokens_[next_]; }
  [[nodiscard]] bool is_at(std::string_view symbol) const {
    return token().kind == ExpressionToken::Kind::kSymbol && token().text == symbol;
  }
  [[nodiscard]] bool is_at_name(std::string_view name) const {
    return token().kind == ExpressionToken::Kind::kName && token().text == name;
  }
  bool accept(std::string_view symbol) {
    if (!is_at(symbol)) return false;
    ++next_;
    return true;
  }
  [[noreturn]] void fail(const std::string& message) const { throw ExpressionError{token().position, message}; }

  void close(std::string_view bracket, int opened_at) {
    if (accept(bracket)) return;
    if (token().kind == ExpressionToken::Kind::kEnd) throw ExpressionError{opened_at, "this bracket is never closed"};
    fail(fmt::format("expected an operator or {} here", bracket));
  }

  // Begins the node of the operator or function that is the next token.
  Expression begin_call() {
    const ExpressionToken& own = tokens_[next_++];
    return {.kind = Kind::kCall, .position = own.position, .function = function_named(own.text)};
  }

  // Binary operators from that level of precedence on.
  Expression operation(std::size_t level = 0) {
    static const std::vector<std::vector<std::string_view>> kLevels{
        {"or"}, {"and"}, {"<", ">", "<=", ">=", "==", "!="}, {"+", "-"}, {"*", "/"}};
    constexpr std::size_t kComparisons = 2;
    if (level == kLevels.size()) return signed_value();
    Expression left = operation(level + 1);
    for (int count = 0; std::ranges::any_of(kLevels[level], [&](auto symbol) { return is_at(symbol); }); ++count) {
      if (level == kComparisons && count > 0) fail("comparisons do not chain; join two with `and`");
      Expression call = begin_call();
      call.operands.push_back(std::move(left));
      call.operands.push_back(operation(level + 1));
      left = std::move(call);
    }
    return left;
  }

  // Every recursion of the parser passes through here.
  Expression signed_value() {
    if (++depth_ > kMostExpressionDepth)
      fail(fmt::format("this nests deeper than the limit of {}", kMostExpressionDepth));
    Expression value;
    if (is_at("-")) {
      value = begin_call();
      value.operands.push_back(signed_value());
    } else {
      value = accept("+") ? signed_value() : power();
    }
    --depth_;
    return value;
  }

  Expression power() {
    Expression base = primary();
    while (is_at("[")) base = indexing(std::move(base));
    if (!is_at("^")) return base;
    Expression call = begin_call();
    call.operands.push_back(std::move(base));
    call.operands.push_back(signed_value());
    return call;
  }

  Expression primary() {
    const ExpressionToken& first = token();
    if (first.kind == ExpressionToken::Kind::kName) return tokens_[next_ + 1].text == "(" ? function_call() : name();
    if (first.kind == ExpressionToken::Kind::kNumber) {
      ++next_;
      return {.kind = Kind::kConstant, .position = first.position, .constant = first.number};
    }
    if (accept("(")) {
      Expression inner = operation();
      close(")", first.position);
      return inner;
    }
    if (!accept("[")) fail("expected a number, a name or a bracket");
    Expression list{.kind = Kind::kCall, .position = first.position, .function = function_named("[]")};
    do {
      list.operands.push_back(operation());
    } while (accept(","));
    close("]", first.position);
    return list;
  }

  Expression name() {
    const ExpressionToken& own = tokens_[next_++];
    const std::optional<Array> constant = vocabulary_.defines(own.text) ? std::nullopt : constant_named(own.text);
    if (constant) return {.kind = Kind::kConstant, .position = own.position, .constant = *constant};
    return {.kind = Kind::kName, .position = own.position, .name = own.text};
  }

  Expression function_call() {
    const std::string name = token().text;
    if (function_named(name) == nullptr) {
      fail(vocabulary_.defines(name)
               ? name + " is no function; to multiply, write *"
               : fmt::format("no function {}; {}", in_quotes(name), suggestion(name, function_names())));
    }
    Expression call = begin_call();
    const int opened_at = tokens_[next_++].position;
    const ExpressionFunction& function = *call.function;
    for (bool has_more = !is_at(")"); has_more; has_more = !call.axis && accept(",")) {
      if (function.takes_axis && is_at_name("axis") && tokens_[next_ + 1].text == "=") {
        call.axis = axis_argument();
      } else {
        call.operands.push_back(operation());
      }
    }
    close(")", opened_at);
    const Index given = std::ssize(call.operands);
    if (given >= function.fewest_operands && given <= function.most_operands) return call;
    throw ExpressionError{call.position,
                          fmt::format("{} takes {}{} value{}, and is given {}", name,
                                      function.most_operands > function.fewest_operands ? "at least " : "",
                                      function.fewest_operands, function.fewest_operands == 1 ? "" : "s", given)};
  }

  int axis_argument() {
    next_ += 2;
    const int sign = accept("-") ? -1 : 1;
    for (int axis = 0; token().number.is_known() && std::cmp_less_equal(axis, kMostArrayAxes); ++axis) {
      if (token().number[0] != static_cast<double>(axis)) continue;
      ++next_;
      return sign * axis;
    }
    fail("expected the number of an axis, such as 0 or -1");
  }

  Expression indexing(Expression whole) {
    Expression index{.kind = Kind::kIndex, .position = tokens_[next_++].position};
    index.operands.push_back(std::move(whole));
    do {
      index.operands.push_back(subscript());
    } while (accept(","));
    close("]", index.position);
    return index;
  }

  Expression subscript() {
    if (accept("...")) return {.kind = Kind::kEllipsis};
    if (is_at_name("None")) return {.kind = Kind::kNewAxis, .position = tokens_[next_++].position};
    Expression slice{.kind = Kind::kSlice, .position = token().position, .operands = std::vector<Expression>(3)};
    if (!is_at(":")) slice.operands[0] = operation();
    if (!is_at(":")) return std::move(slice.operands[0]);
    for (std::size_t bound = 1; bound < slice.operands.size() && accept(":"); ++bound) {
      if (!is_at(":") && !is_at(",") && !is_at("]")) slice.operands[bound] = operation();
    }
    return slice;
  }

  std::vector<ExpressionToken> tokens_;
  const Vocabulary& vocabulary_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

bool is_reserved_name(std::string_view name) {
  constexpr std::array<std::string_view, 6> kReserved{"i", "j", "pi", "and", "or", "None"};
  return std::ranges::count(kReserved, name) > 0;
}

Expression parse_expression(std::string_view text, const Vocabulary& vocabulary) {
  if (text.size() > kMostExpressionBytes) {
    throw ExpressionError{
        0, fmt::format("this is longer than the limit of {} characters; give parts of it names under `parameters`",
                       kMostExpressionBytes)};
  }
  return ExpressionParser(text, vocabulary).whole();
}

}  // namespace wavetile
