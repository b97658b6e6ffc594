#include "model/stored_json.hpp"

namespace gauntlet::inline model {

void describe(auto& field, Gpu& gpu) {
  Target arch{.capability = gpu.capability};
  field.always("index", gpu.index);
  field.always("arch", arch);
  field("name", gpu.name);
  field("uuid", gpu.uuid);
  field("memory_mib", gpu.memory_mib);
  field("distances", gpu.distances);
  field("near_cpus", gpu.near_cpus);
  if (!field.reads) return;
  if (arch.capability == 0) throw std::runtime_error("a GPU has no arch");
  gpu.capability = arch.capability;
}

void describe(auto& field, Toolkit& toolkit) {
  std::vector<Target> targets;
  targets.reserve(toolkit.capabilities.size());
  for (const int capability : toolkit.capabilities) targets.push_back({.capability = capability});
  field.always("version", toolkit.version);
  field("root", toolkit.root);
  field("nvcc", toolkit.nvcc);
  field("build", toolkit.build);
  field("targets", targets);
  field("cached_targets", toolkit.cached_targets);
  field("compat", toolkit.compat_folder);
  if (!field.reads) return;
  for (const Target& target : targets) toolkit.capabilities.push_back(target.capability);
}

void describe(auto& field, NcclLibrary& nccl) {
  field("version", nccl.version);
  field("path", nccl.path);
  field("cuda", nccl.cuda);
}

void describe(auto& field, Software& software) {
  field.always("toolkits", software.toolkits);
  field.always("nccl", software.nccls);
  field("activation_error", software.activation_error);
}

namespace {

void describe_node(auto&& field, NodeInventory& node) {
  field.always("name", node.name);
  field.always("cpus", node.cpus);
  field("driver", node.driver);
  field("driver_cuda", node.driver_cuda);
  field.always("gpus", node.gpus);
  field("gpu_problem", node.gpu_problem);
  field.always("p2p", node.p2p);
  field.always("ib", node.ib);
  describe(field, node.software);
  field("activated", node.activated);
}

}  // namespace

void to_json(Json& json, const Outcome& outcome) {
  json = Json::object();
  JsonWriter writer(json);
  describe(writer, const_cast<Outcome&>(outcome));
}

void from_json(const Json& json, Outcome& outcome) {
  JsonReader reader(json);
  describe(reader, outcome);
}

void to_json(Json& json, const NodeInventory& node) {
  json = Json::object();
  describe_node(JsonWriter(json), const_cast<NodeInventory&>(node));
}

void from_json(const Json& json, NodeInventory& node) {
  describe_node(JsonReader(json), node);
}

}  // namespace gauntlet::inline model
