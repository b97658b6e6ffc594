#include "run/inspect.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "report/listings.hpp"
#include "run/planning.hpp"
#include "run/selecting.hpp"

namespace gauntlet {

void print_cells(const Selection& selection, const std::string& format) {
  const std::vector<Cell> cells = Selector(selection).cells();
  if (format == "github") return write_cells_for_github(stdout, cells);
  (format == "json" ? write_cells_as_json : write_cells_as_table)(stdout, cells, {});
}

void print_plan(Cluster& cluster, const PlanRequest& request, const std::string& format) {
  const Plan plan = plan_only(cluster, request);
  std::vector<Cell> cells;
  std::vector<Prospect> prospects;
  for (const auto& [job, demand, obstacle] : plan.jobs) {
    cells.push_back(job->cell);
    if (obstacle) {
      prospects.push_back(
          {obstacle->status == Status::unsupported ? "unsupported" : "unavailable", obstacle->reason});
    } else {
      const Fit& fit = demand->fits.front();
      prospects.push_back({"runnable", fit.ranks > fit.gpus_taken() ? "its ranks will share a GPU" : ""});
    }
  }
  if (format == "json") return write_cells_as_json(stdout, cells, prospects);
  write_cells_as_table(stdout, cells, prospects);
  const auto count = [&](std::string_view status) {
    return std::ranges::count(prospects, status, &Prospect::status);
  };
  fmt::print("\n{}: {} runnable, {} unsupported, {} unavailable{}\n", counted(cells.size(), "cell"),
             count("runnable"), count("unsupported"), count("unavailable"),
             plan.inventory.declared ? ", on a declared inventory" : "");
}

void print_inventory(Cluster& cluster, const std::string& format) {
  const Inventory inventory = cluster.survey({}, std::nullopt, {});
  std::fputs((format == "json" ? inventory_json(inventory) : inventory_text(inventory)).c_str(), stdout);
}

}  // namespace gauntlet
