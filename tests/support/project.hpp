#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <map>
#include <string>

#include "process/environment.hpp"
#include "support/scratch_folder.hpp"

namespace gauntlet::test {

using Json = nlohmann::json;

struct Result {
  int code = 0;
  std::string output;  // with standard error
};

void PrintTo(const Result& result, std::ostream* stream);

MATCHER_P(Exits, code, "") {  // NOLINT
  return arg.code == code;
}

MATCHER_P2(ExitsSaying, code, words, "") {  // NOLINT
  return arg.code == code && arg.output.find(words) != std::string::npos;
}

std::filesystem::path source_folder();
std::filesystem::path build_folder();

// The program that runs built-in kernels on a stand-in worker, quoted for the shell.
std::string with_stand_ins();

// Eight sm_90 GPUs on each of `nodes` nodes named "node", or "node-0" and so on.
std::string hopper_inventory(int nodes = 1);

// A user's folder, in which the real `gauntlet` is run through the shell.
class Project : public testing::Test, public ScratchFolder {
 protected:
  Project();

  // Also fails the test if the command leaves any process behind.
  Result shell(const std::string& command, double timeout_seconds = 500) const;

  // Writes matrix.yaml and runs it.
  Result run(const std::string& matrix, const std::string& options = "") const;

  // The same on a declared inventory, with the stand-in worker.
  Result rehearse(const std::string& matrix, const std::string& options = "", int nodes = 1) const;

  Json json_of(const std::string& command) const;
  Json report(const std::string& folder = "results") const;

  // The one cell of the report whose id has this text in it.
  Json cell(const std::string& part_of_id) const;
  std::string log_of(const std::string& part_of_id) const;

  // "status" or "status cause" for each cell, by the value of one axis.
  std::map<std::string, std::string> statuses_by(const std::string& axis) const;

  bool has_program(const std::string& name) const { return !environment.find_program(name).empty(); }

  process::Environment environment;
};

// Keeps MPI's traffic on the loopback interface. Open MPI 5 refuses that option, and on one host needs no
// network.
inline const std::string loopback =
    "$(mpirun --version | sed -n 's/.* 4\\..*/--mca oob_tcp_if_include lo/p') ";
inline const std::string mpirun =
    "mpirun --oversubscribe --mca btl self,vader --mca odls_base_sigkill_timeout 0 " + loopback;

}  // namespace gauntlet::test
