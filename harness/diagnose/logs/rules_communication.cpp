#include <array>

#include "diagnose/logs/rule.hpp"

namespace gauntlet::diagnose {
namespace {

constexpr auto communication_table = std::to_array<Rule>({
    {Cause::nccl_transport, "shm", role::symptom,
     "/dev/shm/nccl|shared memory segment|posix_fallocate failed|Call to shm_open",
     "nccl.*(fail|error|unable)|(fail|error).*nccl",
     "Enlarge /dev/shm, as with docker's --shm-size, or set NCCL_SHM_DISABLE=1."},
    {Cause::nccl_transport, "ib", role::symptom,
     "Got completion|Call to ibv_|Call to mlx5dv|async fatal event|Transport retry count exceeded|NET/OFI",
     "completion.* error|completion.*status=|ibv_(reg|create|modify|alloc|post)|mlx5dv|fatal|retry count|"
     "WARN NET/OFI.*(completed with error|unable to register)",
     "Check the links, NCCL_IB_HCA, NCCL_IB_GID_INDEX and `ulimit -l`; NCCL_IB_DISABLE=1 avoids InfiniBand."},
    {Cause::nccl_transport, "p2p", role::symptom,
     "peer access is not supported|PeerAccessUnsupported|PEER_ACCESS_UNSUPPORTED|failed to open CUDA IPC|"
     "failed to peer with device|peer mapping resources exhausted|Cuda IPC failure",
     nullptr, "Check `nvidia-smi topo -p2p r` and the IOMMU; NCCL_P2P_DISABLE=1 avoids peer access."},
    {Cause::nccl_transport, "p2p", role::symptom, "transport/p2p.cc", "WARN",
     "NCCL_P2P_DISABLE=1 avoids peer access."},
    {Cause::nccl_transport, "nvls", role::symptom, "transport/nvls.cc|Failed to bind NVLink SHARP",
     "WARN|Failed", "Restart the fabric manager; NCCL_NVLS_ENABLE=0 avoids NVLS."},
    {Cause::nccl_transport, "socket", role::symptom,
     "no socket interface found|No interface found|no usable listening interface|No route to host|"
     "Network is unreachable|socketStartConnect|socketPollConnect|Net : Connect to|wrong magic|"
     "socketFinalizeAccept",
     "nccl|bootstrap|socket(Start|Poll)Connect.*(route|unreach|timed)",
     "Name an interface that all nodes share in NCCL_SOCKET_IFNAME, and check the firewall."},
    {Cause::nccl_transport, "no-network", role::symptom,
     "No transport found for|Error: network |Could not find a path for|Could not find NET|"
     "Failed to initialize any NET",
     "nccl|transport found|network \\w+ not found"},
    {Cause::test_failure, "nccl-usage", role::exception,
     "Duplicate GPU detected|ncclInvalidUsage|ncclInvalidArgument|invalid usage|"
     "no algorithm/protocol available",
     "nccl|duplicate", "Read NCCL's warning: it refused the call or a setting."},

    {Cause::collective_timeout, "watchdog", role::stop,
     "collective operation timeout|milliseconds before timing out|watchdog got stuck|"
     "Heartbeat monitor timed out|Timeout at NCCL work|Timeout at collective|NCCL timeout in|"
     "NCCL operation timed out|Test timeout (|dump signal due to a collective timeout|"
     "failed to pass monitoredBarrier|Timed out waiting|stalled for longer|One or more rank (marked by",
     "collective|nccl|watchdog|heartbeat|barrier|(send|recv) operation|rank|test timeout"},
    {Cause::collective_timeout, "rendezvous", role::stop,
     "Termination timeout for|Barrier timed out|seconds waiting for clients|"
     "Timed out initializing process group|RendezvousTimeoutError|client socket has timed out|"
     "Socket Timeout|wait timeout after|DEADLINE_EXCEEDED",
     "termination|barrier|clients|process group|rendezvous|client socket|store|nccl|Error: Socket|keys:|"
     "GetKeyValue|coordinat|RegisterTask|collective"},
    {Cause::collective_timeout, "rendezvous", role::stop, "Error: Wait timeout|Error: connect() timed out"},
    {Cause::collective_timeout, "stuck", role::hint,
     "and may be stuck|waiting for remainder of ranks|No available shared memory broadcast block"},

    {Cause::nccl_transport, "peer-lost", role::echo,
     "remote process exited|ncclRemoteError|Connection closed by|Connection reset by|Connection refused|"
     "Socket recv failed|Broken pipe",
     "nccl|gloo|socketProgress|DistNetworkError|remote process exited",
     "Read the log of the rank that left first, then check the network between the nodes."},
    {Cause::nccl_transport, "system-error", role::echo, "unhandled system error|ncclSystemError"},
    {Cause::nccl_transport, "internal-error", role::echo, "ncclInternalError|internal error", "nccl"},
    {Cause::collective_timeout, "aborted", role::echo,
     "NCCL communicator was aborted|operations have failed or timed"},
    {Cause::nccl_transport, "warning", role::hint, "NCCL WARN",
     R"(WARN (NET/|Net |Call to |socket)|transport/)"},
    {Cause::wrong_result, "nccl-tests", role::symptom, "Out of bounds values", R"(: [1-9]\d* FAILED)"},
    {Cause::too_slow, "nccl-tests", role::assertion, "Avg bus bandwidth", R"(\d FAILED)"},
});

}  // namespace

std::span<const Rule> communication_rules() {
  return communication_table;
}

}  // namespace gauntlet::diagnose
