#pragma once

#include <functional>
#include <string>

#include "core/rank.hpp"
#include "protocol/messages.hpp"

namespace gauntlet::worker {

// One rank's part in a cell. It throws Failure, or returns having checked everything.
using Kernel = std::function<void(Rank&, const protocol::Request&)>;

// A kernel's file defines one of these, under its name in the catalogue.
struct Registration {
  Registration(const std::string& name, Kernel kernel);
};

const Kernel& find_kernel(const std::string& name);

}  // namespace gauntlet::worker
