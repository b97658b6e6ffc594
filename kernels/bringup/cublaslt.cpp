#include "bringup/cublaslt.hpp"

#include <dlfcn.h>

#include <mutex>

#include "core/failure.hpp"

namespace gauntlet::worker {
namespace {

void* cublaslt = nullptr;

// The arguments must have exactly the types that the function takes.
template <typename Result = int, typename... Arguments>
Result call_cublaslt(const std::string& symbol, Arguments... arguments) {
  void* function = dlsym(cublaslt, symbol.c_str());
  if (function == nullptr) throw Failure("libcublasLt: undefined symbol: " + symbol);
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

void check_cublaslt(int status, const std::string& symbol) {
  if (status == 0) return;
  throw Failure(symbol + " failed with " + call_cublaslt<const char*>("cublasLtGetStatusName", status));
}

void run_cublaslt(const std::string& symbol, auto... arguments) {
  check_cublaslt(call_cublaslt(symbol, arguments...), symbol);
}

std::shared_ptr<void> create_cublaslt_object(const std::string& kind, auto... arguments) {
  void* object = nullptr;
  run_cublaslt(kind + "Create", &object, arguments...);
  return {object, reinterpret_cast<int (*)(void*)>(dlsym(cublaslt, (kind + "Destroy").c_str()))};
}

}  // namespace

std::string load_cublaslt(const std::vector<std::string>& paths) {
  static std::mutex loading;
  const std::scoped_lock lock(loading);
  const std::string major = std::to_string(CUDART_VERSION / 1000);
  for (const std::string& path : paths) {
    if (cublaslt == nullptr) cublaslt = dlopen(path.c_str(), RTLD_LAZY);
  }
  if (cublaslt == nullptr) cublaslt = dlopen(("libcublasLt.so." + major).c_str(), RTLD_LAZY);
  if (cublaslt == nullptr) {
    const std::string wheel = major == "12" ? "nvidia-cublas-cu12" : "'nvidia-cublas==" + major + ".*'";
    throw Failure("gemm needs the cuBLASLt of CUDA " + major + " (" + dlerror() +
                      "); add its folder to GAUNTLET_TOOLKITS, or run: pip install " + wheel,
                  Failure::Kind::unavailable);
  }
  const auto version = call_cublaslt<std::size_t>("cublasLtGetVersion");
  return std::to_string(version / 10000) + "." + std::to_string(version / 100 % 100) + "." +
         std::to_string(version % 100);
}

Matmul::Matmul(std::uint64_t side, cudaDataType input, cudaDataType output, bool allows_tf32) {
  constexpr int compute_float32 = 68;
  constexpr int compute_tf32 = 77;
  constexpr int transpose_left_attribute = 3;
  constexpr int transposed = 1;
  constexpr int workspace_attribute = 1;
  constexpr int not_supported = 15;

  handle_ = create_cublaslt_object("cublasLt");
  operation_ =
      create_cublaslt_object("cublasLtMatmulDesc", allows_tf32 ? compute_tf32 : compute_float32, CUDA_R_32F);
  run_cublaslt("cublasLtMatmulDescSetAttribute", operation_.get(), transpose_left_attribute, &transposed,
               sizeof(transposed));
  input_layout_ = create_cublaslt_object("cublasLtMatrixLayout", input, side, side, side);
  output_layout_ = create_cublaslt_object("cublasLtMatrixLayout", output, side, side, side);
  const Object preference = create_cublaslt_object("cublasLtMatmulPreference");
  run_cublaslt("cublasLtMatmulPreferenceSetAttribute", preference.get(), workspace_attribute,
               &workspace_bytes, sizeof(workspace_bytes));

  // The library's first choice, untuned, so that like cards run like code and can be compared.
  const std::string heuristic = "cublasLtMatmulAlgoGetHeuristic";
  int choices = 0;
  const int status =
      call_cublaslt(heuristic, handle_.get(), operation_.get(), input_layout_.get(), input_layout_.get(),
                    output_layout_.get(), output_layout_.get(), preference.get(), 1, &choice_, &choices);
  if (status != not_supported) check_cublaslt(status, heuristic);
  if (choices == 0) {
    throw Failure("this cuBLASLt has no code for this type on this GPU; use a newer one",
                  Failure::Kind::unavailable);
  }
}

void Matmul::enqueue(const void* left, const void* right, void* product, cudaStream_t stream) const {
  const float one = 1;
  const float zero = 0;
  run_cublaslt("cublasLtMatmul", handle_.get(), operation_.get(), &one, left, input_layout_.get(), right,
               input_layout_.get(), &zero, product, output_layout_.get(), product, output_layout_.get(),
               &choice_.algorithm, workspace_.get(), workspace_bytes, stream);
}

}  // namespace gauntlet::worker
