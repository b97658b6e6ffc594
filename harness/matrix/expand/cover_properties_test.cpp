// Covers of small random matrices, against what the full expansion and the rules say of each cell.

#include <fmt/format.h>
#include <rapidcheck.h>

#include <map>
#include <set>
#include <span>

#include "compat/impossibility.hpp"
#include "matrix/expand/axis_meanings.hpp"
#include "matrix/test_helpers.hpp"
#include "model/text.hpp"

namespace gauntlet::test {
namespace {

using Texts = std::vector<std::string>;
using AxisTable = std::map<std::string, Texts>;

int draw(std::size_t limit) {
  return *rc::gen::resize(100, rc::gen::inRange(0, static_cast<int>(limit)));
}

auto draw_from(const auto& choices) {
  return *std::next(choices.begin(), draw(choices.size()));
}

std::string draw_entries(const AxisTable& axes, int most) {
  Texts entries(draw(most + 1));
  for (std::string& entry : entries) {
    std::map<std::string, std::string> members;
    for (int terms = 2 + draw(2); terms > 0; --terms) {
      const auto [axis, values] = draw_from(axes);
      members[axis] = draw_from(values);
    }
    for (const auto& [axis, value] : members) entry += fmt::format("{}: {}, ", axis, value);
    entry = "{" + entry + "}";
  }
  return "[" + join(entries) + "]";
}

matrix::Coverage draw_coverage(const AxisTable& axes) {
  matrix::Coverage coverage{1 + draw(3), {}, draw(2) == 1};
  for (int left = draw(3); left > 0; --left) {
    Texts terms(1 + draw(2));
    for (std::string& term : terms) {
      const auto [axis, values] = draw_from(axes);
      term = axis + (draw(2) == 0 ? "=" : "!=") + draw_from(values);
    }
    coverage.only.push_back(Condition::parse(join(terms, ",")));
  }
  return coverage;
}

bool is_supported(const Cell& cell, const Suite& suite, bool share_gpus) {
  matrix::Request request;
  for (const auto& value : cell.axes) {
    for (const auto& part : matrix::meaningful_values(value, suite)) matrix::effect_of(part)(request);
  }
  const auto found = compat::find_impossibility(matrix::settle(request), share_gpus);
  return !found || found->is_discovered;
}

void add_tuples(std::span<const std::shared_ptr<const AxisValue>> values, std::size_t strength,
                const std::string& start, std::set<std::string>& tuples) {
  if (strength == 0) tuples.insert(start);
  for (std::size_t at = 0; strength > 0 && at < values.size(); ++at)
    add_tuples(values.subspan(at + 1), strength - 1, start + values[at]->id_term + ",", tuples);
}

struct Census {
  std::set<std::string> ids{};
  std::set<std::string> included_ids{};
  std::set<std::string> feasible_tuples{};
  std::set<std::string> values{};
  std::set<std::string> feasible_values{};
  std::size_t infeasible_cells = 0;
};

Census take_census(const std::vector<Cell>& cells, const matrix::SuiteDefinition& definition,
                   const matrix::Coverage& coverage) {
  const matrix::MatrixBlock& block = definition.matrix.blocks.at(0);
  Census census;
  for (const Cell& cell : cells) {
    census.ids.insert(cell.id);
    if (std::ranges::count(block.axes.at(0).values, cell.axes.at(0)) == 0) {
      census.included_ids.insert(cell.id);
      continue;
    }
    const auto own = std::span(cell.axes).first(block.axes.size());
    add_tuples(own, 1, "", census.values);
    if (is_supported(cell, *definition.suite, coverage.share_gpus)) {
      add_tuples(own, 1, "", census.feasible_values);
      add_tuples(own, std::min<std::size_t>(coverage.strength, own.size()), "", census.feasible_tuples);
    } else {
      ++census.infeasible_cells;
    }
  }
  return census;
}

void check_cover(const std::string& start, const AxisTable& axes, AxisTable added) {
  added.insert(axes.begin(), axes.end());
  std::string yaml = start + "matrix:\n";
  for (const auto& [axis, values] : axes) yaml += fmt::format("  {}: [{}]\n", axis, join(values));
  yaml += fmt::format("  exclude: {}\n  include: {}\n", draw_entries(axes, 6), draw_entries(added, 3));
  RC_LOG() << yaml;
  const matrix::MatrixFile file = parse(yaml);
  RC_PRE(error_of([&] { matrix::expand(file); }) == "no error");

  // A term holds for a value that is still to be discovered, which the full expansion can't tell.
  std::erase_if(added, [](const auto& axis) { return std::ranges::count(axis.second, "installed") > 0; });
  const matrix::Coverage coverage = draw_coverage(added);
  std::vector<Cell> selected = matrix::expand(file);
  std::erase_if(selected, [&](const Cell& cell) {
    return !coverage.only.empty() &&
           std::ranges::none_of(coverage.only, [&](const Condition& one) { return one.holds(cell); });
  });
  const std::vector<Cell> cells = matrix::expand(file, coverage);
  const Census whole = take_census(selected, file.suites.at(0), coverage);
  const Census cover = take_census(cells, file.suites.at(0), coverage);
  RC_ASSERT(cover.ids.size() == cells.size());
  RC_ASSERT(std::ranges::includes(whole.ids, cover.ids));
  RC_ASSERT(cover.feasible_tuples == whole.feasible_tuples);
  RC_ASSERT(cover.included_ids == whole.included_ids);
  RC_ASSERT(cover.values == whole.values);
  RC_ASSERT(cover.infeasible_cells <=
            whole.values.size() - whole.feasible_values.size() + coverage.only.size());
  for (const Condition& condition : coverage.only) {
    const auto holds = [&](const Cell& cell) { return condition.holds(cell); };
    RC_ASSERT(std::ranges::any_of(cells, holds) == std::ranges::any_of(selected, holds));
  }

  if (selected.empty()) return;
  const std::string id = draw_from(selected).id;
  RC_ASSERT(std::ranges::count(matrix::expand(file, {coverage.strength, {Condition::parse(id)}}), id,
                               &Cell::id) == 1);
}

TEST(CoverProperty, HoldsWithExcludesIncludesAndConditions) {
  EXPECT_TRUE(rc::check([] {
    AxisTable axes;
    for (int axis = draw(6); axis >= 0; --axis) {
      for (int value = draw(4); value >= 0; --value)
        axes[fmt::format("a{}", axis)].push_back(std::to_string(value));
    }
    check_cover("run: x\n", axes, {{"x", {"0", "1"}}, {"y", {"0", "1"}}});
  }));
}

TEST(CoverProperty, HoldsUnderTheCompatibilityRules) {
  const AxisTable meaningful{
      {"kernel", {"all_reduce", "all_gather", "send_recv", "compile"}},
      {"devices", {"0", "1", "2", "4", "all"}},
      {"nodes", {"1", "2", "all"}},
      {"cuda", {"11.8", "12.6", "13.0", "installed"}},
      {"arch", {"sm_70", "sm_80", "sm_90", "sm_120", "compute_80"}},
      {"gpu", {"h100", "sm_80", "sm_90"}},
      {"nccl", {"2.18", "2.28"}},
      {"transport", {"auto", "p2p", "socket", "ib"}},
      {"network", {"auto", "ib", "socket"}},
      {"algorithm", {"auto", "ring", "tree", "pat", "nvls", "nvls_tree"}},
      {"protocol", {"auto", "ll", "simple"}},
      {"dtype", {"float32", "float8_e4m3"}},
      {"op", {"sum", "avg"}},
      {"layout", {"process", "thread"}},
  };
  EXPECT_TRUE(rc::check([&] {
    const bool has_command = draw(3) == 0;
    std::set<std::string> names{"devices", "kernel"};
    for (int left = 2 + draw(4); left > 0; --left) names.insert(draw_from(meaningful).first);
    AxisTable axes;
    for (const std::string& name : names) {
      std::set<std::string> values;
      for (int left = 3; left > 0; --left) values.insert(draw_from(meaningful.at(name)));
      axes[name].assign(values.begin(), values.end());
    }
    check_cover(has_command ? "run: x\n" : "", axes, {draw_from(meaningful), draw_from(meaningful)});
  }));
}

}  // namespace
}  // namespace gauntlet::test
