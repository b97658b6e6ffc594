#pragma once

#include "node/gpu_programs.hpp"

namespace gauntlet::cli {

// The whole program. Gives its exit code.
int main(int argc, char** argv, const node::GpuPrograms& programs);

}  // namespace gauntlet::cli
