#pragma once

// <cache>/workers/<recipe digest>/<CUDA version>/<compiler digest>/{host-*.o, <target>-*}

#include <filesystem>
#include <map>
#include <mutex>
#include <stdexcept>
#include <vector>

#include "model/inventory.hpp"
#include "model/target.hpp"
#include "process/capped_log.hpp"
#include "process/environment.hpp"

namespace gauntlet::node {

struct BuildFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The toolkits that built the cache's workers, for today's sources and flags.
std::vector<Toolkit> cached_toolkits(const process::Environment& environment);

// Any thread may call it.
class WorkerCache {
 public:
  // The worker program, built first if need be. Throws BuildFailure or Stopped.
  std::filesystem::path worker(const Toolkit& toolkit, const Target& target,
                               const process::Environment& environment, process::CappedLog& log,
                               const process::StopFlag& stop);

 private:
  std::filesystem::path folder_of(const Toolkit& toolkit, const process::Environment& environment);

  std::mutex mutex_;
  std::map<std::string, std::filesystem::path> folders_;  // by compiler and environment
};

}  // namespace gauntlet::node
