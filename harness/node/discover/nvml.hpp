#pragma once

// NVML is loaded at run time, so that Gauntlet starts on a machine with no driver.

#include <dlfcn.h>

#include <string>

namespace gauntlet::node {

class Nvml {
 public:
  using Device = struct OpaqueDevice*;

  static constexpr int success = 0;

  // Stays initialised: without persistence mode, that keeps the driver from setting up each GPU anew for
  // each process.
  static const Nvml& instance();

  // Why NVML cannot be used, or "".
  const std::string& problem() const { return problem_; }

  template <typename... Arguments>
  int call(const char* function, Arguments... arguments) const {
    constexpr int function_not_found = 13;
    void* address = library_ != nullptr ? dlsym(library_, function) : nullptr;
    return address != nullptr ? reinterpret_cast<int (*)(Arguments...)>(address)(arguments...)
                              : function_not_found;
  }

  // For functions that fill a character buffer. "" if the call fails.
  template <typename... Arguments>
  std::string text(const char* function, Arguments... arguments) const {
    std::string buffer(128, '\0');
    if (call(function, arguments..., buffer.data(), static_cast<unsigned>(buffer.size())) != success)
      return {};
    return buffer.substr(0, buffer.find('\0'));
  }

  Device device(int index) const;
  std::string error_text(int code) const;

 private:
  Nvml();

  void* library_;
  std::string problem_;
};

}  // namespace gauntlet::node
