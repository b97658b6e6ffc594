#include "run/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/ordered_groups.hpp"
#include "model/text.hpp"
#include "run/outliers.hpp"
#include "schedule/units.hpp"

namespace gauntlet {
namespace {

// One cell on all of its units.
using Kind = std::vector<std::size_t>;

// The single GPUs or whole nodes that a unit is made of.
std::vector<Pin> members_of(const Job& job) {
  if (job.suite->each != Each::pair) return job.pins;
  const Pin& pin = job.pins.front();
  return {{pin.node, {pin.gpus[0]}}, {pin.node, {pin.gpus[1]}}};
}

// Units are alike if they have the same models, as many of them, and the same kind of path between them.
std::string likeness(const PlannedJob& planned, const Inventory& inventory) {
  std::multiset<std::string> traits;
  for (const Fit& fit : planned.demand->fits) {
    const std::vector<Gpu>& gpus = inventory.nodes[fit.node].gpus;
    if (fit.pool.empty()) continue;
    const auto first = std::ranges::find(gpus, fit.pool.front(), &Gpu::index);
    const auto last = std::ranges::find(gpus, fit.pool.back(), &Gpu::index);
    traits.insert(fmt::format("{} {} {}", first->name, fit.ranks,
                              first->distances.empty() ? 0 : first->distances[last - gpus.begin()]));
  }
  return join(traits);
}

class FleetJudge {
 public:
  FleetJudge(const std::vector<PlannedJob>& jobs, std::span<CellResult> results, const Inventory& inventory)
      : jobs_(jobs), results_(results), inventory_(inventory) {
    for (std::size_t at = 0; at < jobs.size(); ++at) {
      if (!jobs[at].demand || jobs[at].job->pins.empty()) continue;
      const std::string id = on_any_unit(results[at].cell).id;
      kinds_[id].push_back(at);
      alike_[id + likeness(jobs[at], inventory)].push_back(at);
    }
  }

  FleetVerdict judge(const SecondPass& run_again) {
    name_quarantined();
    find_outliers();
    // From the smallest units up, so that a node is not blamed for what one of its GPUs does.
    for (const Each each : {Each::gpu, Each::pair, Each::node, Each::node_pair}) {
      for (const auto& [id, kind] : kinds_) {
        if (jobs_[kind.front()].job->suite->each != each) continue;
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

  // The suspect that is this GPU or node, or is inside it; "" for none.
  std::string suspect_within(const Pin& member) const {
    const auto found = named_.lower_bound(member);
    const bool is_within = found != named_.end() && found->first.node == member.node &&
                           (member.gpus.empty() || found->first == member);
    return is_within ? found->second : "";
  }

  void name(const std::vector<Pin>& pins, std::string why) {
    const std::string unit = unit_name(pins, inventory_);
    if (std::ranges::count(suspects_, unit, &Suspect::unit) == 0) suspects_.push_back({unit, std::move(why)});
    if (pins.size() == 1) named_.emplace(pins.front(), unit);
  }

  void name_quarantined() {
    for (const CellResult& result : results_) {
      for (const Place& place : result.outcome.places) {
        const auto node = std::ranges::find(inventory_.nodes, place.node, &NodeInventory::name);
        for (const int gpu : node == inventory_.nodes.end() ? std::vector<int>{} : place.quarantined) {
          name({{static_cast<int>(node - inventory_.nodes.begin()), {gpu}}}, result.outcome.reason);
        }
      }
    }
  }

  void find_outliers() {
    for (const auto& [key, alike] : alike_) {
      std::vector<const Outcome*> outcomes;
      outcomes.reserve(alike.size());
      for (const std::size_t job : alike) outcomes.push_back(&outcome(job));
      const auto norms = std::make_shared<const Norms>(outcomes);
      for (const std::size_t job : alike) {
        norms_[job] = norms;
        if (norms->fail_if_slow(results_[job].outcome)) changed_.insert(job);
      }
    }
  }

  // What fails on most units is the cell's own fault.
  void name_failed_units(const Kind& kind) {
    const auto count = [&](Status status) {
      return std::ranges::count(kind, status, [&](std::size_t job) { return outcome(job).status; });
    };
    if (count(Status::failed) > count(Status::passed)) return;
    for (const std::size_t job : kind) {
      const std::vector<Pin>& pins = jobs_[job].job->pins;
      if (has_failed(job) && suspect_within(pins.front()).empty()) name(pins, sentence(job));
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
        if (failures[member] == 0 || !suspect_within(member).empty()) continue;
        if (!has_passed.contains(partner) || !suspect_within(partner).empty()) continue;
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
    std::vector<PlannedJob> again;
    again.reserve(trials.size());
    for (const auto& [member, job] : trials) again.push_back(jobs_[job]);
    std::vector<Outcome> outcomes = again.empty() ? std::vector<Outcome>{} : run_again(again);
    std::set<Pin> cleared;
    for (std::size_t at = 0; const auto& [member, job] : trials) {
      Outcome& second = outcomes[at++];
      norms_.at(job)->fail_if_slow(second);
      if (second.status == Status::passed) cleared.insert(member);
      if (second.status == Status::failed)
        name({member}, "it fails with a partner that is known to be good too: " + second.reason);
    }

    for (const std::size_t job : kind) {
      if (!has_failed(job) || outcome(job).reason.find("; the culprit is ") != std::string::npos) continue;
      const std::vector<Pin> members = members_of(*jobs_[job].job);
      std::string culprit =
          suspect_within(members[0]).empty() ? suspect_within(members[1]) : suspect_within(members[0]);
      if (cleared.contains(members[0]) && cleared.contains(members[1])) {
        culprit = "the link, since each end passes with another partner";
        name(jobs_[job].job->pins,
             "each end passes with another partner, but not this link: " + sentence(job));
      }
      if (culprit.empty()) continue;
      results_[job].outcome.reason += "; the culprit is " + culprit;
      changed_.insert(job);
    }
  }

  const std::vector<PlannedJob>& jobs_;
  std::span<CellResult> results_;
  const Inventory& inventory_;
  OrderedGroups<Kind> kinds_;
  OrderedGroups<Kind> alike_;
  std::map<std::size_t, std::shared_ptr<const Norms>> norms_;  // by job
  std::map<Pin, std::string> named_;
  std::set<std::size_t> changed_;
  std::vector<Suspect> suspects_;
};

}  // namespace

FleetVerdict judge_fleet(const std::vector<PlannedJob>& jobs, std::span<CellResult> results,
                         const Inventory& inventory, const SecondPass& run_again) {
  return FleetJudge(jobs, results, inventory).judge(run_again);
}

}  // namespace gauntlet
