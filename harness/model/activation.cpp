#include "model/activation.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace gauntlet::inline model {
namespace {

// The meaning of the axis or key that gives this variable, if it may have one.
std::string meaning_of_variable(const std::string& name, const AxisMeanings& meanings) {
  for (const auto& [path, meaning] : meanings) {
    if (variable_name(path) == name) return meaning;
  }
  return lower_case(name.substr(name.find('_') + 1));
}

}  // namespace

std::string Activation::key() const {
  if (script.empty()) return {};
  std::string text = script;
  for (const auto& [name, value] : variables) text += '\0' + name + '=' + value;
  return hex_digest(text);
}

Activation full_activation(const Job& job) {
  Activation activation{job.suite->activate};
  if (activation.script.empty()) return activation;
  for (const auto& axis : job.cell.axes) {
    for (Variable& variable : matrix_variables(*axis)) activation.variables.push_back(std::move(variable));
  }
  std::ranges::sort(activation.variables);
  return activation;
}

Activation shared_activation(const Job& job) {
  Activation activation = full_activation(job);
  std::erase_if(activation.variables, [&](const Variable& variable) {
    const std::string meaning = meaning_of_variable(variable.name, job.suite->axis_meanings);
    // `installed` gets its value from discovery, and so cannot steer it.
    if (meaning == "cuda") return job.needs->each_cuda;
    if (meaning == "nccl") return job.needs->each_nccl;
    if (meaning == "arch" && job.needs->each_arch) return true;
    return activation.script.find(variable.name) == std::string::npos;
  });
  return activation;
}

}  // namespace gauntlet::inline model
