#include "node/pool/run_tests.hpp"

#include "node/pool/test_pool.hpp"

namespace gauntlet::node {

process::Ending run_tests(const Task& task, NodeWatch* watch, const std::string& prober,
                          const CellFolders& folders, process::Environment environment) {
  std::optional<CommandWatch> watched;
  if (watch != nullptr) {
    watched.emplace(task, *watch, environment);
    watched->follow(-1);  // they have no ancestor in common, and are known by their variables
  }
  ProcessSetups setups(task, folders, environment, watched ? watched->library() : "");
  TestPool pool(task, setups, prober, watched ? &*watched : nullptr);
  process::Ending ending = pool.run();
  Evidence& evidence = task.evidence;
  evidence.reports.has_sent_a_failure = pool.has_seen_a_failure();
  if (watched) evidence.used = watched->finish();
  evidence.gpu_memory_of_a_process_mib = evidence.used.peak_memory_mib / pool.processes_that_fitted();
  return ending;
}

void keep_only_unknown_failures(TestReports& reports) {
  TestReports kept{.unreadable =
                       reports.has_sent_a_failure ? std::vector<std::string>{} : reports.unreadable};
  if (!reports.has_sent_a_failure) {
    kept.runner_errors = std::move(reports.runner_errors);
    reports.tests.for_each_failure([&](TestCase& test) {
      test.name += ", in a report that the command wrote";
      if (kept.runner_errors.empty()) kept.runner_errors.push_back(std::move(test));
    });
  }
  reports = std::move(kept);
}

}  // namespace gauntlet::node
