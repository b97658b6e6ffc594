// How many results a second the real coordinator takes over MPI into its journal. Start it with mpirun.
// The other ranks answer each assignment at once, which leaves the start of processes out.

#include <fmt/format.h>

#include <thread>

#include "commands/run_info.hpp"
#include "engine/engine.hpp"
#include "schedule/test_helpers.hpp"

namespace gauntlet {
namespace {

void answer_at_once(MpiTransport& transport) {
  const auto reply = [&](const AgentMessage& messages) { transport.send(0, pack(messages)); };
  reply(Hello{"host"});
  for (;; std::this_thread::sleep_for(transport.pause())) {
    while (auto delivery = transport.receive()) {
      transport.note_work();
      const Order order = unpack_order(std::move(delivery->bytes));
      if (const auto* survey = std::get_if<SurveyOrder>(&order))
        reply(Surveyed{survey->node, *survey->survey.declared});
      if (const auto* cell = std::get_if<Assignment>(&order)) {
        reply(Finished{cell->task,
                       0,
                       {.status = Status::passed,
                        .log = cell->folder + "/output.log",
                        .places = {{"node", cell->part.gpus}},
                        .observed = {{"arch", "sm_90"}, {"gpu", "H100"}}}});
      }
      if (std::holds_alternative<QuitOrder>(order)) reply(AgentDone{});
      if (std::holds_alternative<LeaveOrder>(order)) return;
    }
  }
}

void coordinate(MpiTransport& transport) {
  constexpr int cells = 200'000;
  Inventory declared = test::cluster_of(transport.size());
  declared.nodes.front().gpus.clear();  // the first rank's agent is a real one
  const TemporaryFolder scratch;
  Cluster cluster(&transport);
  Plan plan{cluster.survey({.find_software = false}, declared, scratch.path())};
  std::vector<Job> jobs(cells, test::job_on(1));
  for (int number = 0; Job& job : jobs)
    job.cell = make_cell("suite", {scalar_axis("devices", "1"), scalar_axis("n", std::to_string(number++))});
  plan.jobs = make_plan(std::move(jobs), plan.inventory, {});
  RunRecord record{{.inventory = plan.inventory}};
  for (const PlannedJob& job : plan.jobs) record.cells.push_back(first_result(job));
  ResultsFolder folder(scratch.path());
  folder.begin(record);
  Progress progress(stderr, 0, cells);

  const auto start = Clock::now();
  Engine({cluster, record.info, folder, progress}, plan.jobs, std::vector(cells, 1.0), record.cells).run();
  folder.secure();
  const auto results = static_cast<double>(verdict_of(record).count(Status::passed));
  fmt::print("{} ranks: {:.0f} results in the journal, {:.0f} a second\n", transport.size(), results,
             results / seconds_since(start));
  cluster.quit();
}

}  // namespace
}  // namespace gauntlet

int main() {
  gauntlet::MpiTransport transport;
  (transport.rank() == 0 ? gauntlet::coordinate : gauntlet::answer_at_once)(transport);
}
