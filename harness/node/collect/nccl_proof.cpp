#include "node/collect/nccl_proof.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compat/nccl_rules.hpp"
#include "model/text.hpp"

namespace gauntlet::node {
namespace {

using Names = std::set<std::string>;

// Before 2.24, NCCL logs numbers.
template <typename Table>
std::string name_in(const Table& table, const std::string& logged) {
  const auto number = parse_number<std::size_t>(logged);
  return number && *number < table.size() ? std::string(table[*number].name) : logged;
}

struct Used {
  Names transports;
  Names networks;
  Names algorithms;
  Names protocols;
};

Used what_was_used(const diagnose::NcclEvidence& evidence, const Assignment& assignment) {
  const Needs& needs = *assignment.job->needs;
  const std::string& named = needs.choice.algorithm;
  Used used;
  for (const auto& route : evidence.routes) {
    const bool between_nodes = route.is_network && assignment.part_count > 1;
    if (between_nodes) used.networks.insert(route.transport);
    // P2P and SHM stop at the edge of a node, so they make no claim about what joins the nodes.
    const bool names_local = needs.choice.transport == "p2p" || needs.choice.transport == "shm";
    if (!between_nodes || !names_local) used.transports.insert(route.transport);
  }
  for (const auto& call : evidence.calls) {
    const std::string algorithm = name_in(compat::algorithms, call.algorithm);
    used.protocols.insert(name_in(compat::protocols, call.protocol));
    // A command makes many calls, and an algorithm is asked only of those that have it.
    const bool is_asked =
        call.collective.empty() ? algorithm == named : compat::algorithm_serves(named, call.collective);
    if (needs.kernel || named.empty() || is_asked) used.algorithms.insert(algorithm);
  }
  // NVLS is GPU to GPU over NVLink, with no connection to log.
  if (used.transports.empty() && used.algorithms.contains("nvls")) used.transports.insert("p2p");
  return used;
}

void prove_transport(const std::string& named, const Names& used, const diagnose::NcclEvidence& evidence,
                     const Assignment& assignment, Outcome& outcome) {
  if (outcome.status != Status::passed || named.empty() || used == Names{named}) return;
  Names routes;
  for (const auto& route : evidence.routes) routes.insert(route.words);
  const std::string instead =
      fmt::format("NCCL used {} where the cell names {}", join(routes, " and "), named);
  if (used.empty()) {
    outcome.fail(Cause::nccl_transport,
                 fmt::format("NCCL's log shows no connection, so nothing went over {}", named), "no-proof");
  } else if (assignment.part.shares_gpus() && used == Names{"p2p"}) {
    outcome.conclude(Status::unavailable,
                     instead +
                         ": it joins ranks that share a GPU and a host by P2P, whatever it is asked; this "
                         "needs a GPU for each rank");
  } else {
    outcome.fail(Cause::nccl_transport, instead + ", though the node has it; see NCCL's log",
                 "other-transport");
  }
}

void prove_choice(std::string_view axis, const std::string& named, const Names& used,
                  const diagnose::NcclEvidence& evidence, Outcome& outcome) {
  if (outcome.status != Status::passed || named.empty() || used == Names{named}) return;
  if (!used.empty()) {
    outcome.fail(Cause::test_failure,
                 fmt::format("NCCL used the {} {} where the cell names {}", axis, join(used, " and "), named),
                 fmt::format("other-{}", axis));
  } else if (!evidence.version.empty() && evidence.version < Version{2, 19}) {
    outcome.conclude(Status::unavailable,
                     fmt::format("NCCL {} does not log its {}, so {} cannot be proved; use a newer one",
                                 evidence.version.text(), axis, named));
  } else {
    outcome.fail(Cause::test_failure,
                 fmt::format("NCCL's log shows no collective that could use the {} {}", axis, named),
                 "no-proof");
  }
}

}  // namespace

void apply_nccl_proof(const diagnose::NcclEvidence& evidence, const Assignment& assignment,
                      Outcome& outcome) {
  const NcclChoice& named = assignment.job->needs->choice;
  const Used used = what_was_used(evidence, assignment);
  const auto record = [&](const char* name, const Names& values) {
    if (!values.empty()) outcome.observed[name] = join(values, "+");
  };
  record("transport", used.transports);
  record("network", used.networks);
  record("algorithm", used.algorithms);
  record("protocol", used.protocols);
  if (!used.networks.empty()) {
    record("nics", evidence.network_cards);
    outcome.observed["gpu_direct"] = evidence.gpu_direct ? "yes" : "no";
  }

  if (outcome.status == Status::passed && named.names_anything() && evidence.version.empty() &&
      evidence.routes.empty() && evidence.calls.empty()) {
    const bool names_route = !named.transport.empty() || !named.network.empty();
    outcome.fail(names_route ? Cause::nccl_transport : Cause::test_failure,
                 "the cell names what NCCL must use, but NCCL never ran, or did not log to NCCL_DEBUG_FILE",
                 "no-proof");
  }
  prove_transport(named.transport, used.transports, evidence, assignment, outcome);
  prove_transport(named.network, used.networks, evidence, assignment, outcome);
  // Only rank 0 logs its choices.
  if (assignment.part_index != 0) return;
  prove_choice("algorithm", named.algorithm, used.algorithms, evidence, outcome);
  prove_choice("protocol", named.protocol, used.protocols, evidence, outcome);
}

}  // namespace gauntlet::node
