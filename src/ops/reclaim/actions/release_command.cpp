#include "base/process.h"
#include "ops/reclaim/actions/releaser.h"

namespace railyard {
namespace {

class CommandReleaser : public Releaser {
 public:
  CommandReleaser(std::string command, ProcessOptions options)
      : command_(std::move(command)), options_(std::move(options)) {}

  std::string action(const ReleaseTarget& /*target*/) const override {
    return "run the release command";
  }

  Result<ReleaseTarget> find() override { return ReleaseTarget{.id = "command"}; }

  // One that failed may have done part of its work.
  ReleaseAnswer release(const ReleaseTarget& /*target*/) override {
    const Result<std::string> done = output_of({"sh", "-c", command_}, options_);
    if (done) return {ReleaseProgress::kDone};
    return {.findings = done.error()};
  }

  Result<ReleaseProgress> progress(const std::string& /*id*/) override {
    return fail({.code = "outcome-unknown",
                 .subject = "--release-command",
                 .message = "a release began and did not end well, so it is not tried again",
                 .remedy = "see what became of the cluster, then run `railyard reclaim --reset`"});
  }

 private:
  std::string command_;
  ProcessOptions options_;
};

}  // namespace

std::unique_ptr<Releaser> command_releaser(std::string command, const std::string& cluster,
                                           Seconds timeout) {
  return std::make_unique<CommandReleaser>(
      std::move(command), ProcessOptions{.timeout = timeout,
                                         .most_output = 256 * kMB,
                                         .environment = {"RAILYARD_CLUSTER=" + cluster}});
}

}  // namespace railyard
