#pragma once

// The commands that run no cell. Each prints to standard output.

#include "cluster/cluster.hpp"
#include "commands/options.hpp"

namespace gauntlet::commands {

void print_cells(const Selection& selection, const std::string& format);
void print_plan(cluster::Cluster& cluster, const PlanRequest& request, const std::string& format);
void print_inventory(cluster::Cluster& cluster, const std::string& format);

// The log may be "-" for standard input.
void print_diagnosis(const std::string& log, const std::string& rules_file, const std::string& format);

}  // namespace gauntlet::commands
