# There is no provider block: the region and credentials come from ~/.oci/config or the environment.
terraform {
  required_version = ">= 1.9"

  required_providers {
    oci = {
      source  = "oracle/oci"
      version = "~> 8.3"
    }
  }
}

data "oci_identity_compartment" "cluster" {
  id = var.compartment_id
}

locals {
  tenancy_id = coalesce(var.tenancy_id, data.oci_identity_compartment.cluster.compartment_id)

  # A domain such as `Uocm:UK-LONDON-1-AD-1` holds its region's name, except in the two oldest.
  domain_stem = lower(replace(var.availability_domain, "/^[^:]*:|-?AD-[0-9]$/", ""))
  old_regions = { "phx" = "us-phoenix-1", "us-ashburn" = "us-ashburn-1" }
  region      = var.cluster_region != null ? var.cluster_region : lookup(local.old_regions, local.domain_stem, local.domain_stem)

  cost_tags = { "${oci_identity_tag_namespace.cluster.name}.${oci_identity_tag.cluster.name}" = var.name }
}

output "bastion_id" {
  value = oci_bastion_bastion.cluster.id
}

output "controller_id" {
  value = oci_core_instance.controller.id
}

output "controller_ip" {
  value = oci_core_instance.controller.private_ip
}

output "cluster_region" {
  value = local.region
}

output "cluster_network_id" {
  value = one(oci_core_cluster_network.nodes[*].id)
}

output "gpu_memory_cluster_ids" {
  value = oci_core_compute_gpu_memory_cluster.rack[*].id
}

output "bucket" {
  description = "For datasets and the checkpoints' archive."
  value       = oci_objectstorage_bucket.cluster["data"].name
}

output "topic_id" {
  value = oci_ons_notification_topic.alerts.id
}

output "still_to_do" {
  value = compact([
    length(var.admin_networks) > 0 ? "" : "Nobody can reach the bastion: set admin_networks.",
    length(var.ssh_public_keys) > 0 ? "" : "No key can log in: set ssh_public_keys, and replace the hosts.",
    local.package_sha256 != null ? "" : "The hosts get no agent and no health check: copy railyard.deb into this folder.",
    var.alert_email != null ? "" : "Nobody gets the idle and budget alerts: set alert_email.",
    local.mount_target_gbps == try(var.file_storage.gbps, 1) ? "" : "The mount targets carry 1 Gb/s each: set upgrade_mount_targets and apply again.",
  ])
}
