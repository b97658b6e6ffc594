#include "node/tests/failure_place.hpp"

#include <algorithm>
#include <array>

#include "diagnose/logs/traceback.hpp"

namespace gauntlet::node {

bool is_installed_file(std::string_view file) {
  constexpr auto folders = std::to_array<std::string_view>(
      {"/gauntlet_worker/", "site-packages/", "dist-packages/", "/lib/python", "/lib64/python",
       "/usr/include/", "/usr/local/include/", "/usr/local/cuda"});
  return std::ranges::any_of(folders, [&](std::string_view one) { return file.find(one) != file.npos; });
}

void locate_failure(TestCase& test) {
  if (!test.is_failure() || !test.file.empty()) return;
  const std::vector<diagnose::SourceLine> frames = diagnose::frames_of(test);
  if (frames.empty()) return;
  // Several frames are Python's. Cython's name their sources as if they were in the working folder.
  const auto own =
      std::ranges::find_if(frames.rbegin(), frames.rend(), [](const diagnose::SourceLine& frame) {
        return frame.file.ends_with(".py") && !is_installed_file(frame.file);
      });
  const diagnose::SourceLine& place = own != frames.rend() ? *own : frames.back();
  test.file = place.file;
  test.line = place.line;
}

}  // namespace gauntlet::node
