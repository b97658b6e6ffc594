#include "results/merge.hpp"

#include <algorithm>
#include <set>

#include "model/ordered_groups.hpp"
#include "model/text.hpp"
#include "results/hardware.hpp"

namespace gauntlet {
namespace {

// How much an entry says about its cell. Only one that says more can take another's place.
enum class Weight { other_shard, cancelled, unavailable, real };

struct Entry {
  CellResult* result;
  const RunInfo* run;
  const Hardware* hardware;
  Weight weight;
  bool any_hardware_will_do;  // for a cell that was left to another shard

  const Outcome& outcome() const { return result->outcome; }
};

Weight weight_of(Status status) {
  if (status == Status::cancelled) return Weight::cancelled;
  return status == Status::unavailable ? Weight::unavailable : Weight::real;
}

bool fills(const Entry& filler, const Entry& gap) {
  if (filler.weight <= gap.weight || filler.run->labels != gap.run->labels) return false;
  if (filler.run->inventory.declared && !gap.run->inventory.declared) return false;
  const bool has_the_gpu = gap.hardware->has_gpus_of(*filler.hardware);
  if (gap.any_hardware_will_do || (has_the_gpu && gap.hardware->has_drivers_of(*filler.hardware)))
    return true;
  if (gap.weight != Weight::unavailable) return false;
  // The same GPU on another driver is no hardware that was lacking, unless the cell asks for that driver.
  return !needs_newer_driver(gap.outcome()) && (!has_the_gpu || find_axis(gap.result->cell.axes, "driver"));
}

bool speak_for_the_same(const Entry& one, const Entry& other) {
  const bool either_hardware = one.any_hardware_will_do && other.any_hardware_will_do;
  return (either_hardware || *one.hardware == *other.hardware) && one.run->labels == other.run->labels &&
         one.run->inventory.declared == other.run->inventory.declared;
}

bool repeats(const Entry& one, const Entry& other) {
  const auto gist = [](const Entry& entry) {
    const Outcome& outcome = entry.outcome();
    return std::tuple(entry.weight, outcome.status, outcome.cause, outcome.shared_gpu,
                      needs_newer_driver(outcome),
                      outcome.status == Status::unavailable && entry.result->may_be_unavailable);
  };
  return speak_for_the_same(one, other) && gist(one) == gist(other);
}

bool disagree(const Entry& one, const Entry& other) {
  return one.weight == Weight::real && other.weight == Weight::real && speak_for_the_same(one, other) &&
         one.outcome().status != other.outcome().status;
}

// Of entries that repeat each other, the latest stays.
std::vector<Entry> survivors(const std::vector<Entry>& entries) {
  std::vector<Entry> kept;
  for (const Entry& entry : entries) {
    if (std::ranges::any_of(entries, [&](const Entry& other) { return fills(other, entry); })) continue;
    std::erase_if(kept, [&](const Entry& earlier) { return repeats(earlier, entry); });
    kept.push_back(entry);
  }
  for (const Entry& entry : kept)
    entry.result->disputed =
        std::ranges::any_of(kept, [&](const Entry& other) { return disagree(entry, other); });
  return kept;
}

// Shards may land on unlike runners and still be one set. But where this shard's cells also ran on other
// hardware, each kind has a set of its own, and one kind's shard must not stand in for the other's.
bool has_twin_on_other_hardware(const RunInfo& run, const std::vector<RunInfo>& runs) {
  return std::ranges::any_of(runs, [&](const RunInfo& other) {
    return &other != &run && (other.shard == run.shard || other.shard.empty()) &&
           other.labels == run.labels && other.matrix_file == run.matrix_file &&
           hardware_of(other.inventory) != hardware_of(run.inventory);
  });
}

void add_other_shards(RunRecord& run) {
  for (CellResult& result : run.other_shards) {
    result.outcome = {.reason = "its shard is not among these results"};
    run.cells.push_back(std::move(result));
  }
  run.other_shards.clear();
}

void add_once(std::vector<std::string>& items, const std::string& item) {
  if (!item.empty() && std::ranges::count(items, item) == 0) items.push_back(item);
}

RunInfo common_info(const RunRecord& merged) {
  const RunInfo& first = merged.sources.front();
  RunInfo common{
      .version = first.version, .started = first.started, .commit = first.commit, .labels = first.labels};
  std::vector<std::string> files;
  std::set<std::string> regressions;
  for (const RunInfo& run : merged.sources) {
    add_once(files, run.matrix_file);
    common.seconds += run.seconds;
    if (run.commit != common.commit) common.commit.clear();
    std::erase_if(common.labels,
                  [&](const auto& label) { return std::ranges::count(run.labels, label) == 0; });
    for (const std::string& node : run.lost_nodes) add_once(common.lost_nodes, node);
    common.suspects.insert(common.suspects.end(), run.suspects.begin(), run.suspects.end());
    regressions.insert(run.regressions.begin(), run.regressions.end());
  }
  std::vector<std::string> stops;
  for (const CellResult& result : merged.cells) {
    const RunInfo& run = merged.info_of(result);
    common.inventory.declared = common.inventory.declared || run.inventory.declared;
    if (result.outcome.status == Status::cancelled) add_once(stops, run.stopped_by);
  }
  common.matrix_file = join(files);
  common.stopped_by = join(stops, " and ");
  common.regressions.assign(regressions.begin(), regressions.end());
  return common;
}

}  // namespace

RunRecord merge_runs(std::vector<RunRecord> runs) {
  if (runs.size() == 1) {
    add_other_shards(runs.front());
    runs.front().info.folder.clear();
    return std::move(runs.front());
  }
  std::ranges::stable_sort(runs, {},
                           [](const RunRecord& run) -> const std::string& { return run.info.started; });
  RunRecord merged;
  for (const RunRecord& run : runs) merged.sources.push_back(run.info);

  std::vector<std::vector<Hardware>> hardware(runs.size());
  OrderedGroups<std::vector<Entry>> entries;
  for (std::size_t source = 0; source < runs.size(); ++source) {
    RunRecord& run = runs[source];
    const RunInfo& info = merged.sources[source];
    const std::size_t own_cells = run.cells.size();
    const bool is_one_set = run.other_shards.empty() || !has_twin_on_other_hardware(info, merged.sources);
    add_other_shards(run);
    hardware[source] = hardware_of_cells(run);
    for (std::size_t index = 0; index < run.cells.size(); ++index) {
      CellResult& result = run.cells[index];
      const bool is_own = index < own_cells;
      result.source = static_cast<int>(source);
      entries[result.cell.id].push_back({&result, &info, &hardware[source][index],
                                         is_own ? weight_of(result.outcome.status) : Weight::other_shard,
                                         !is_own && is_one_set});
    }
  }
  merged.cells.reserve(entries.size());
  for (const auto& [id, of_cell] : entries) {
    for (const Entry& entry : survivors(of_cell)) merged.cells.push_back(std::move(*entry.result));
  }
  merged.info = common_info(merged);
  return merged;
}

std::vector<std::string> commits_of(const RunRecord& record) {
  std::vector<std::string> commits;
  add_once(commits, record.info.commit);
  for (const RunInfo& run : record.sources) add_once(commits, run.commit);
  return commits;
}

}  // namespace gauntlet
