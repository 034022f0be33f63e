// What the agent, checkpoint copying and reclaiming read.
#include <filesystem>
#include <fstream>

#include <unistd.h>

#include "fuzz_target.h"
#include "http/url.h"
#include "ops/agent/check/check_record.h"
#include "ops/agent/sources/file_tail.h"
#include "ops/agent/sources/gpu_tools.h"
#include "ops/agent/sources/job_logs.h"
#include "ops/agent/sources/progress_line.h"
#include "ops/agent/sources/slurm_client.h"
#include "ops/checkpoint/shard_list.h"
#include "ops/checkpoint/tier_contents.h"
#include "ops/oci/identity.h"
#include "ops/oci/keys.h"
#include "ops/reclaim/evidence/job_queue.h"
#include "ops/reclaim/evidence/node_evidence.h"
#include "ops/reclaim/state/hold.h"
#include "ops/reclaim/state/journal.h"
#include "ops/reclaim/webhook.h"
#include "ops/transfer/manifest.h"
#include "ops/transfer/rclone_store.h"

namespace railyard {
namespace {

void manifest(std::string_view bytes) {
  parse_pruned_record(bytes);
  const Result<CopyManifest> read = parse_manifest(bytes, "input");
  if (!accepted(read)) return;
  for (const auto& file : read->files) {
    const std::filesystem::path path = std::filesystem::path(file.path).lexically_normal();
    promise(path.is_relative() && !path.empty() && *path.begin() != "..",
            "a manifest names only files within its folder");
  }
  const std::string written = manifest_text(*read);
  const Result<CopyManifest> again = parse_manifest(written, "again");
  promise(again && manifest_text(*again) == written, "a manifest reads back as it was written");
}

void checkpoint_folder(std::string_view bytes) {
  read_shard_list(bytes);
  parse_checkpoint_name(bytes);
}

void slurm_answers(std::string_view bytes) {
  accepted(read_slurm_node(bytes));
  accepted(read_slurm_queue(bytes));
  show_findings(obstacles_in_listing(bytes));
  NodeJob job;
  read_slurm_job(bytes, "gpu001", job);
}

void job_log(std::string_view bytes) {
  PaceKeeper keeper;
  Seconds uptime;
  LineJoiner().add(bytes, [&](std::string_view text) {
    if (const std::optional<ProgressLine> line = read_progress_line(text)) keeper.add(*line);
    keeper.settle(uptime += kSecond, true);
  });
}

// The bodies that agents, dcgm-exporter, Prometheus, Alertmanager, rclone and OCI send.
void service_answers(std::string_view bytes) {
  const HttpResponse response{.status = 200, .body = std::string(bytes)};
  NodeSurvey survey{{"b", read_agent_page(bytes, {})}};
  accepted(note_prometheus_answer(response, "railyard_node_idle_seconds", {}, survey));
  show_findings(judge_nodes({"a", "b"}, survey, {}).obstacles);
  accepted(DcgmPages().read(response.body, {}));
  accepted(read_rclone_files(bytes, "input"));
  show_findings({oci_refusal(response, "asking")});
  from_base64(bytes);
  const WebhookOptions options{"token", "cluster", "ClusterIdle"};
  reclaim_webhook(options, [] { return true; }).answer({.method = "POST", .body = response.body});
}

class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directory(path); }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("railyard-fuzz-" + std::to_string(getpid()));
};

void state_files(std::string_view bytes) {
  static const ScratchFolder folder;
  for (const char* name : {"journal.jsonl", "hold.json", "check.json"})
    std::ofstream(folder.path / name, std::ios::binary) << bytes;
  accepted(Journal::read(folder.path));
  show_findings(obstacles_in_hold(folder.path, {}));
  accepted(load_check_record(folder.path / "check.json"));
}

}  // namespace

FuzzTargets operations_targets() {
  return {{"manifest", manifest},
          {"pytorch-metadata", checkpoint_folder},
          {"slurm-answers", slurm_answers},
          {"job-log", job_log},
          {"service-answers", service_answers},
          {"state-files", state_files},
          {"url", [](std::string_view bytes) { accepted(parse_url(bytes)); }},
          of_text("oci-config",
                  [](const Source& source) { accepted(read_oci_profile({}, source->text)); })};
}

}  // namespace railyard
