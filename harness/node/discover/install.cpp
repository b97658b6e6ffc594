#include "node/discover/install.hpp"

#include <fmt/format.h>

#include "model/input_error.hpp"
#include "model/text.hpp"
#include "node/cache_entry.hpp"
#include "node/discover/folders.hpp"
#include "node/discover/software.hpp"
#include "process/run_process.hpp"

namespace gauntlet::node {
namespace {

namespace fs = std::filesystem;

constexpr double install_timeout_seconds = 60 * 60;

struct Package {
  bool is_nccl = false;
  Version version;

  std::string title() const { return (is_nccl ? "NCCL " : "CUDA ") + version.text(); }
};

Package parse_package(const std::string& text, bool is_nccl) {
  const auto version = is_nccl ? Version::parse(text) : Version::parse_cuda(text);
  if (!version)
    throw InputError(fmt::format("'{}' is not a version, such as {}", text, is_nccl ? "2.30" : "12.8"));
  if (!is_nccl && *version < Version{12}) throw InputError("conda-forge has CUDA's compiler only from 12.0");
  return {is_nccl, *version};
}

std::string package_manager(const process::Environment& environment) {
  for (const char* name : {"micromamba", "mamba", "conda"}) {
    if (std::string found = environment.find_program(name); !found.empty()) return found;
  }
  throw std::runtime_error(
      "this needs micromamba, mamba or conda on PATH; see https://mamba.readthedocs.io for the first. "
      "Or install CUDA in any other way, and add its folder to GAUNTLET_TOOLKITS");
}

// The version that is really in the folder, or an empty one.
Version version_in(const fs::path& folder, const Package& package, const process::Environment& environment) {
  if (package.is_nccl) return inspect_nccl(folder / "lib/libnccl.so.2").value_or(NcclLibrary{}).version;
  return inspect_toolkit(folder, environment).value_or(Toolkit{}).version;
}

void install(const Package& package, const process::Environment& environment) {
  const fs::path folder = installed_toolkits_folder(environment) /
                          ((package.is_nccl ? "nccl-" : "cuda-") + package.version.text());
  const EntryLock lock(folder, install_timeout_seconds, process::StopFlag());
  const fs::path mark = folder / ".complete";
  if (!fs::exists(mark)) {
    std::vector<std::string> words{package_manager(environment),
                                   "create",
                                   "--yes",
                                   "--quiet",
                                   "--override-channels",
                                   "--channel",
                                   "conda-forge",
                                   "--prefix",
                                   folder};
    if (package.is_nccl) {
      words.push_back("nccl=" + package.version.text());
    } else {
      // Just the compiler and the runtime: a twentieth of the whole toolkit.
      words.insert(words.end(), {"cuda-nvcc-tools", "cuda-nvcc-impl", "cuda-cudart-dev", "cuda-cudart-static",
                                 "cuda-version=" + package.version.first(2).text()});
    }
    fmt::print("Fetching {}\n", package.title());
    std::fflush(stdout);
    fs::remove_all(folder);
    const auto [ending, output] = process::capture_process(words, environment, {install_timeout_seconds});
    const Version got = ending.succeeded() ? version_in(folder, package, environment) : Version{};
    if (!got.starts_with(package.version)) {
      fs::remove_all(folder);
      if (!got.empty())
        throw std::runtime_error(
            fmt::format("conda-forge gives {} for {}; ask for that", got.text(), package.title()));
      throw std::runtime_error(fmt::format("{} could not be installed: {} {}\n{}", package.title(),
                                           words.front(), ending.text(), trim(output)));
    }
    lock.confirm();
    const process::AppendedFile created(mark);
  }
  fmt::print("{} {} is in {}\n", package.is_nccl ? "NCCL" : "CUDA",
             version_in(folder, package, environment).text(), folder.string());
}

}  // namespace

void install_toolkits(const std::vector<std::string>& cuda_versions,
                      const std::vector<std::string>& nccl_versions) {
  std::vector<Package> packages;
  packages.reserve(cuda_versions.size() + nccl_versions.size());
  for (const std::string& text : cuda_versions) packages.push_back(parse_package(text, false));
  for (const std::string& text : nccl_versions) packages.push_back(parse_package(text, true));
  if (packages.empty()) throw InputError("name a CUDA version, or an NCCL one with --nccl");
  for (const Package& package : packages) install(package, process::Environment::current());
}

}  // namespace gauntlet::node
