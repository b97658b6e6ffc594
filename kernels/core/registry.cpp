#include "core/registry.hpp"

#include <map>

#include "core/failure.hpp"

namespace gauntlet::worker {
namespace {

std::map<std::string, Kernel>& registered_kernels() {
  static std::map<std::string, Kernel> kernels;
  return kernels;
}

}  // namespace

Registration::Registration(const std::string& name, Kernel kernel) {
  registered_kernels()[name] = std::move(kernel);
}

const Kernel& find_kernel(const std::string& name) {
  const auto found = registered_kernels().find(name);
  if (found == registered_kernels().end()) throw Failure("the worker has no kernel named " + name);
  return found->second;
}

}  // namespace gauntlet::worker
