// Stands in for libcuda, as far as the witness meets it, on the machine that stand_in_nvml.cpp plays.

#include <dlfcn.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "stand_in_uuid.hpp"

namespace {

std::string state_folder() {
  const char* folder = std::getenv("STAND_IN_STATE");
  return folder != nullptr ? folder : "state";
}

// The cards, in CUDA's order. An entry is an index, or a UUID that begins with one.
std::vector<unsigned> visible_cards() {
  const char* value = std::getenv("CUDA_VISIBLE_DEVICES");
  std::istringstream entries(value != nullptr ? value : "0,1,2,3,4,5,6,7");
  std::vector<unsigned> cards;
  for (std::string entry; std::getline(entries, entry, ',');)
    cards.push_back(entry[entry.size() > 1 ? 4 : 0] - '0');
  return cards;
}

std::atomic<unsigned> primary_contexts = 0;
std::array<std::array<unsigned char, 16>, 8> uuids;
std::atomic<int> device_count = 0;
std::atomic<bool> is_poisoned = false;
thread_local void* current_context = nullptr;

// Under MPS, a fault reaches all of the server's clients.
std::filesystem::path server_fault() {
  const char* pipes = std::getenv("CUDA_MPS_PIPE_DIRECTORY");
  return pipes != nullptr ? std::filesystem::path(pipes) / "fault" : "";
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the driver's names
extern "C" {

int cuInit(unsigned /*flags*/) {
  if (const char* path = std::getenv("CUDA_INJECTION64_PATH"); path != nullptr && *path != '\0') {
    if (void* library = dlopen(path, RTLD_NOW))
      reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  }
  const std::vector<unsigned> cards = visible_cards();
  for (std::size_t device = 0; device < cards.size(); ++device) {
    std::string digits = stand_in_uuid(state_folder(), cards[device]).substr(4);
    std::erase(digits, '-');
    for (std::size_t at = 0; at < 16; ++at)
      uuids.at(device).at(at) = static_cast<unsigned char>(std::stoi(digits.substr(2 * at, 2), nullptr, 16));
  }
  device_count = static_cast<int>(cards.size());
  return cards.empty() ? 100 : 0;
}

int cuDeviceGetCount(int* count) {
  *count = device_count;
  return 0;
}

int cuDeviceGetUuid(std::array<unsigned char, 16>* uuid, int device) {
  *uuid = uuids.at(device);
  return 0;
}

int cuDevicePrimaryCtxGetState(int device, unsigned* /*flags*/, int* is_active) {
  *is_active = static_cast<int>((primary_contexts >> device) & 1);
  return 0;
}

// As on Jetson, where neither the kernel's calls nor NVML show it.
int cuDevicePrimaryCtxRetain(void** context, int device) {
  primary_contexts |= 1U << device;
  *context = &uuids.at(device);
  return 0;
}

int cuDevicePrimaryCtxRelease_v2(int /*device*/) {
  return 0;
}

int cuCtxGetCurrent(void** context) {
  *context = current_context;
  return 0;
}

int cuCtxSetCurrent(void* context) {
  current_context = context;
  return 0;
}

int cuCtxSynchronize() {
  return is_poisoned || std::filesystem::exists(server_fault()) ? 700 : 0;
}

// A launch that writes to an illegal address. Like any launch, it returns before that shows.
int stand_in_fault() {
  is_poisoned = true;
  const std::ofstream made(server_fault());
  return 0;
}

int cuCtxCreate(void** /*context*/, unsigned /*flags*/, int device) {
  if (device >= device_count) return 101;
  constexpr int uvm_register_channel = 27;
  const int result = ioctl(-1, uvm_register_channel, uuids.at(device).data());
  pthread_testcancel();
  const std::string listed = state_folder() + "/" + std::to_string(visible_cards().at(device)) + ".processes";
  std::ofstream(listed, std::ios::app) << getpid() << " 512\n";
  return result;
}
}
// NOLINTEND(readability-identifier-naming)
