#include "run/comparing.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/text.hpp"
#include "report/summary.hpp"
#include "results/compare.hpp"
#include "run/reading.hpp"

namespace gauntlet {

double parse_tolerance(std::string_view percent) {
  if (percent.empty()) return default_tolerance_percent;
  const auto number =
      parse_number<double>(percent.substr(0, percent.size() - (percent.ends_with('%') ? 1 : 0)));
  if (!number || !std::isfinite(*number) || *number < 0)
    throw InputError(fmt::format("--tolerance takes a percentage such as 10, not '{}'", percent));
  return *number;
}

int print_comparison(const std::string& old_path, const std::string& new_path, double tolerance_percent) {
  const RunRecord old_run = read_reference_results(old_path);
  const RunRecord new_run = read_judged_results(new_path);
  const Comparison comparison = compare(old_run, new_run, tolerance_percent);
  if (verdict_of(new_run).tested == 0 && !comparison.has_regressions())
    throw InputError(fmt::format("no cell ran in {}, so there is nothing to compare", new_path));
  std::fputs(comparison_text(comparison).c_str(), stdout);
  return comparison.has_regressions() ? 1 : 0;
}

}  // namespace gauntlet
