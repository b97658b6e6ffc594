#include "cluster/letters.hpp"

#include "model/stored_json.hpp"

// Every rank runs the same program, so none of these names is a format that must last.
#define GAUNTLET_FIELD(name) field.always(#name, value.name);
#define GAUNTLET_DESCRIBE(Struct, ...)                                     \
  void describe(auto& field, Struct& value) {                              \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GAUNTLET_FIELD, __VA_ARGS__)) \
  }

namespace gauntlet {

GAUNTLET_DESCRIBE(Variable, name, value)
GAUNTLET_DESCRIBE(Cell, id, suite, axes)
GAUNTLET_DESCRIBE(Command, script, words)
GAUNTLET_DESCRIBE(Suite, name, run, env, activate, bundled_toolkit, timeout_seconds, sizes_bytes, iterations)
GAUNTLET_DESCRIBE(NcclChoice, transport, network, algorithm, protocol)
GAUNTLET_DESCRIBE(KernelRequest, name, collective, graph, dtype, op, layout)
GAUNTLET_DESCRIBE(Needs, gpu_use, devices, nodes, cuda, nccl, arch, each_cuda, each_nccl, each_arch, choice,
                  kernel)
GAUNTLET_DESCRIBE(Job, cell, suite, needs)
GAUNTLET_DESCRIBE(Stack, activation, toolkit, nccl, target, uses_compat_driver)
GAUNTLET_DESCRIBE(Part, node, gpus, ranks, stack)
GAUNTLET_DESCRIBE(Assignment, task, kind, job, part, part_index, part_count, folder, worker_group)
GAUNTLET_DESCRIBE(Grant, cpus, visible_devices)
GAUNTLET_DESCRIBE(Activation, script, variables)
GAUNTLET_DESCRIBE(Survey, grants, declared, find_software, activations)
GAUNTLET_DESCRIBE(SurveyOrder, node, survey)
GAUNTLET_DESCRIBE(StopOrder, task)
GAUNTLET_DESCRIBE(MeetingPoint, task, value)
GAUNTLET_DESCRIBE(Hello, host, grant)
GAUNTLET_DESCRIBE(Surveyed, node, inventory, error)
GAUNTLET_DESCRIBE(FilePiece, path, bytes)
GAUNTLET_DESCRIBE(Finished, task, part_index, outcome)
GAUNTLET_DESCRIBE(Heartbeat, signal)
GAUNTLET_DESCRIBE(NodeLost, node)

namespace {

// The kind of letter in one byte, and then MessagePack, whose strings may hold any bytes.
template <typename Letter>
std::string pack_any(const Letter& letter) {
  std::string bytes(1, static_cast<char>(letter.index()));
  std::visit(
      [&]<typename Kind>(const Kind& content) {
        if constexpr (!std::is_empty_v<Kind>) Json::to_msgpack(Json(content), bytes);
      },
      letter);
  return bytes;
}

template <typename Letter, std::size_t Index = 0>
Letter unpack_any(std::string_view bytes) {
  if constexpr (Index + 1 < std::variant_size_v<Letter>) {
    if (bytes.at(0) != static_cast<char>(Index)) return unpack_any<Letter, Index + 1>(bytes);
  }
  using Kind = std::variant_alternative_t<Index, Letter>;
  if constexpr (std::is_empty_v<Kind>) {
    return Kind{};
  } else {
    return Json::from_msgpack(bytes.substr(1)).get<Kind>();
  }
}

}  // namespace

std::string pack(const Order& order) {
  return pack_any(order);
}

std::string pack(const News& news) {
  return pack_any(news);
}

Order unpack_order(std::string_view bytes) {
  return unpack_any<Order>(bytes);
}

News unpack_news(std::string_view bytes) {
  return unpack_any<News>(bytes);
}

}  // namespace gauntlet
