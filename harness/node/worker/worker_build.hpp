#pragma once

// How nvcc turns the worker's sources into a program.

#include <filesystem>
#include <string>
#include <vector>

#include "model/embedded_file.hpp"
#include "model/inventory.hpp"
#include "model/target.hpp"
#include "process/environment.hpp"

namespace gauntlet::node {

// kernels/ and harness/protocol/. Because they are part of this program, the worker always speaks the
// same protocol, and a node needs no other file.
EmbeddedFiles worker_sources();

// Changes with the sources, the flags (those in the environment too) and the kind of processor.
std::string recipe_digest(const process::Environment& environment);

// Changes with the toolkit and the host compiler, but not with where they are installed.
std::string compiler_digest(const Toolkit& toolkit, const process::Environment& environment);

// The commands of one build in a scratch folder. Host code does not depend on the target, so its object
// file can be kept for the next one.
class WorkerBuild {
 public:
  // Writes the sources into the folder.
  WorkerBuild(const Toolkit& toolkit, const process::Environment& environment, std::filesystem::path folder);

  std::vector<std::string> compile_host() const;
  std::vector<std::string> compile_device(const Target& target) const;
  std::vector<std::string> link(const std::filesystem::path& host_object) const;

  std::filesystem::path host_object() const { return folder_ / "host.o"; }
  std::filesystem::path program() const { return folder_ / "worker"; }

 private:
  std::vector<std::string> command(std::string_view flags, const std::vector<std::string>& rest) const;

  std::vector<std::string> compiler_;
  std::filesystem::path folder_;
  std::filesystem::path libraries_;
};

}  // namespace gauntlet::node
