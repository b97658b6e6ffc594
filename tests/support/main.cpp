#include <gmock/gmock.h>

#include "process/supervisor.hpp"

int main(int argc, char** argv) {
  if (gauntlet::process::supervisor::is_requested(argc, argv)) return gauntlet::process::supervisor::serve();
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
