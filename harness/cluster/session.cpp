#include "cluster/session.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <cstdio>

#include "cluster/deadlines.hpp"
#include "cluster/interrupts.hpp"
#include "cluster/remote_agent.hpp"
#include "model/terminal_text.hpp"
#include "node/launcher.hpp"

namespace gauntlet {
namespace {

// Each running cell takes several descriptors, and the usual limit of 1,024 is too few for a large node.
void allow_more_open_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 16384));
  setrlimit(RLIMIT_NOFILE, &limit);
}

int refuse_separate_tasks(const Launch& launch) {
  if (!launch.is_first) return 0;
  throw InputError(
      fmt::format("the launcher started {} tasks, but MPI sees only one, so each would run the whole "
                  "matrix; with srun, add --mpi=pmix",
                  launch.tasks));
}

}  // namespace

int with_cluster(const std::function<int(Cluster&)>& coordinate) {
  allow_more_open_files();
  catch_interrupts();
  const Launch launch = how_launched();
  if (launch.needs_mpi() && !launch.can_start_mpi) return refuse_separate_tasks(launch);
  std::optional<MpiPost> post;
  if (launch.needs_mpi()) post.emplace();
  if (launch.tasks > 1 && post->size() == 1) return refuse_separate_tasks(launch);

  if (post && post->rank() != 0) {
    const int code = reporting_errors([&] {
      serve_coordinator(*post);
      return 0;
    });
    if (code != 0) MpiPost::abort(code);
    leave_in_time_with(0);
    return 0;
  }
  Cluster cluster(post ? &*post : nullptr);
  const int code = reporting_errors([&] { return coordinate(cluster); });
  std::fflush(nullptr);
  if (post) refuse_to_stay_stopped();
  if (!cluster.quit()) MpiPost::abort(code);
  if (post) leave_in_time_with(code);
  return code;
}

int reporting_errors(const std::function<int()>& command) {
  try {
    return command();
  } catch (const std::bad_alloc&) {
    std::fputs("gauntlet: out of memory; a matrix needs less with --only, --cover or --shard\n", stderr);
    return 1;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "gauntlet: %s\n", terminal_text(error.what()).c_str());
    if (dynamic_cast<const InputError*>(&error) != nullptr) return 2;
    return dynamic_cast<const Interrupted*>(&error) != nullptr ? 3 : 1;
  }
}

}  // namespace gauntlet
