#pragma once

#include <set>
#include <span>
#include <string>

#include "commands/selecting.hpp"
#include "results/run_record.hpp"

namespace gauntlet::commands {

// `run --rerun-failed`: the cells that must pass before an earlier run's verdict is undone.
class Rerun {
 public:
  // Narrows the selector to them. Throws InputError if there are none, or if their passing under these
  // options would not undo it.
  Rerun(const RunOptions& options, Selector& selector);

  // A failure is not mended by being `unavailable` now.
  void refuse_excuses(std::span<results::CellResult> cells) const;

 private:
  std::set<std::string> failed_;
};

}  // namespace gauntlet::commands
