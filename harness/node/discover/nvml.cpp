#include "node/discover/nvml.hpp"

namespace gauntlet::node {

const Nvml& Nvml::instance() {
  static const Nvml nvml;
  return nvml;
}

Nvml::Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_LAZY)) {
  if (library_ == nullptr) {
    problem_ = "no NVIDIA driver: libnvidia-ml.so.1 does not load";
  } else if (const int code = call("nvmlInit_v2"); code != success) {
    problem_ = "NVML does not start: " + error_text(code);
  }
}

Nvml::Device Nvml::device(int index) const {
  Device handle = nullptr;
  call("nvmlDeviceGetHandleByIndex_v2", static_cast<unsigned>(index), &handle);
  return handle;
}

std::string Nvml::error_text(int code) const {
  const auto describe = reinterpret_cast<const char* (*)(int)>(dlsym(library_, "nvmlErrorString"));
  return describe != nullptr ? describe(code) : "error " + std::to_string(code);
}

}  // namespace gauntlet::node
