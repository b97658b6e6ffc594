// Whether a suite's `probe` confirms what the cell names.

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "verdict/checks.hpp"

namespace gauntlet::verdict {
namespace {

// 3.12.4 is what `python: 3.12` asks for. PyTorch says only 12.8 for what a cell may call 12.8.1.
bool agrees(std::string_view axis, std::string_view named, std::string_view found) {
  if (equal_ignoring_case(named, found)) return true;
  if (axis == "arch") return Target::parse(named) && Target::parse(named) == Target::parse(found);
  if (axis == "gpu") return has_words(found, named);
  if (named.ends_with(".x") || named.ends_with(".*")) named.remove_suffix(2);
  const auto wanted = Version::parse_cuda(named);
  // 2.9.0+cu128, 3.14.0rc1 and 2.10.0.dev1 end where their numbers do.
  found = found.substr(0, found.find_first_not_of("0123456789.", found.starts_with("cu") ? 2 : 0));
  const auto real = Version::parse_cuda(found.substr(0, found.find_last_not_of('.') + 1));
  if (!wanted || !real) return false;
  return real->starts_with(*wanted) || (axis == "cuda" && real->size() == 2 && wanted->starts_with(*real));
}

// `python`, `python_version` and `python-version` are one thing.
const Value* value_named_like(const Job& job, const std::string& name) {
  const Axes& axes = job.cell.axes;
  if (const Value* meant = value_with_meaning(axes, job.suite->axis_meanings, name)) return meant;
  if (const Value* exact = find_value(axes, name)) return exact;
  const auto stem = [](std::string_view word) {
    const std::string letters = folded(word);
    constexpr std::string_view ending = "version";
    return letters.substr(0, letters.size() - (letters.ends_with(ending) ? ending.size() : 0));
  };
  const auto found = std::ranges::find(axes, stem(name), [&](const auto& axis) { return stem(axis->axis); });
  return found == axes.end() ? nullptr : &(*found)->value;
}

}  // namespace

void check_probe(const PartView& part, Problems& problems) {
  const Job& job = part.job;
  const std::optional<ProbeEvidence>& probe = part.evidence().probe;
  const auto add = [&](std::string text) {
    problems.push_back({ProblemKind::other_software, std::move(text)});
  };
  if (!probe) {
    if (job.suite->probe && ran_to_its_end(part.evidence())) add("the probe did not run");
    return;
  }
  if (!probe->failure.empty()) return add("the probe " + probe->failure);

  bool confirms_an_axis = false;
  for (const auto& [name, found] : probe->facts) {
    const Value* value = value_named_like(job, name);
    if (value == nullptr) continue;
    confirms_an_axis = true;
    const std::string named = display_text(*value);  // masked, like what the probe printed
    const bool leaves_it_open = equal_ignoring_case(named, "all") || equal_ignoring_case(named, "auto");
    if (!leaves_it_open && !agrees(name, named, found))
      add(fmt::format("the probe found {}={} where the cell names {}", name, found, named));
  }
  if (!job.needs->cuda.empty() && !probe->facts.contains("cuda") &&
      (job.suite->bundled_toolkit || !confirms_an_axis)) {
    add(fmt::format("the probe printed no cuda=VERSION, so CUDA {} is not confirmed",
                    job.needs->cuda.text()));
  } else if (probe->facts.empty()) {
    add("the probe printed no NAME=VALUE line");
  }
}

}  // namespace gauntlet::verdict
