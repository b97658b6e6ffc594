#include "node/command/commands.hpp"

#include <fmt/format.h>

#include "node/discover/software.hpp"
#include "runners/command_words.hpp"

namespace gauntlet::node {
namespace {

namespace fs = std::filesystem;

void add_toolkit(const Task& task, CellEnvironment& environment) {
  const Toolkit* toolkit = task.toolkit();
  // A command can bring its own CUDA whatever is first on its paths, so only the witness can observe this.
  if (!task.needs().cuda.empty()) task.evidence.declared["cuda"] = task.needs().cuda.text();
  if (toolkit == nullptr || toolkit->root.empty()) return;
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

}  // namespace

CellEnvironment command_environment(const Task& task, const CellFolders& folders) {
  CellEnvironment environment(task, folders);
  for (const auto& axis : task.job().cell.axes) {
    for (const auto& [name, value] : matrix_variables(*axis)) environment.set_unrecorded(name, value);
  }
  add_toolkit(task, environment);
  return environment;
}

Command filled_command(const Task& task, Command command, const CellFolders& folders) {
  for (std::string& word : command.words) word = fill_placeholders(word, task.job().cell.axes, folders);
  return command;
}

process::Ending run_command(const Task& task, const Command& command, const CellFolders& folders,
                            const process::Environment& environment, const process::RunLimits& limits,
                            const process::OutputSink& also) {
  process::Ending ending =
      process::run_process(runners::command_words(filled_command(task, command, folders)), environment,
                           limits, [&](std::string_view bytes) {
                             task.log.write(bytes);
                             if (also) also(bytes);
                           });
  task.check_exit(ending.exit);
  if (const int left = ending.exit.left_running; left > 0) {
    task.log.note(fmt::format("{} that it had started {} still running, and had to be ended",
                              left == 1 ? "a process" : fmt::format("{} processes", left),
                              left == 1 ? "was" : "were"));
  }
  return ending;
}

}  // namespace gauntlet::node
