#include "run/planning.hpp"

#include <set>

#include "matrix/inventory_file.hpp"
#include "run/selecting.hpp"

namespace gauntlet {
namespace {

Survey survey_for(const std::vector<Job>& jobs) {
  Survey survey{.find_software = false};
  std::set<std::string> keys{""};
  for (const Job& job : jobs) {
    const Needs& needs = job.needs;
    const bool names_toolkit = needs.each_cuda || (!needs.cuda.empty() && !job.suite->bundled_toolkit);
    if (needs.kernel || names_toolkit || needs.each_nccl || !needs.nccl.empty()) survey.find_software = true;
    Activation activation = shared_activation(job);
    if (keys.insert(activation.key()).second) survey.activations.push_back(std::move(activation));
  }
  return survey;
}

Plan make(Cluster& cluster, const PlanRequest& request, const std::optional<std::filesystem::path>& results) {
  Selector selector(request.selection);
  std::vector<Job> jobs = selector.candidates();
  std::optional<Inventory> declared;
  if (!request.inventory_file.empty()) declared = load_inventory_file(request.inventory_file);
  Plan plan{declared && !results ? *declared
                                 : cluster.survey(survey_for(jobs), declared, results.value_or(""))};
  const PlanOptions options{request.share_gpus, !declared || !results || !stand_in_worker().empty()};
  plan.jobs = make_plan(selector.resolve(std::move(jobs), plan.inventory), plan.inventory, options);
  return plan;
}

}  // namespace

Plan plan_run(Cluster& cluster, const PlanRequest& request, const std::filesystem::path& results) {
  return make(cluster, request, results);
}

Plan plan_only(Cluster& cluster, const PlanRequest& request) {
  return make(cluster, request, std::nullopt);
}

}  // namespace gauntlet
