#include "run/selecting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "matrix/expand.hpp"
#include "matrix/jobs.hpp"
#include "matrix/selection.hpp"
#include "schedule/discovered.hpp"

namespace gauntlet {

std::vector<Condition> parse_conditions(const std::vector<std::string>& texts) {
  std::vector<Condition> conditions;
  for (const std::string& text : texts) conditions.push_back(Condition::parse(text));
  return conditions;
}

Selector::Selector(const Selection& selection)
    : file_(load_matrix_file(selection.file)),
      only_(parse_conditions(selection.only)),
      has_matched_(only_.size()) {}

std::vector<Cell> Selector::all_cells() const {
  std::vector<Cell> cells = expand(file_);
  check_axes_exist(only_, cells);
  return cells;
}

bool Selector::is_selected(const Cell& cell) {
  bool selected = only_.empty();
  for (std::size_t at = 0; at < only_.size(); ++at) {
    if ((!selected || !has_matched_[at]) && only_[at].holds(cell)) has_matched_[at] = selected = true;
  }
  return selected;
}

void Selector::check_all_matched() const {
  for (std::size_t at = 0; at < only_.size(); ++at) {
    if (!has_matched_[at]) {
      throw InputError(fmt::format("--only '{}' matches no cell of {}; gauntlet plan lists them",
                                   only_[at].text(), file_.path));
    }
  }
}

std::vector<Cell> Selector::cells() {
  std::vector<Cell> cells = all_cells();
  std::erase_if(cells, [&](const Cell& cell) { return !is_selected(cell); });
  check_all_matched();
  return cells;
}

std::vector<Job> Selector::candidates() {
  std::vector<Job> jobs = make_jobs(file_, all_cells());
  std::erase_if(jobs, [&](const Job& job) { return !depends_on_discovery(job) && !is_selected(job.cell); });
  if (std::ranges::none_of(jobs, depends_on_discovery)) check_all_matched();
  return jobs;
}

std::vector<Job> Selector::resolve(std::vector<Job> candidates, const Inventory& inventory) {
  if (std::ranges::none_of(candidates, depends_on_discovery)) return candidates;
  std::vector<Job> jobs;
  std::unordered_set<std::string> ids;
  for (const Job& candidate : candidates) {
    for (Job& job : resolve_discovered(candidate, inventory)) {
      if (is_selected(job.cell) && ids.insert(job.cell.id).second) jobs.push_back(std::move(job));
    }
  }
  check_all_matched();
  return jobs;
}

}  // namespace gauntlet
