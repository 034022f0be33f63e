#include "cli/views/storage_view.h"

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/views/page.h"
#include "cluster/storage/storage_review.h"

namespace railyard {
namespace {

std::string product_in_words(const StorageTier& tier) {
  if (tier.product.empty()) return "not in the catalog";
  const std::string id = abbreviate(printable(tier.product), 28);
  return tier.units > 0 ? format_integer(tier.units) + " × " + id : id;
}

void add_amount(TextTable& table, std::string tier, std::string label,
                const StorageAmount& amount) {
  const auto rate = [](BytesPerSecond r) {
    return r > BytesPerSecond{} ? format_throughput(r) : "-";
  };
  table.add({std::move(tier), std::move(label), format_bytes(amount.capacity), rate(amount.read),
             rate(amount.write), amount.iops >= 1 ? format_count(amount.iops) : "-"});
}

std::string tiers_table(const Storage& storage) {
  TextTable table("llrrrr");
  table.add({"Tier", "Product", "Capacity", "Read", "Write", "IOPS"});
  for (const StorageTier& tier : storage.tiers) {
    add_amount(table, std::string(tier_name(tier.kind)), product_in_words(tier), tier.provided);
    add_amount(table, "", "needed", tier.needed);
  }
  return table.render();
}

std::string bottlenecks_table(const Storage& storage) {
  if (storage.tightest()->bottleneck.load == 0) return "";
  TextTable table("ll");
  table.add({"Tier", "What is tightest"});
  for (const StorageTier& tier : storage.tiers) {
    if (tier.bottleneck.load == 0) continue;
    table.add({std::string(tier_name(tier.kind)), bottleneck_in_words(tier)});
  }
  return table.render();
}

std::string data_in_words(const Design& design) {
  const Storage& storage = design.storage;
  const DataLoading& loading = storage.loading;
  if (storage.dataset == Bytes{}) return "";
  return fmt::format("{} of {} data in samples of {}, with {} in the object store",
                     format_bytes(storage.dataset), name_of(loading.kind),
                     format_bytes(loading.sample),
                     counted(design.spec.options.data.versions, "version"));
}

std::string loading_in_words(const Design& design) {
  const DataLoading& loading = design.storage.loading;
  const DataOptions& data = design.spec.options.data;
  if (loading.rate == BytesPerSecond{}) return "";
  std::string text =
      fmt::format("{} and {} IOPS, sized with {} headroom", format_throughput(loading.rate),
                  format_count(loading.iops), format_percent(data.headroom));
  if (loading.epochs > 1) text += fmt::format("; {} epochs", format_number(loading.epochs));
  if (loading.cached_share > 0) {
    text += fmt::format(
        ", with {} of the data cached on {}", format_percent(loading.cached_share),
        data.cache == DataCache::kNvmeOf ? "drives pooled by NVMe-oF" : "each node's own drives");
  }
  return text;
}

std::string saves_in_words(const Design& design) {
  const Storage& storage = design.storage;
  if (storage.checkpoint == Bytes{}) return "";
  std::string text = fmt::format("{}; each stops training for {}", format_bytes(storage.checkpoint),
                                 format_duration(storage.times.blocking));
  if (storage.times.draining > Seconds{}) {
    text += fmt::format(" and is safe {} later", format_duration(storage.times.draining));
  }
  if (!design.work || !storage.saves) return text;
  return text + fmt::format(". One every {} adds {} (the goal is at most {}) and writes {} a day",
                            format_duration(design.work->run.checkpoint_interval),
                            format_percent(storage.saves->overhead),
                            format_percent(design.spec.options.checkpoint.overhead),
                            format_bytes(storage.saves->written_per_day));
}

std::string restart_in_words(const Storage& storage) {
  if (storage.checkpoint == Bytes{}) return "";
  return fmt::format("reads {} in {}", format_bytes(storage.restart_read),
                     format_duration(storage.times.restore));
}

std::string retention_in_words(const Design& design) {
  const CheckpointOptions& options = design.spec.options.checkpoint;
  const std::optional<SaveTotals>& saves = design.storage.saves;
  if (!saves) return "";
  return fmt::format("the last {}, which cover {} of training; {} in the object store, {} apart",
                     options.keep, format_duration(saves->kept_span), options.keep_archived,
                     format_duration(options.archive_every));
}

std::string qos_in_words(const std::optional<QosShares>& qos) {
  if (!qos) return "";
  std::string text = fmt::format("{} of reads for training and {} for backup",
                                 format_throughput(qos->training), format_throughput(qos->backup));
  if (qos->backup_time == Seconds{}) return text;
  return text + ", which copies a checkpoint in " + format_duration(qos->backup_time);
}

std::string path_in_words(const NodePath& path) {
  return fmt::format("{} for each node, over {}{}: at most {} of reads and {} of writes",
                     format_link_rate(path.link),
                     path.transport == StorageTransport::kRdma ? "RDMA" : "TCP",
                     path.gpudirect ? " with GPUDirect Storage" : "", format_throughput(path.read),
                     format_throughput(path.write));
}

std::string transfer_section(const std::optional<DataTransfer>& transfer) {
  if (!transfer) return "";
  TextTable table("lrlrl");
  if (!transfer->charges.empty()) table.add({"Charge", "Quantity", "Unit", "Each", "Price is"});
  for (const TransferCharge& charge : transfer->charges) {
    table.add({printable(charge.name), format_number(charge.quantity), printable(charge.unit),
               charge.each ? format_usd(*charge.each) : "unpriced",
               charge.each ? std::string(name_of(charge.grade)) : ""});
  }
  return '\n' +
         paragraph(
             fmt::format("Moving {} from {} over {} of {} takes {} before the run, and costs {}",
                         format_bytes(transfer->size), transfer->from,
                         format_link_rate(transfer->link), name_of(transfer->route),
                         format_duration(transfer->time), format_usd(priced_total(*transfer)))) +
         table.render();
}

std::string balance_table(const NodeBalance& has) {
  TextTable table("rrrrrr");
  table.add({"Cores", "RAM", "NVMe", "PCIe", "Compute network", "Front end"});
  table.add({has.cores > 0 ? format_number(has.cores) : "-",
             has.ram > Bytes{} ? format_gib(has.ram) : "-", format_bytes(has.nvme),
             format_throughput(has.pcie), format_link_rate(has.compute_network),
             format_link_rate(has.front_end)});
  return table.render();
}

std::string findings_list(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += labelled(name_of(finding.severity), finding.message + "; " + finding.remedy);
  }
  return text;
}

}  // namespace

std::string storage_view(const Design& design) {
  const Storage& storage = design.storage;
  const StorageTier* tightest = storage.tightest();
  if (!tightest) return paragraph("The design has no storage");
  const std::string traffic =
      labelled("Data", data_in_words(design)) + labelled("Loading", loading_in_words(design)) +
      labelled("Saves", saves_in_words(design)) + labelled("Restart", restart_in_words(storage)) +
      labelled("Kept", retention_in_words(design)) + labelled("QoS", qos_in_words(storage.qos)) +
      labelled("Link", path_in_words(storage.path));
  return paragraph(fmt::format("Storage is tightest at the {}: {}", tier_name(tightest->kind),
                               bottleneck_in_words(*tightest))) +
         '\n' + tiers_table(storage) + section("Bottlenecks", bottlenecks_table(storage)) +
         section("Traffic", traffic) + transfer_section(storage.transfer) +
         section("Each GPU has", balance_table(storage.balance)) +
         section("Findings", findings_list(storage.findings));
}

}  // namespace railyard
