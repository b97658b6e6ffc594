#pragma once

#include <list>

#include "node/cache_entry.hpp"
#include "node/task.hpp"

namespace gauntlet::node {

// Waits until no other run in this working folder, such as another shard, has a cell running with the same
// `results` paths. Within one run the scheduler sees to that.
std::list<EntryLock> lock_report_paths(const Task& task);

}  // namespace gauntlet::node
