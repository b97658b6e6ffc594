#include "node/cell_environment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/text.hpp"

namespace gauntlet {

CellEnvironment::CellEnvironment(const Task& task, const CellFolders& folders)
    : variables_(task.environment) {
  for (const auto& [name, text] : task.job().suite->env) {
    const std::string value = fill_placeholders(text, task.job().cell.axes, folders);
    variables_.set(name, value);
    if (name.starts_with("NCCL_") || name.starts_with("CUDA_")) settings_[name] = value;
  }
  variables_.set("GAUNTLET_NODE", task.node.name);
  if (task.needs().gpu_use == GpuUse::inherited) return;

  set("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
  set("CUDA_VISIBLE_DEVICES", fmt::format("{}", fmt::join(task.part().gpus, ",")));
  if (task.part().stack.uses_compat_driver) prepend("LD_LIBRARY_PATH", task.toolkit()->compat_folder);
  for (const auto& [name, value] : compat::nccl_settings(nccl_situation(task))) {
    if (!value.empty()) {
      set(name, value);
    } else if (variables_.has(name)) {
      variables_.unset(name);
      settings_[name] = "(removed)";
    }
  }
}

void CellEnvironment::set(const std::string& name, const std::string& value) {
  variables_.set(name, value);
  settings_[name] = value;
}

void CellEnvironment::prepend(const std::string& name, const std::string& entry) {
  const std::string rest = variables_.get(name);
  variables_.set(name, rest.empty() ? entry : entry + ":" + rest);
  const auto [recorded, is_first] = settings_.try_emplace(name, "$" + name);
  recorded->second = entry + ":" + recorded->second;
}

void CellEnvironment::log_nccl_to(const std::filesystem::path& folder, const std::string& name) {
  if (!equal_ignoring_case(variables_.get("NCCL_DEBUG"), "TRACE")) set("NCCL_DEBUG", "INFO");
  const std::string asked = variables_.get("NCCL_DEBUG_SUBSYS");
  set("NCCL_DEBUG_SUBSYS", asked.empty()            ? "INIT,ENV,TUNING"
                           : asked.starts_with('^') ? "ALL"
                                                    : asked + ",INIT,TUNING");
  // A file for each process, because lines tear on a shared stream.
  variables_.set("NCCL_DEBUG_FILE", join(split(folder.native(), '%'), "%%") + "/" + name);
}

compat::NcclSituation nccl_situation(const Task& task) {
  return {task.needs(), task.nccl() != nullptr ? task.nccl()->version : Version{}, task.part().ranks,
          task.part().shares_gpus()};
}

}  // namespace gauntlet
