#include "model/stored_json.hpp"

namespace gauntlet {

void describe(auto& field, Metric& metric) {
  field.always("name", metric.name);
  field.always("value", metric.value);
  field("unit", metric.unit);
  field("noise", metric.noise);
  field("labels", metric.labels);
}

void describe(auto& field, Place& place) {
  field.always("node", place.node);
  field("gpus", place.gpus);
}

NLOHMANN_JSON_SERIALIZE_ENUM(TestCase::Result, {{TestCase::Result::error, "error"},
                                                {TestCase::Result::passed, "passed"},
                                                {TestCase::Result::failed, "failed"},
                                                {TestCase::Result::skipped, "skipped"}})

void describe(auto& field, TestCase& test) {
  field("classname", test.class_name);
  field.always("name", test.name);
  field.always("result", test.result);
  field("seconds", test.seconds);
  field("message", test.message);
  field("text", test.text);
}

void describe(auto& field, Attempt& attempt) {
  field.always("status", attempt.status);
  field("cause", attempt.cause);
  field("reason", attempt.reason);
  field.always("seconds", attempt.seconds);
  field("log", attempt.log);
}

void describe(auto& field, Gpu& gpu) {
  Target arch{.capability = gpu.capability};
  field.always("index", gpu.index);
  field.always("arch", arch);
  field("name", gpu.name);
  field("uuid", gpu.uuid);
  field("memory_mib", gpu.memory_mib);
  field("distances", gpu.distances);
  field("near_cpus", gpu.near_cpus);
  if (field.reads) gpu.capability = arch.capability;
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

void describe_outcome(auto&& field, Outcome& outcome) {
  field.always("status", outcome.status);
  field.always("cause", outcome.cause);
  field("detail", outcome.detail);
  field.always("reason", outcome.reason);
  field("evidence", outcome.evidence);
  field("advice", outcome.advice);
  field.always("seconds", outcome.seconds);
  field("log", outcome.log);
  field.always("observed", outcome.observed);
  field("declared", outcome.declared);
  field("settings", outcome.settings);
  field("places", outcome.places);
  field("shared_gpu", outcome.shared_gpu);
  field("checked_launches", outcome.checked_launches);
  field("metrics", outcome.metrics);
  field("tests", outcome.tests);
  field("artifacts", outcome.artifacts);
  field("bug_report", outcome.bug_report);
  field("attempts", outcome.attempts);
  field("ran_before", outcome.ran_before);
  field("log_tail", outcome.log_tail);
}

}  // namespace

void to_json(Json& json, const Outcome& outcome) {
  json = Json::object();
  describe_outcome(JsonWriter(json), const_cast<Outcome&>(outcome));
}

void from_json(const Json& json, Outcome& outcome) {
  describe_outcome(JsonReader(json), outcome);
}

void to_json(Json& json, const NodeInventory& node) {
  json = Json::object();
  describe_node(JsonWriter(json), const_cast<NodeInventory&>(node));
}

void from_json(const Json& json, NodeInventory& node) {
  describe_node(JsonReader(json), node);
}

}  // namespace gauntlet
