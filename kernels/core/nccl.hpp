#pragma once

// NCCL is loaded at run time, so that one worker serves every version and builds without NCCL's header.
// The declarations here are the part of its interface that is the same throughout NCCL 2.

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <string>

namespace gauntlet::worker {

using Communicator = struct OpaqueCommunicator*;

struct UniqueId {
  std::array<char, 128> bytes;
};

class NcclLibrary {
 public:
  explicit NcclLibrary(const std::string& path);

  void* find(const char* symbol) const;

  // Throws Failure with NCCL's last warning, which usually says more than its code.
  void check(int result, const char* call) const;

 private:
  void* handle_;
};

template <typename... Arguments>
class NcclFunction {
 public:
  NcclFunction(const NcclLibrary& library, const char* symbol)
      : library_(library),
        symbol_(symbol),
        function_(reinterpret_cast<int (*)(Arguments...)>(library.find(symbol))) {}

  bool exists() const { return function_ != nullptr; }

  void operator()(Arguments... arguments) const {
    constexpr int missing = -1;
    library_.check(exists() ? function_(arguments...) : missing, symbol_);
  }

 private:
  const NcclLibrary& library_;
  const char* symbol_;
  int (*function_)(Arguments...);
};

// Input, output, count and type; then the operator or root; then the communicator and stream.
template <typename... Extra>
using NcclCollective =
    NcclFunction<const void*, void*, std::size_t, int, Extra..., Communicator, cudaStream_t>;

struct Nccl {
  explicit Nccl(const std::string& path) : library(path) {}
  Nccl(const Nccl&) = delete;

  NcclLibrary library;
  NcclFunction<int*> get_version{library, "ncclGetVersion"};
  NcclFunction<UniqueId*> get_unique_id{library, "ncclGetUniqueId"};
  NcclFunction<Communicator*, int, UniqueId, int> init_rank{library, "ncclCommInitRank"};
  NcclFunction<Communicator, int*> get_async_error{library, "ncclCommGetAsyncError"};
  NcclFunction<> group_start{library, "ncclGroupStart"};
  NcclFunction<> group_end{library, "ncclGroupEnd"};
  NcclFunction<const void*, std::size_t, int, int, Communicator, cudaStream_t> send{library, "ncclSend"};
  NcclFunction<void*, std::size_t, int, int, Communicator, cudaStream_t> receive{library, "ncclRecv"};
  NcclCollective<int> all_reduce{library, "ncclAllReduce"};
  NcclCollective<> all_gather{library, "ncclAllGather"};
  NcclCollective<int> reduce_scatter{library, "ncclReduceScatter"};
  NcclCollective<int> broadcast{library, "ncclBroadcast"};
  NcclCollective<int, int> reduce{library, "ncclReduce"};

  // From NCCL 2.28. Before it, programs made these from sends and receives.
  NcclCollective<> all_to_all{library, "ncclAlltoAll"};
  NcclCollective<int> gather{library, "ncclGather"};
  NcclCollective<int> scatter{library, "ncclScatter"};
};

}  // namespace gauntlet::worker
