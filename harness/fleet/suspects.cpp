#include "fleet/suspects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "fleet/outliers.hpp"
#include "model/ordered_groups.hpp"
#include "model/text.hpp"
#include "results/wording.hpp"
#include "schedule/planning/units.hpp"

namespace gauntlet::fleet {
namespace {

// One cell on all of its units.
using Kind = std::vector<std::size_t>;

// The single GPUs or whole nodes that a unit is made of.
std::vector<Pin> members_of(const Job& job) {
  if (job.suite->each != Each::pair) return job.pins;
  const Pin& pin = job.pins.front();
  return {{pin.node, {pin.gpus[0]}}, {pin.node, {pin.gpus[1]}}};
}

class FleetJudge {
 public:
  FleetJudge(const std::vector<schedule::PlannedJob>& jobs, std::span<results::CellResult> results,
             const Inventory& inventory)
      : jobs_(jobs), results_(results), inventory_(inventory), peers_(find_peers(results, inventory)) {
    for (std::size_t at = 0; at < jobs.size(); ++at) {
      if (!jobs[at].demand || jobs[at].job->pins.empty()) continue;
      kinds_[results::on_any_unit(results[at].cell).id].push_back(at);
    }
  }

  FleetVerdict judge(const SecondPass& run_again) {
    name_quarantined();
    find_outliers();
    // From the smallest units up, so that a node is not blamed for what one of its GPUs does.
    for (const Each each : {Each::gpu, Each::pair, Each::node, Each::node_pair}) {
      for (const auto& [id, kind] : kinds_) {
        if (jobs_[kind.front()].job->suite->each != each) continue;
        if (each == Each::pair) name_nodes_without_a_good_pair(kind);
        (each == Each::gpu || each == Each::node) ? name_failed_units(kind) : name_culprits(kind, run_again);
      }
    }
    return {{changed_.begin(), changed_.end()}, std::move(suspects_)};
  }

 private:
  const Outcome& outcome(std::size_t job) const { return results_[job].outcome; }
  bool has_failed(std::size_t job) const { return outcome(job).status == Status::failed; }

  std::string sentence(std::size_t job) const {
    const Job& of = *jobs_[job].job;
    return fmt::format("{}: {}", of.needs->kernel ? of.needs->kernel->name : of.cell.suite,
                       outcome(job).reason);
  }

  // The suspects that are this GPU or node, are inside it, or have it inside them.
  std::vector<std::string> suspects_at(const Pin& member) const {
    std::vector<std::string> units;
    for (auto next = named_.lower_bound({member.node});
         next != named_.end() && next->first.node == member.node; ++next) {
      if (member.gpus.empty() || next->first.gpus.empty() || next->first == member)
        units.push_back(next->second);
    }
    return units;
  }

  void name(const std::vector<Pin>& pins, std::string why) {
    const std::string unit = schedule::unit_name(pins, inventory_);
    if (named_units_.insert(unit).second) suspects_.push_back({unit, std::move(why)});
    if (pins.size() == 1) named_.emplace(pins.front(), unit);
  }

  void name_quarantined() {
    for (int node = 0; node < std::ssize(inventory_.nodes); ++node) {
      for (const Gpu& gpu : inventory_.nodes[node].gpus) {
        if (!gpu.faults.empty()) name({{node, {gpu.index}}}, join(gpu.faults, "; "));
      }
    }
    for (const results::CellResult& result : results_) {
      for (const Place& place : result.outcome.places) {
        if (place.quarantined.empty()) continue;
        const auto node = std::ranges::find(inventory_.nodes, place.node, &NodeInventory::name);
        if (node == inventory_.nodes.end()) continue;
        for (const int gpu : place.quarantined) {
          name({{static_cast<int>(node - inventory_.nodes.begin()), {gpu}}}, result.outcome.reason);
        }
      }
    }
  }

  void find_outliers() {
    for (const auto& [members, norms] : peers_) {
      for (const std::size_t job : members) norms_[job] = &norms;
    }
    for (const std::size_t job : judge_outliers(results_, peers_)) changed_.insert(job);
  }

  // What fails on most units is the cell's own fault.
  void name_failed_units(const Kind& kind) {
    const auto count = [&](Status status) {
      return std::ranges::count(kind, status, [&](std::size_t job) { return outcome(job).status; });
    };
    if (count(Status::failed) > count(Status::passed)) return;
    for (const std::size_t job : kind) {
      const std::vector<Pin>& pins = jobs_[job].job->pins;
      if (has_failed(job) && suspects_at(pins.front()).empty()) name(pins, sentence(job));
    }
  }

  // Where no pair of a node passes, none of its GPUs has a good partner to be tried with.
  void name_nodes_without_a_good_pair(const Kind& kind) {
    std::set<int> with_a_pass;
    std::map<int, Kind> failures;
    for (const std::size_t job : kind) {
      const int node = jobs_[job].job->pins.front().node;
      if (outcome(job).status == Status::passed) with_a_pass.insert(node);
      if (has_failed(job)) failures[node].push_back(job);
    }
    for (const auto& [node, failed] : failures) {
      if (with_a_pass.empty() || with_a_pass.contains(node) || !suspects_at({node}).empty()) continue;
      name({{node}}, "no pair of its GPUs passes: " + sentence(failed.front()));
    }
  }

  // For each member of a failed pair that is not yet a suspect, its pair with a partner known to be good.
  std::map<Pin, std::size_t> pairs_with_good_partners(const Kind& kind) const {
    std::map<Pin, int> failures;
    std::set<Pin> has_passed;
    for (const std::size_t job : kind) {
      for (const Pin& member : members_of(*jobs_[job].job)) {
        failures[member] += has_failed(job) ? 1 : 0;
        if (outcome(job).status == Status::passed) has_passed.insert(member);
      }
    }
    std::map<Pin, std::size_t> chosen;
    std::map<Pin, std::pair<bool, int>> doubt;
    for (const std::size_t job : kind) {
      const std::vector<Pin> members = members_of(*jobs_[job].job);
      for (const int side : {0, 1}) {
        const Pin& member = members[side];
        const Pin& partner = members[1 - side];
        if (failures[member] == 0 || !suspects_at(member).empty()) continue;
        if (!has_passed.contains(partner) || !suspects_at(partner).empty()) continue;
        const std::pair own_doubt{outcome(job).status != Status::passed, failures[partner]};
        if (chosen.contains(member) && doubt[member] <= own_doubt) continue;
        chosen[member] = job;
        doubt[member] = own_doubt;
      }
    }
    return chosen;
  }

  void name_culprits(const Kind& kind, const SecondPass& run_again) {
    const std::map<Pin, std::size_t> trials = pairs_with_good_partners(kind);
    std::vector<schedule::PlannedJob> again;
    again.reserve(trials.size());
    for (const auto& [member, job] : trials) again.push_back(jobs_[job]);
    std::vector<Outcome> outcomes = again.empty() ? std::vector<Outcome>{} : run_again(again);
    std::set<Pin> cleared;
    for (std::size_t at = 0; const auto& [member, job] : trials) {
      Outcome& second = outcomes[at++];
      if (norms_.contains(job)) norms_.at(job)->judge(second, results_[job].expectations);
      if (second.status == Status::passed) cleared.insert(member);
      if (second.status == Status::failed)
        name({member}, "it fails with a partner that is known to be good too: " + second.reason);
    }

    for (const std::size_t job : kind) {
      if (!has_failed(job) || !outcome(job).culprit.empty()) continue;
      const std::vector<Pin> members = members_of(*jobs_[job].job);
      std::vector<std::string> units = suspects_at(members[0]);
      for (std::string& unit : suspects_at(members[1])) {
        if (std::ranges::count(units, unit) == 0) units.push_back(std::move(unit));
      }
      std::string culprit = results::first_few(units, " and ");
      if (cleared.contains(members[0]) && cleared.contains(members[1])) {
        culprit = "the link, since each end passes with another partner";
        name(jobs_[job].job->pins,
             "each end passes with another partner, but not this link: " + sentence(job));
      }
      if (culprit.empty()) continue;
      results_[job].outcome.reason += "; the culprit is " + culprit;
      results_[job].outcome.culprit = std::move(culprit);
      changed_.insert(job);
    }
  }

  const std::vector<schedule::PlannedJob>& jobs_;
  std::span<results::CellResult> results_;
  const Inventory& inventory_;
  std::vector<Peers> peers_;
  OrderedGroups<Kind> kinds_;
  std::map<std::size_t, const Norms*> norms_;  // by job
  std::map<Pin, std::string> named_;
  std::set<std::string> named_units_;
  std::set<std::size_t> changed_;
  std::vector<Suspect> suspects_;
};

}  // namespace

FleetVerdict judge_fleet(const std::vector<schedule::PlannedJob>& jobs,
                         std::span<results::CellResult> results, const Inventory& inventory,
                         const SecondPass& run_again) {
  return FleetJudge(jobs, results, inventory).judge(run_again);
}

}  // namespace gauntlet::fleet
