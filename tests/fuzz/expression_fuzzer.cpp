// Fuzzes the parser and the evaluator of expressions.
#include <algorithm>

#include "io/expression/parser.h"
#include "tests/fuzz/fuzz.h"

namespace wavetile {
namespace {

// A name's first letter sets its rank and its unit, and its length whether it is complex.
Array made_up_value(const std::string& name, bool is_known) {
  Array array{std::vector<ArrayAxis>((name[0] & 15) % 3, {3}), (name[0] & 1) != 0 ? kMetre : kNoUnit, name.size() == 2};
  if (!is_known) return array;
  std::vector<Complex>& values = array.allocate();
  double next = 0;
  std::ranges::generate(values, [&] { return ++next; });
  return array;
}

}  // namespace

// What is evaluated has as many values as its shape says. What passes the check before a run has, after it, the rank
// that the check found.
void fuzz(std::string_view input) {
  try {
    const Expression expression = parse_expression(input, {.monitors = {"out-1"}});
    const auto value_at = [&](Stage stage) {
      return evaluate(
          expression, [&](const std::string& name) { return made_up_value(name, stage != Stage::kBeforeRun); }, stage);
    };
    const Array after = value_at(Stage::kAfterRun);
    assert(std::ssize(*after.values) == count_of(after.extents()));
    const Array before = value_at(Stage::kBeforeRun);
    assert(before.axes.size() == after.axes.size() && before.is_complex == after.is_complex);
    assert(!value_at(Stage::kSettings).units.text().empty());
  } catch (const ExpressionError& error) {
    assert(static_cast<std::size_t>(error.position) <= input.size() && !error.describe(input).empty());
  }
}

}  // namespace wavetile
