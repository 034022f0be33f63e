#include "check/audit/audit.h"

#include <array>
#include <utility>

#include "check/audit/auditor.h"
#include "check/gravest_first.h"

namespace railyard {
namespace {

constexpr auto kCodes = std::to_array<AuditCode>({
    {"public-address", "A host has a public address",
     "A GPU node holds weights and credentials, and one wrong rule would expose it.",
     "Give it a private address only, and reach it through a bastion.", "8.0"},
    {"public-subnet", "GPU nodes or storage are in a public subnet",
     "Anyone who may edit an interface there can give it a public address.",
     "Move them to a subnet that prohibits public addresses.", "5.0"},
    {"open-ingress", "A rule admits anyone",
     "Slurm, Ray, NFS and the ports of a training job trust whoever can reach them.",
     "Admit only the networks or groups that need the port.", "9.1"},
    {"open-web", "A rule admits anyone to port 80 or 443",
     "Notebooks and dashboards are often served there, without a login.",
     "Admit only your own networks, or ignore this code for a public site.", "7.0"},
    {"ssh-outside-bastion", "SSH is admitted from outside the bastion",
     "Such a session passes neither the bastion's checks nor its log.",
     "Admit port 22 from the bastion alone.", "7.5"},
    {"public-bucket", "A bucket is public", "Anyone can read or write what it holds.",
     "Remove the public grant.", "9.8"},
    {"public-access-allowed", "Nothing stops a bucket from being made public",
     "One later grant, made by hand or by another module, would publish it.",
     "Turn on the provider's block on public access.", "4.0"},
    {"bucket-link", "A pre-authenticated request opens a bucket",
     "Whoever has the link needs no login, and the link is kept in the state.",
     "Grant access by a policy, or limit the link to one object and a short time.", "8.0"},
    {"open-export", "A file system is exported to every address",
     "Any host that reaches the mount target can mount it, as any user.",
     "Export it to the hosts' subnet alone.", "7.5"},
    {"no-customer-key", "Storage has no customer-managed key",
     "You can neither revoke the provider's key nor see who uses it.",
     "Encrypt it with a key from your own vault.", "6.0"},
    {"unencrypted-transit", "Data travels unencrypted",
     "Whoever can see the network can read training data and checkpoints.",
     "Turn on encryption in transit.", "6.5"},
    {"wide-policy", "A policy grants too much",
     "Code on one node, or one stolen login, then reaches data beyond its own.",
     "Name the subject, the resource type, the compartment and the target.", "8.5"},
    {"wide-dynamic-group", "A dynamic group matches too much",
     "Any instance that someone starts elsewhere gets the group's rights.",
     "Match on a compartment, a tag or an id.", "7.5"},
    {"destroys-data", "The plan destroys storage or a key",
     "What the storage holds, or what the key encrypts, is lost.",
     "Copy the data first, or keep the resource.", "6.0"},
    {"unknown-value", "A value that decides a rule is unknown", "It may or may not be safe.",
     "Audit the state after the apply.", ""},
    {"incomplete-plan", "The file shows only a part", "What it leaves out was not judged.",
     "Audit a whole plan.", ""},
});

Findings gaps_in(const TerraformFile& file, const Audit& result) {
  const auto gap = [&](Severity severity, const char* message, const char* remedy) {
    return Findings{
        {severity, "incomplete-plan", file.location.source->name, message, remedy, file.location}};
  };
  if (file.errored) {
    return gap(Severity::kError, "planning failed, so the plan lacks some of its resources",
               "fix the error that `plan` printed, and plan again");
  }
  if (file.partial) {
    return gap(Severity::kWarning,
               "the plan is targeted or defers changes, so it shows only a part",
               "audit a plan made without `-target`, or the state after the last apply");
  }
  if (!result.judged.empty()) return {};
  return gap(Severity::kWarning, "no resource in the file could be judged",
             "check that this is the plan or state that you meant");
}

}  // namespace

std::span<const AuditCode> audit_codes() { return kCodes; }

Audit audit(const TerraformFile& file, const FindingPolicy& policy) {
  Auditor auditor(file);
  for (const auto rules :
       {audit_oci_hosts, audit_oci_network, audit_oci_storage, audit_oci_identity, audit_aws,
        audit_aws_buckets, audit_azure, audit_gcp}) {
    rules(auditor);
  }
  Audit result = std::move(auditor).finish();
  append(result.findings, gaps_in(file, result));
  result.ignored = policy.remove_ignored(result.findings);
  result.findings = gravest_first(result.findings);
  result.passed = !policy.fails(result.findings);
  return result;
}

}  // namespace railyard
