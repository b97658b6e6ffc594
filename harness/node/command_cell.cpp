#include "node/command_cell.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "model/text.hpp"
#include "node/cell_environment.hpp"
#include "node/failure_cause.hpp"
#include "node/nccl_proof.hpp"
#include "node/software.hpp"
#include "process/run_process.hpp"

namespace gauntlet {
namespace {

namespace fs = std::filesystem;

void add_toolkit(const Task& task, CellEnvironment& environment) {
  const Toolkit* toolkit = task.toolkit();
  if (toolkit == nullptr || toolkit->root.empty()) {
    if (!task.needs().cuda.empty()) task.outcome.declared["cuda"] = task.needs().cuda.text();
    return;
  }
  task.outcome.observed["cuda"] = toolkit->version.first(2).text();
  environment.set("CUDA_HOME", toolkit->root);
  environment.set("CUDA_PATH", toolkit->root);
  if (environment.variables().has("CUDACXX")) environment.set("CUDACXX", toolkit->nvcc);
  // Its folder may be /usr/bin, which must not get ahead of a virtual environment for nothing.
  std::error_code missing;
  if (!fs::equivalent(environment.variables().find_program("nvcc"), toolkit->nvcc, missing)) {
    environment.prepend("PATH", fs::path(toolkit->nvcc).parent_path());
  }
  if (const fs::path libraries = library_folder(toolkit->root); !libraries.empty()) {
    environment.prepend("LD_LIBRARY_PATH", libraries);
  }
}

void add_nccl(const Task& task, CellEnvironment& environment) {
  const NcclLibrary* nccl = task.nccl();
  if (nccl != nullptr && !nccl->path.empty()) {
    // A wheel's RPATH beats LD_LIBRARY_PATH; only a library that is already loaded beats that.
    environment.prepend("LD_PRELOAD", nccl->path);
  }
  if (nccl != nullptr || task.needs().choice.names_anything())
    environment.log_nccl_to(task.folder, "nccl.%h.%p.log");
}

NcclEvidence read_nccl_logs(const Task& task) {
  NcclEvidence evidence;
  for (const fs::path& file : glob_paths(task.folder, "nccl.*.log"))
    read_nccl_log(MappedFile(file).bytes(), evidence);
  task.log.write(evidence.warnings);
  return evidence;
}

void check_nccl_version(const Task& task, const Version& loaded) {
  const Version& named = task.needs().nccl;
  if (!loaded.empty()) task.outcome.observed["nccl"] = loaded.text();
  if (named.empty()) return;
  if (loaded.empty()) {
    task.outcome.declared["nccl"] = named.text();
  } else if (!loaded.starts_with(named) && task.outcome.status == Status::passed) {
    task.outcome.conclude(Status::error,
                          fmt::format("the command ran NCCL {} where the cell names {}; it may have "
                                      "linked NCCL statically",
                                      loaded.text(), named.text()));
  }
}

std::vector<std::string> words_of(const Command& command, const Axes& axes, const CellFolders& folders) {
  if (command.words.empty()) return {"bash", "-eo", "pipefail", "-c", command.script};
  std::vector<std::string> words;
  words.reserve(command.words.size());
  for (const std::string& word : command.words) words.push_back(fill_placeholders(word, axes, folders));
  return words;
}

void judge(const Task& task, const Ending& ending) {
  Outcome& outcome = task.outcome;
  if (ending.kind == Ending::Kind::stopped) return;
  if (ending.succeeded()) return outcome.conclude(Status::passed, "");
  if (!ending.exit.trouble.empty())
    return outcome.conclude(Status::error, "the command " + ending.exit.trouble);
  if (ending.kind == Ending::Kind::timed_out) {
    const std::string limit = duration_text(task.job().suite->timeout_seconds);
    return fail_by_log(task, Cause::timeout, "the command was stopped at its timeout of " + limit);
  }
  fail_by_log(task, crashed(ending.exit) ? Cause::crash : Cause::test_failure,
              "the command " + ending.text());
}

}  // namespace

void run_command_cell(const Task& task) {
  const Job& job = task.job();
  const CellFolders folders{.cell = task.folder / "files"};
  fs::create_directory(folders.cell);
  CellEnvironment environment(task, folders);
  environment.set_unrecorded("GAUNTLET_CELL_DIR", folders.cell);
  for (const auto& axis : job.cell.axes) {
    for (auto& [name, value] : matrix_variables(*axis)) environment.set_unrecorded(name, std::move(value));
  }
  add_toolkit(task, environment);
  add_nccl(task, environment);
  task.outcome.settings = environment.settings();

  const Ending ending = run_process(words_of(*job.suite->run, job.cell.axes, folders),
                                    environment.variables(), {job.suite->timeout_seconds, &task.link.stop},
                                    [&](std::string_view bytes) { task.log.write(bytes); });
  rmdir(folders.cell.c_str());  // if the command left nothing in it

  if (task.nccl() == nullptr && !job.needs.choice.names_anything()) return judge(task, ending);
  const NcclEvidence evidence = read_nccl_logs(task);
  judge(task, ending);
  apply_nccl_proof(evidence, task.assignment, task.outcome);
  check_nccl_version(task, evidence.version);
}

}  // namespace gauntlet
