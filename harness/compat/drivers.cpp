#include "compat/drivers.hpp"

#include <fmt/format.h>

#include <array>
#include <string_view>

namespace gauntlet::compat {
namespace {

struct Release {
  std::string_view cuda;
  std::string_view driver;  // the first that is as new as it
};

constexpr std::array<Release, 21> releases{{
    {"11.0", "450.80.02"}, {"11.1", "455"}, {"11.2", "460"}, {"11.3", "465"}, {"11.4", "470"},
    {"11.5", "495"},       {"11.6", "510"}, {"11.7", "515"}, {"11.8", "520"}, {"12.0", "525.60.13"},
    {"12.1", "530"},       {"12.2", "535"}, {"12.3", "545"}, {"12.4", "550"}, {"12.5", "555"},
    {"12.6", "560"},       {"12.8", "570"}, {"12.9", "575"}, {"13.0", "580"}, {"13.1", "590"},
    {"13.2", "595"},
}};

struct Update {
  std::string_view nvcc;
  int number;
};

// Only compilers that belong to one update: 13.0.88, for one, is in several.
constexpr std::array<Update, 23> updates{{
    {"11.8.89", 0},  {"12.0.76", 0},  {"12.0.140", 1}, {"12.1.66", 0},  {"12.1.105", 1}, {"12.2.91", 0},
    {"12.2.128", 1}, {"12.2.140", 2}, {"12.3.52", 0},  {"12.3.103", 1}, {"12.3.107", 2}, {"12.4.99", 0},
    {"12.4.131", 1}, {"12.5.40", 0},  {"12.5.82", 1},  {"12.6.20", 0},  {"12.6.68", 1},  {"12.6.77", 2},
    {"12.6.85", 3},  {"12.8.61", 0},  {"12.8.93", 1},  {"12.9.41", 0},  {"12.9.86", 1},
}};

Version least_cuda_of_driver(const Version& cuda, bool ptx) {
  return {cuda.part(0), ptx ? cuda.part(1) : 0};
}

Version first_driver(const Version& cuda) {
  for (const Release& release : releases) {
    if (Version::parse(release.cuda) == cuda) return *Version::parse(release.driver);
  }
  return {};
}

std::string complaint(const Version& driver, const Version& cuda, bool ptx) {
  const Version needed = least_cuda_of_driver(cuda, ptx);
  const Version floor = first_driver(needed);
  return fmt::format(
      "{}CUDA {} needs {}, not {}; update the driver or install cuda-compat", ptx ? "PTX from " : "",
      cuda.first(2).text(),
      floor.empty() ? "a driver for CUDA " + needed.text() : "driver " + floor.text() + " or newer",
      driver.text());
}

}  // namespace

std::string why_driver_is_too_old(const Version& driver, const Version& cuda, bool ptx) {
  if (driver.empty() || cuda.empty()) return {};
  // A toolkit newer than the table needs at least what the start of its major version does.
  const Version floor = std::max(first_driver(least_cuda_of_driver(cuda, ptx)), first_driver({cuda.part(0)}));
  return driver < floor.first(driver.size()) ? complaint(driver, cuda, ptx) : "";
}

std::string why_driver_is_too_old(const NodeInventory& node, const Version& cuda, bool ptx) {
  if (node.driver_cuda.empty()) return why_driver_is_too_old(node.driver, cuda, ptx);
  return node.driver_cuda < least_cuda_of_driver(cuda, ptx) ? complaint(node.driver, cuda, ptx) : "";
}

Version release_of_compiler(const Version& nvcc) {
  for (const Update& update : updates) {
    if (update.nvcc == nvcc.text()) return {nvcc.part(0), nvcc.part(1), update.number};
  }
  return nvcc.first(2);
}

}  // namespace gauntlet::compat
