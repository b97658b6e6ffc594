#include <array>

#include "diagnose/logs/rule.hpp"

namespace gauntlet::diagnose {
namespace {

// CUDA's errors come as text, as the runtime's name, as the driver's name, or as a bare number.
#define CUDA_NUMBER(numbers)                                                                            \
  R"(\b(cuda(rt)?[ _]?(runtime ?|driver ?)?(api ?)?(error|failure|err|status)(_t)?( ?code)?|curesult))" \
  R"(\W{1,4}()" numbers R"()\b)"

constexpr std::string_view numbered =
    "cuda err|cudaError|cuda_err|cuda failure|cuda runtime err|cuda runtime api|cuda driver err|"
    "cuda driver api|cuda status|cudart err|CudaAPIError|CUresult";

constexpr auto gpu_table = std::to_array<Rule>({
    // Programs cause Xids 13, 31 and 43, and the kernel's log may hold those of other programs.
    {Cause::illegal_address, "xid", role::hint, "NVRM: Xid", R"(Xid \S+ (13|31),)"},
    {Cause::hardware_fault, "fell-off-bus", role::origin,
     "fallen off the bus|GPU is lost|ERROR_GPU_IS_LOST|GpuIsLost|Unable to determine the device handle"},
    {Cause::hardware_fault, "ecc", role::origin,
     "uncorrectable ECC|ECCUncorrectable|ECC_UNCORRECTABLE|double bit ECC|double-bit ECC|uncontained ECC|"
     "uncorrectable double bit|row remapping fail|DCGM_FR_VOLATILE_DBE"},
    {Cause::hardware_fault, "nvlink", role::origin,
     "uncorrectable NVLink|NvlinkUncorrectable|NVLINK_UNCORRECTABLE|NVLink: fatal error"},
    {Cause::hardware_fault, "nvswitch", role::origin, "SXid (", R"(\d, Fatal)"},
    {Cause::hardware_fault, "xid", role::origin,
     "Xid (P|Xid (0|Xid error|Xid 48|Xid 64|Xid 74|Xid 79|Xid 94|Xid 95|Xid 11|Xid 12|Xid 14",
     R"(\bXid( \(\S+| errors?)?[ :=]+(4[68]|6[124]|7[49]|9[45]|1(19|20|4[03-9]|50))\b)"},
    {Cause::hardware_fault, "worn-memory", role::assertion, "NVRM: Xid", R"(Xid \S+ (63|92),)"},
    {Cause::hardware_fault, "needs-reset", role::origin,
     "GPU requires reset|ERROR_RESET_REQUIRED|RmInitAdapter failed|Timeout waiting for RPC from GSP"},
    {Cause::hardware_fault, "contained", role::symptom,
     "over nvlink or a hardware error|cudaErrorContained|CUDA_ERROR_CONTAINED"},
    {Cause::hardware_fault, "burn-test", role::symptom, ": FAULTY", R"(GPU \d+: FAULTY)"},
    {Cause::hardware_fault, "ecc", role::origin, numbered, CUDA_NUMBER("214")},
    {Cause::hardware_fault, "nvlink", role::origin, numbered, CUDA_NUMBER("220")},

    {Cause::driver_mismatch, "versions-differ", role::origin,
     "Driver/library version mismatch|LIB_RM_VERSION_MISMATCH|LibRmVersionMismatch|"
     "unsupported display driver|SystemDriverMismatch|SYSTEM_DRIVER_MISMATCH|does not match DSO version|"
     "NVRM: API mismatch|RM has detected an NVML/RM"},
    {Cause::driver_mismatch, "forward-compatibility", role::origin,
     "forward compatibility was attempted|CompatNotSupportedOnDevice|COMPAT_NOT_SUPPORTED_ON_DEVICE", nullptr,
     "Take cuda-compat off the library path: it supports only data-centre GPUs."},
    {Cause::driver_mismatch, "fabric-manager", role::origin,
     "system not yet initialized|SystemNotReady|ERROR_SYSTEM_NOT_READY|NVIDIA GPU driver interface version",
     nullptr, "Start nvidia-fabricmanager, of the same version as the driver."},
    {Cause::driver_mismatch, "not-loaded", role::origin,
     "communicate with the NVIDIA driver|Found no NVIDIA driver|DRIVER_NOT_LOADED|DriverNotLoaded|"
     "Driver Not Loaded|Failed to initialize NVML|nvidia-container-cli: initialization error",
     nullptr, "Load the driver's kernel modules, and give the container access to the GPUs."},
    {Cause::driver_mismatch, "versions-differ", role::origin, numbered, CUDA_NUMBER("80[234]")},
    {Cause::missing_library, "stub", role::origin, numbered, CUDA_NUMBER("34")},
    {Cause::missing_library, "stub", role::origin, "is a stub library|StubLibrary|ERROR_STUB_LIBRARY",
     nullptr, "Take the toolkit's stubs folder off the library path."},

    {Cause::driver_too_old, "ptx-too-new", role::origin,
     "unsupported toolchain|UnsupportedPtxVersion|UNSUPPORTED_PTX_VERSION|Unsupported .version", nullptr,
     "Build for this GPU's architecture rather than as PTX, update the driver, or use an older toolkit."},
    {Cause::driver_too_old, "runtime-too-new", role::origin,
     "driver version is insufficient|InsufficientDriver|INSUFFICIENT_DRIVER|on your system is too old|"
     "RequiresNewerDriver|REQUIRES_NEWER_DRIVER|not supported in the installed CUDA driver|"
     "unsatisfied condition: cuda>|insufficient CUDA driver|driver is too old|driver version is too old"},
    {Cause::driver_too_old, "runtime-too-new", role::assertion,
     "requires CUDA driver|requires a newer driver"},
    {Cause::driver_too_old, "runtime-too-new", role::hint,
     "was built for NVIDIA Driver|Possibly insufficient driver"},
    {Cause::driver_too_old, "runtime-too-new", role::origin, numbered, CUDA_NUMBER("3[56]")},
    {Cause::driver_too_old, "ptx-too-new", role::origin, numbered, CUDA_NUMBER("222")},

    {Cause::no_kernel_image, "not-built-for-gpu", role::origin,
     "no kernel image is|no kernel image available|NoKernelImage|NO_BINARY_FOR_GPU|"
     "has no device code compatible with|STATUS_ARCH_MISMATCH|generated on an incompatible device"},
    {Cause::no_kernel_image, "not-built-for-gpu", role::origin, numbered, CUDA_NUMBER("209")},
    {Cause::no_kernel_image, "unknown-target", role::origin,
     "Unsupported gpu architecture|for option 'gpu-name'|invalid value for --gpu-arch|Unknown CUDA arch|"
     "does not support CC |Unsupported SM|cannot be compiled to future architecture",
     nullptr, "Use a toolkit that knows this GPU's architecture."},
    {Cause::no_kernel_image, "gpu-not-supported", role::symptom,
     "Unsupported architecture|GPUs or newer|only supported on GPUs with|"
     "is not supported for the current GPU|requires .target sm_|minimum required CUDA capability|"
     "CUDA Capability >=|which is too old to be supported",
     nullptr, "Exclude this GPU for this library, or use a version that supports it."},
    {Cause::no_kernel_image, "invalid-image", role::symptom, numbered, CUDA_NUMBER("98|200|218")},
    {Cause::no_kernel_image, "invalid-image", role::symptom,
     "invalid device function|InvalidDeviceFunction|kernel image is invalid|InvalidKernelImage|"
     "CUDA_ERROR_INVALID_IMAGE|PTX JIT compilation failed|cudaErrorInvalidPtx|ERROR_INVALID_PTX"},
    {Cause::no_kernel_image, "not-built-for-gpu", role::hint, "not compatible with the current PyTorch"},

    {Cause::device_assert, "assertion", role::origin, "], thread: [", R"(\d\] Assertion)"},
    {Cause::device_assert, "assertion", role::origin,
     "device-side assert triggered|device side assert triggered|cudaErrorAssert|CUDA_ERROR_ASSERT"},
    {Cause::device_assert, "assertion", role::origin, numbered, CUDA_NUMBER("710")},

    {Cause::illegal_address, "bad-access", role::origin,
     "illegal memory access|IllegalAddress|ERROR_ILLEGAL_ADDRESS|Warp Illegal Address|Warp Out-of-range|"
     "Invalid __global__|Invalid __shared__|Invalid __local__|InvalidAddressSpace|INVALID_ADDRESS_SPACE|"
     "on global/shared address space"},
    {Cause::illegal_address, "misaligned", role::origin,
     "misaligned address|MisalignedAddress|MISALIGNED_ADDRESS", "cuda|gpu|nccl|warp|triton|cu[a-z]+ failed"},
    {Cause::illegal_address, "illegal-instruction", role::origin,
     "illegal instruction was enc|ErrorIllegalInstruction|ERROR_ILLEGAL_INSTRUCTION|hardware stack error|"
     "HardwareStackError|HARDWARE_STACK_ERROR|invalid program counter|cudaErrorInvalidPc|ERROR_INVALID_PC"},
    {Cause::illegal_address, "bad-access", role::origin, numbered, CUDA_NUMBER("700|71[4-8]")},
    {Cause::illegal_address, "launch-failure", role::symptom,
     "unspecified launch failure|cudaErrorLaunchFailure|CUDA_ERROR_LAUNCH_FAILED"},
    {Cause::illegal_address, "launch-failure", role::symptom, numbered, CUDA_NUMBER("719")},
    {Cause::timeout, "display-watchdog", role::symptom,
     "launch timed out and was|cudaErrorLaunchTimeout|ERROR_LAUNCH_TIMEOUT", nullptr,
     "Use a GPU that drives no display, or shorter kernels."},

    {Cause::out_of_memory, "host", role::origin,
     "oom-kill|oom_kill event|OOMKilled|Out of memory: Kill|cgroup out of memory|"
     "node running low on memory|DefaultCPUAllocator: can't|DefaultCPUAllocator: not enough|"
     "Exceeded job memory limit|ArrayMemoryError",
     nullptr, "Give the job more host memory, or use less."},
    {Cause::out_of_memory, "shared-memory", role::origin,
     "insufficient shared memory (shm)|workers are out of shared", nullptr,
     "Enlarge /dev/shm, as with docker's --shm-size."},
    {Cause::out_of_memory, "device", role::origin,
     "out of memory|OutOfMemory|_OUT_OF_MEMORY|ErrorMemoryAllocation|OOM when allocating|"
     "ResourceExhaustedError|OutOfDeviceMemory|OUT_OF_DEVICE_MEMORY|Failed to CUDA calloc|"
     "Failed to CUDA malloc|cudaMalloc failed|Failed to allocate memory for requested buffer|"
     "No available memory for the cache|is less than desired GPU memory|"
     "larger than the available KV cache|can be stored in KV cache|Maximum pool size exceeded|"
     "unable to allocate CUDA"},
    {Cause::out_of_memory, "device", role::origin, "RESOURCE_EXHAUSTED|Resource exhausted",
     "alloc|memory|OOM"},
    {Cause::out_of_memory, "device", role::origin, numbered, CUDA_NUMBER("2")},
    {Cause::out_of_memory, "library", role::symptom,
     "STATUS_ALLOC_FAILED|ALLOCATION_FAILED|CUFFT_ALLOC_FAILED"},
    {Cause::out_of_memory, "device", role::symptom, "Failed to allocate",
     R"(\d ?(bytes|[KMG]i?B).* (device|GPU|cuda))"},

    {Cause::graph_error, "capture", role::origin,
     "ErrorStreamCapture|ERROR_STREAM_CAPTURE|ErrorCapturedEvent|ERROR_CAPTURED_EVENT|"
     "when stream is capturing|previous error during capture|separate capture sequences|"
     "capture was not ended in|has unjoined work|on uncaptured work|capturing blocking stream|"
     "recorded in a capturing stream|thread-local capture sequence|must be captured on a non-default|"
     "Failed to end stream capture|Failed to capture gpu graph|CaptureStatusInvalidated"},
    {Cause::graph_error, "update", role::origin,
     "GraphExecUpdateFailure|GRAPH_EXEC_UPDATE_FAILURE|graph update was not performed|"
     "Failed to update graph"},
    {Cause::graph_error, "capture", role::origin, numbered, CUDA_NUMBER("90[0-8]|910")},
    {Cause::graph_error, "capture", role::symptom,
     "during CUDA graph capture|output of CUDAGraphs that has been overw|Capture cuda graph failed|"
     "without a preceding successful capture|outside graph capture|during graph capture|"
     "used during capture|while capturing|graph capture failed",
     "error|exception|cannot|failed"},
    {Cause::graph_error, "call", role::symptom,
     "cudaGraph|cuGraph|wp_cuda_graph|function cuda_graph|CUDA graph|GPU graph|BeginCapture|EndCapture",
     R"((cu(da)?Graph[A-Z]\w+|Stream(Begin|End)Capture\w*)(\(.*\))?\W* (failed|returned|error)|)"
     R"((error|failed).*\b(wp_)?cu(da_graph_\w+|(da)?Graph(Exec|Launch|Inst|Add|Kernel|Mem|Up)\w*)"
     R"(|(da)?Stream(Begin|End)Capture)|)"
     R"(Failed to (instantiate|launch|update|create|add|set)\b.{0,30}\b(CUDA|GPU) graph)"},

    {Cause::driver_mismatch, "cannot-start", role::symptom, "cuInit|CUDA unknown error - this",
     "unknown.error|error.unknown|999", "Check that nvidia-smi works, and reload the nvidia_uvm module."},
    {Cause::test_failure, "no-device", role::exception,
     "no CUDA-capable device|No CUDA GPUs are available|cudaErrorNoDevice|CUDA_ERROR_NO_DEVICE|"
     "invalid device ordinal|busy or unavailable",
     nullptr, "Check the cell's `devices`, CUDA_VISIBLE_DEVICES, and what else holds the GPUs."},
});

#undef CUDA_NUMBER

}  // namespace

std::span<const Rule> gpu_rules() {
  return gpu_table;
}

}  // namespace gauntlet::diagnose
