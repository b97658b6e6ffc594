// Whether NCCL's own log shows that it used what the cell names.

#include <fmt/format.h>

#include <algorithm>

#include "compat/nccl_rules.hpp"
#include "model/text.hpp"
#include "verdict/checks.hpp"

namespace gauntlet::verdict {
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

Used what_was_used(const PartView& part) {
  const NcclEvidence& evidence = part.evidence().nccl;
  const Needs& needs = *part.job.needs;
  const std::string& named = needs.choice.algorithm;
  Used used;
  for (const auto& route : evidence.routes) {
    const bool between_nodes = route.is_network && part.parts.size() > 1;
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

// NCCL ran, and the cell failed because it could not connect. It can then have logged no route or choice.
bool failed_to_connect(const Evidence& evidence) {
  return has_broken_off(evidence) && evidence.log_error.cause == Cause::nccl_transport &&
         !evidence.nccl.version.empty();
}

class Prover {
 public:
  Prover(const PartView& part, Problems& problems)
      : evidence_(part.evidence()),
        problems_(problems),
        needs_proof_(evidence_.errors.empty() && !declined_to_test(evidence_) &&
                     !std::ranges::any_of(part.parts, failed_to_connect)) {}

  void prove_transport(const std::string& named, const Names& used) {
    if (named.empty() || used == Names{named}) return;
    if (used.empty())
      return lacks_proof(Cause::nccl_transport,
                         "NCCL's log shows no connection, so nothing went over " + named);

    Names routes;
    for (const auto& route : evidence_.nccl.routes) routes.insert(route.words);
    const std::string instead =
        fmt::format("NCCL used {} where the cell names {}", join(routes, " and "), named);
    if (evidence_.shared_gpu && used == Names{"p2p"}) {
      problems_.push_back({ProblemKind::not_available,
                           instead + ": it joins ranks that share a GPU and a host by P2P, whatever it is "
                                     "asked; this needs a GPU for each rank"});
    } else {
      problems_.push_back({ProblemKind::other_nccl_choice,
                           instead + ", though the node has it; see NCCL's log", Cause::nccl_transport,
                           "other-transport"});
    }
  }

  void prove_choice(std::string_view axis, const std::string& named, const Names& used) {
    if (named.empty() || used == Names{named}) return;
    const Version& version = evidence_.nccl.version;
    if (!used.empty()) {
      problems_.push_back(
          {ProblemKind::other_nccl_choice,
           fmt::format("NCCL used the {} {} where the cell names {}", axis, join(used, " and "), named),
           Cause::test_failure, fmt::format("other-{}", axis)});
    } else if (!version.empty() && version < Version{2, 19}) {
      problems_.push_back({ProblemKind::not_available,
                           fmt::format("NCCL {} does not log its {}, so {} cannot be proved; use a newer one",
                                       version.text(), axis, named)});
    } else {
      lacks_proof(Cause::test_failure,
                  fmt::format("NCCL's log shows no collective that could use the {} {}", axis, named));
    }
  }

  void lacks_proof(Cause cause, std::string text) {
    if (needs_proof_) problems_.push_back({ProblemKind::no_proof, std::move(text), cause, "no-proof"});
  }

 private:
  const Evidence& evidence_;
  Problems& problems_;
  bool needs_proof_;
};

}  // namespace

void check_nccl(const PartView& part, Problems& problems) {
  const NcclEvidence& log = part.evidence().nccl;
  const Needs& needs = *part.job.needs;
  if (!ran_to_its_end(part.evidence())) return;
  if (!needs.kernel && !log.version.empty() && !log.version.starts_with(needs.nccl)) {
    problems.push_back(
        {ProblemKind::other_software,
         fmt::format("the command ran NCCL {} where the cell names {}; it may have linked NCCL statically",
                     log.version.text(), needs.nccl.text())});
  }

  const NcclChoice& named = needs.choice;
  if (!named.names_anything()) return;
  Prover prover(part, problems);
  if (log.version.empty() && log.routes.empty() && log.calls.empty()) {
    const bool names_route = !named.transport.empty() || !named.network.empty();
    return prover.lacks_proof(
        names_route ? Cause::nccl_transport : Cause::test_failure,
        "the cell names what NCCL must use, but NCCL never ran, or did not log to NCCL_DEBUG_FILE");
  }
  const Used used = what_was_used(part);
  prover.prove_transport(named.transport, used.transports);
  prover.prove_transport(named.network, used.networks);

  // Only rank 0 logs its choices, but what any other node's log shows counts against the cell too.
  if (part.index == 0 || !used.algorithms.empty())
    prover.prove_choice("algorithm", named.algorithm, used.algorithms);
  if (part.index == 0 || !used.protocols.empty())
    prover.prove_choice("protocol", named.protocol, used.protocols);
}

void observe_nccl(const PartView& part, std::map<std::string, std::string>& observed) {
  const NcclEvidence& log = part.evidence().nccl;
  const Used used = what_was_used(part);
  const auto record = [&](const char* name, const Names& values) {
    if (!values.empty()) observed[name] = join(values, "+");
  };
  if (!log.version.empty()) observed["nccl"] = log.version.text();
  record("transport", used.transports);
  record("network", used.networks);
  record("algorithm", used.algorithms);
  record("protocol", used.protocols);
  if (used.networks.empty()) return;
  record("nics", log.network_cards);
  observed["gpu_direct"] = log.gpu_direct ? "yes" : "no";
}

}  // namespace gauntlet::verdict
