#include "node/collect/masking.hpp"

namespace gauntlet::node {

void add_secrets(const process::Environment& environment, Secrets& secrets) {
  for (const auto& [name, value] : environment.variables()) secrets.add(name, value);
}

Secrets own_secrets() {
  Secrets secrets;
  add_secrets(process::Environment::current(), secrets);
  return secrets;
}

void mask_secrets(const Secrets& secrets, TestCase& test) {
  for (std::string* text : {&test.class_name, &test.name, &test.message, &test.text}) {
    if (!text->empty()) *text = secrets.masked(*text);
  }
}

void mask_secrets(const Secrets& secrets, Evidence& evidence) {
  const auto mask = [&](std::string& text) { text = secrets.masked(text); };
  const auto mask_values = [&](std::map<std::string, std::string>& values) {
    for (auto& [name, value] : values) value = secrets.masked_value(name, value);
  };
  mask(evidence.end.text);
  mask(evidence.cleanup_failure);
  evidence.nccl.warnings.clear();  // they are in the log
  for (auto* texts : {&evidence.errors, &evidence.artifacts, &evidence.reports.unreadable})
    std::ranges::for_each(*texts, mask);
  for (auto* values : {&evidence.observed, &evidence.declared, &evidence.settings}) mask_values(*values);
  for (protocol::Verdict& answer : evidence.workers.answers) mask(answer.reason);
  for (GpuFault& fault : evidence.gpu_faults) mask(fault.text);
  for (Metric& metric : evidence.metrics) mask(metric.name);
  if (!evidence.probe) return;
  mask(evidence.probe->failure);
  mask_values(evidence.probe->facts);
}

}  // namespace gauntlet::node
