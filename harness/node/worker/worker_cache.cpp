#include "node/worker/worker_cache.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "model/text.hpp"
#include "node/cache_entry.hpp"
#include "node/discover/folders.hpp"
#include "node/worker/worker_build.hpp"
#include "process/run_process.hpp"

namespace gauntlet::node {
namespace {

namespace fs = std::filesystem;

constexpr double build_timeout_seconds = 20 * 60;

fs::path recipe_folder(const process::Environment& environment) {
  return cache_folder(environment) / "workers" / recipe_digest(environment);
}

std::string first_error(std::string_view output) {
  const auto lines = split(trim(output), '\n');
  const auto found = std::ranges::find_if(lines, [](std::string_view line) {
    return line.find("error") != std::string_view::npos || line.find("fatal") != std::string_view::npos;
  });
  return printable(shortened(trim(found != lines.end() ? *found : lines.back()), 300));
}

void run_step(const std::vector<std::string>& words, const process::Environment& environment,
              process::CappedLog& log, const process::StopFlag& stop) {
  log.note(join(words, " "));
  const auto [ending, output] = process::capture_process(words, environment, {build_timeout_seconds, &stop});
  log.write(output);
  if (ending.kind == process::Ending::Kind::stopped) throw Stopped();
  if (ending.succeeded()) return;
  const bool refuses_host = output.find("unsupported GNU version") != std::string::npos;
  throw BuildFailure(
      fmt::format("nvcc {}: {}{}", ending.text(), first_error(output),
                  refuses_host ? "; set CUDAHOSTCXX to a g++ that this toolkit supports" : ""));
}

fs::path build_worker(const fs::path& folder, const Toolkit& toolkit, const Target& target,
                      const process::Environment& environment, process::CappedLog& log,
                      const process::StopFlag& stop) {
  const fs::path entry = folder / target.text();
  const EntryLock lock(entry, 3 * build_timeout_seconds, stop);
  if (const auto built_meanwhile = find_entry(entry)) return *built_meanwhile;

  const process::TemporaryFolder scratch;
  const WorkerBuild build(toolkit, environment, scratch.path());
  run_step(build.compile_device(target), environment, log, stop);
  const fs::path host_entry = folder / "host.o";
  std::optional<fs::path> host_object;
  {
    const EntryLock host_lock(host_entry, 2 * build_timeout_seconds, stop);
    host_object = find_entry(host_entry);
    if (!host_object) {
      run_step(build.compile_host(), environment, log, stop);
      host_object = store_entry(host_entry, build.host_object());
    }
  }
  run_step(build.link(*host_object), environment, log, stop);
  return store_entry(entry, build.program());
}

// Without the toolkit there is no compiler to match, so the latest build is taken.
fs::path latest_worker(const Toolkit& toolkit, const Target& target,
                       const process::Environment& environment) {
  std::optional<fs::path> latest;
  for (const fs::path& folder :
       process::glob_paths(recipe_folder(environment) / toolkit.version.text(), "*")) {
    const auto found = find_entry(folder / target.text());
    if (found && (!latest || fs::last_write_time(*found) > fs::last_write_time(*latest))) latest = found;
  }
  if (latest) return *latest;
  throw BuildFailure(fmt::format("the cached worker is damaged, and CUDA {} is not here to build it again",
                                 toolkit.version.text()));
}

}  // namespace

std::vector<Toolkit> cached_toolkits(const process::Environment& environment) {
  std::vector<Toolkit> toolkits;
  for (const fs::path& folder : process::glob_paths(recipe_folder(environment), "*")) {
    Toolkit toolkit{.version = Version::parse(folder.filename().string()).value_or(Version{})};
    for (const fs::path& worker : process::glob_paths(folder, "*/{sm,compute}_*-*")) {
      toolkit.cached_targets.emplace_back(split(worker.filename().string(), '-').front());
    }
    if (!toolkit.version.empty() && !toolkit.cached_targets.empty()) toolkits.push_back(std::move(toolkit));
  }
  std::ranges::sort(toolkits, std::greater{}, &Toolkit::version);
  return toolkits;
}

fs::path WorkerCache::folder_of(const Toolkit& toolkit, const process::Environment& environment) {
  const std::scoped_lock lock(mutex_);
  fs::path& folder = folders_[toolkit.nvcc + hex_digest(environment.block())];
  if (folder.empty()) {
    folder = recipe_folder(environment) / toolkit.version.text() / compiler_digest(toolkit, environment);
  }
  return folder;
}

fs::path WorkerCache::worker(const Toolkit& toolkit, const Target& target,
                             const process::Environment& environment, process::CappedLog& log,
                             const process::StopFlag& stop) {
  fs::path program;
  if (toolkit.nvcc.empty()) {
    program = latest_worker(toolkit, target, environment);
  } else {
    const fs::path folder = folder_of(toolkit, environment);
    const auto cached = find_entry(folder / target.text());
    program = cached ? *cached : build_worker(folder, toolkit, target, environment, log, stop);
  }
  // The archives of some CI services lose file modes.
  if (access(program.c_str(), X_OK) != 0)
    fs::permissions(program, fs::perms::owner_exec, fs::perm_options::add);
  return program;
}

}  // namespace gauntlet::node
