#include "cli/program.hpp"

int main(int argc, char** argv) {
  return gauntlet::cli::main(argc, argv, {});
}
