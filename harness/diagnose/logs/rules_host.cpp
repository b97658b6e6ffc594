#include <array>

#include "diagnose/logs/rule.hpp"

namespace gauntlet::diagnose {
namespace {

constexpr std::string_view signal_reports =
    "signal 1|signal 4|signal 6|signal 7|signal 8|signal 9|signal: |signal=|SIGSEGV|SIGBUS|SIGILL|SIGFPE|"
    "SIGABRT|SIGKILL|exit code|exitcode|exit status|return code|returncode|with code|with status";

constexpr auto host_table = std::to_array<Rule>({
    {Cause::missing_library, "not-found", role::origin,
     "error while loading shared libraries|cannot open shared object|DLL load failed|libdevice not found|"
     "Can't find libdevice|is not found or cannot be loaded|JIT compiler library not found|"
     "JitCompilerNotFound|NVML Shared Library Not Found|ERROR_LIBRARY_NOT_FOUND|"
     "driver library cannot be found|DynamicLibNotFound|libcuda.so cannot found|libNVVM cannot be found|"
     "failed to open nvvm|failed to load builtins|runtime library not found|not found in the system path|"
     "SUBLIBRARY_LOADING_FAILED|DNN library is not found"},
    {Cause::missing_library, "not-found", role::origin,
     "Could not load|Unable to load|Failed to load|Could not locate|Failed to dlopen|failed to open lib",
     R"((load|locate|open)\b.{0,40}\b(lib[\w.+-]+\.so|\w+\.dll|cuDNN|cuBLAS|cuSPARSE|cuFFT|cuSOLVER))"},
    // Frameworks probe for optional libraries in these ways.
    {Cause::missing_library, "not-found", role::hint, "cannot find -l|Cannot dlopen some GPU libraries"},
    {Cause::missing_library, "wrong-version", role::origin,
     "undefined symbol|symbol lookup error|not found (required by|not defined in file lib|"
     "Cannot load symbol|Loaded runtime CuDNN library|cuDNN version incompatibility|"
     "SUBLIBRARY_VERSION_MISMATCH|compiled with different CUDA",
     nullptr, "Another version of the library comes first on the path; `ldd` shows which."},
    {Cause::missing_library, "python-module", role::assertion, "ModuleNotFoundError:|ImportError: No module",
     nullptr, "Install the module in the cell's environment."},
    {Cause::out_of_memory, "host", role::symptom,
     "std::bad_alloc|bad allocation|MemoryError|Cannot allocate memory",
     R"(bad.alloc|\bMemoryError(:|$)|Cannot allocate)", "Give the job more host memory, or use less."},

    {Cause::check_failed, "check", role::symptom,
     "Check failed:|RET_CHECK failure|INTERNAL ASSERT FAILED|GGML_ASSERT|LLVM ERROR:|UNREACHABLE executed|"
     "[enforce fail at|Assertion failed:|Assertion failure at|Internal Error (Assertion|Non-OK-status:|"
     "F tensorflow/|: F external/|: F ./t|Check failure stack trace"},
    {Cause::check_failed, "assert", role::symptom, "Assertion `|Assertion '|Assertion \"", "['`\"] failed"},
    {Cause::check_failed, "abort", role::symptom, ": fatal error", R"(ggml.*:\d+: fatal error)"},
    {Cause::test_failure, "gpu-library", role::exception,
     "CUBLAS_STATUS_|CUDNN_STATUS_|CUSOLVER_STATUS_|CUSPARSE_STATUS_",
     R"(STATUS_(NOT_|INTERNAL|EXEC|INVALID|BAD|MAPPING))",
     "Run with CUDA_LAUNCH_BLOCKING=1: an earlier fault or a lack of memory often shows as this."},
    {Cause::test_failure, "cuda-error", role::exception,
     "CUDA error|CUDA failure|with cudaError|CUDA_ERROR_|unhandled cuda error|UnhandledCudaError|"
     "CUDARuntimeError",
     R"(error[:_ ]+\w|failure|with cuda|unhandled)", "Run with CUDA_LAUNCH_BLOCKING=1 to find the call."},

    {Cause::timeout, "scheduler", role::limit,
     "DUE TO TIME LIMIT|exceeded the maximum execution time|execution took longer than|"
     "job killed: walltime|TERM_RUNLIMIT|Build timed out|Timeout has been exceeded|"
     "The action has timed out|timeout: sending signal"},
    {Cause::timeout, "test-runner", role::limit,
     "Failed: Timeout|+++ Timeout +++|***Timeout|(Timeout)|TimeoutExpired:|test timed out|Timeout (0:|"
     "TIMEOUT in "},
    {Cause::timeout, "test-runner", role::limit, signal_reports, R"(exit (code|status):? 124\b)"},

    {Cause::crash, "segmentation-fault", role::stop,
     "Segmentation fault|Exception: SegFault|(SEGFAULT)|segfault at"},
    {Cause::crash, "segmentation-fault", role::stop, signal_reports,
     R"(SIGSEGV|signal\W+11\b|(code|status)\W+(-11|139)\b)"},
    {Cause::crash, "signal", role::stop, "Bus error|Illegal instruction|Floating point exception"},
    {Cause::crash, "signal", role::stop, signal_reports,
     R"(SIG(BUS|ILL|FPE)|signal\W+[478]\b|(code|status)\W+(-[478]|13[256])\b)"},
    {Cause::crash, "corrupt-memory", role::stop,
     "double free or corruption|free(): |malloc(): |munmap_chunk(): |corrupted size vs|"
     "corrupted double-linked|stack smashing detected|ERROR: AddressSanitizer"},
    {Cause::crash, "uncaught-exception", role::exception, "what():"},
    {Cause::crash, "killed", role::stop, "Killed", R"((^|\d |: )Killed(\s{2}|$))",
     "Look in the kernel's log for the out-of-memory killer."},
    {Cause::crash, "killed", role::ending, signal_reports,
     R"(SIGKILL\b|signal\W+9\b|(code|status)\W+(-9|137)\b)",
     "Look in the kernel's log for the out-of-memory killer."},
    {Cause::crash, "abort", role::ending, "Aborted|core dumped",
     R"((^|\d |: |process )Aborted(\s{2}|$|\))|core dumped)"},
    {Cause::crash, "abort", role::ending, signal_reports,
     R"(SIGABRT|signal\W+6\b|(code|status)\W+(-6|134)\b)"},

    {Cause::test_failure, "", role::assertion,
     "AssertionError|ValueError:|TypeError:|KeyError:|IndexError:|AttributeError:|NameError:|"
     "ZeroDivisionError:|FileNotFoundError:|NotImplementedError|E   assert|E       assert|"
     "E         assert|: Failure|panicked at",
     R"(Error(:|$)|\bE +assert|:\d+: Failure$|panicked at)"},
    // Launchers' exceptions say only that a child failed, and NCCL's have their reason on the next lines.
    {Cause::test_failure, "", role::hint,
     "ChildFailedError|CalledProcessError:|ProcessRaisedException|NCCL error in|RayTaskError"},
    {Cause::test_failure, "", role::exception, "Error:|Exception:|E   Failed: |E       Failed: ",
     R"((?-i)\w(Error|Exception): +\S|^E +Failed: |:\d+: (fatal )?error: |\(\d+\): error)"},
});

}  // namespace

std::span<const Rule> host_rules() {
  return host_table;
}

std::string_view usual_advice(Cause cause) {
  switch (cause) {
    case Cause::no_kernel_image:
      return "Build for this GPU's architecture, or include PTX.";
    case Cause::driver_too_old:
      return "Update the driver, install cuda-compat, or use an older toolkit.";
    case Cause::driver_mismatch:
      return "Make the kernel module and the driver's libraries one version; after an update, reboot.";
    case Cause::illegal_address:
      return "Run the cell under compute-sanitizer to find the access.";
    case Cause::device_assert:
      return "Run with CUDA_LAUNCH_BLOCKING=1 to find the launch, and check its indices.";
    case Cause::out_of_memory:
      return "Use smaller sizes, or see what else holds the GPU's memory.";
    case Cause::graph_error:
      return "Run without graphs (graph: none), to see whether the work itself is sound.";
    case Cause::nccl_transport:
      return "Read NCCL's first warning (NCCL_DEBUG=WARN), and try another transport.";
    case Cause::collective_timeout:
      return "Find the rank that never reached the collective.";
    case Cause::hardware_fault:
      return "Take the GPU out of service and look for Xid messages in the kernel's log.";
    case Cause::missing_library:
      return "Install the library, or put its folder on LD_LIBRARY_PATH.";
    case Cause::check_failed:
      return "Report the failed check to the library's authors, with the input that sets it off.";
    case Cause::wrong_result:
      return "Try other GPUs, algorithms and protocols, to see what the wrong values follow.";
    case Cause::too_slow:
      return "Check which transport was used, and what else ran on these GPUs and links.";
    case Cause::timeout:
      return "See where the log stops; raise the limit if the work was still going on.";
    case Cause::crash:
      return "Get a stack trace from a debugger or a core file.";
    case Cause::test_failure:
      break;
  }
  return "Start from the test's own message: the log shows no known fault of the GPU or its libraries.";
}

}  // namespace gauntlet::diagnose
