# An instance's metadata holds 32,000 bytes, and changing it replaces the instance. So cloud-init
# carries only boot/, which fetches the rest from the boot bucket each time that a host starts.

locals {
  shipped_files = fileset(path.module, "{node,slurm,monitoring}/**")

  # railyard itself goes to the hosts if its Debian package has been copied into this folder.
  package        = "${path.module}/railyard.deb"
  package_sha256 = fileexists(local.package) ? filesha256(local.package) : null

  # `rack` is the group of names from which a node takes its own.
  boot_roles = merge(
    { controller = { role = "controller", rack = 0 } },
    { for i in range(length(local.racks)) : "rack${i}" => { role = "node", rack = i } },
  )

  cloud_config = { for key, role in local.boot_roles : key => "#cloud-config\n${jsonencode({
    preserve_hostname = true
    write_files = [
      { path = "/opt/railyard/boot/start.sh", permissions = "0755", content = file("${path.module}/boot/start.sh") },
      { path = "/opt/railyard/boot/join.py", permissions = "0644", content = file("${path.module}/boot/join.py") },
      { path = "/etc/systemd/system/railyard-boot.service", permissions = "0644", content = file("${path.module}/boot/railyard-boot.service") },
      { path = "/opt/railyard/boot/host.json", permissions = "0644", content = jsonencode(merge(role, {
        namespace = data.oci_objectstorage_namespace.tenancy.namespace
        bucket    = local.buckets.boot
      })) },
    ]
    runcmd = [["systemctl", "enable", "--now", "--no-block", "railyard-boot.service"]]
  })}" }

  metadata = { for key, config in local.cloud_config : key => merge(
    { user_data = base64encode(config) },
    length(var.ssh_public_keys) > 0 ? { ssh_authorized_keys = join("\n", [for key in var.ssh_public_keys : trimspace(key)]) } : {},
  ) }
}

resource "oci_objectstorage_object" "package" {
  count                      = local.package_sha256 == null ? 0 : 1
  namespace                  = data.oci_objectstorage_namespace.tenancy.namespace
  bucket                     = oci_objectstorage_bucket.cluster["boot"].name
  object                     = "railyard-${coalesce(local.package_sha256, "none")}.deb"
  source                     = local.package_sha256 == null ? null : local.package
  delete_all_object_versions = true
}

resource "oci_objectstorage_object" "bundle" {
  namespace                  = data.oci_objectstorage_namespace.tenancy.namespace
  bucket                     = oci_objectstorage_bucket.cluster["boot"].name
  object                     = "bundle.json"
  content_type               = "application/json"
  delete_all_object_versions = true

  content = jsonencode({
    files           = { for name in local.shipped_files : name => file("${path.module}/${name}") }
    package_sha256  = local.package_sha256
    compartment_id  = var.compartment_id
    controller      = var.controller.name
    racks           = local.racks
    subnet_id       = oci_core_subnet.cluster["hosts"].id
    vcn_cidr        = var.vcn_cidr
    munge_secret_id = oci_vault_secret.munge.id
    shared_sources  = local.shared_sources
    shared_tls      = var.file_storage != null && var.file_storage_tls

    # Where node/checkpoints.sh archives to.
    data_bucket = {
      name        = oci_objectstorage_bucket.cluster["data"].name
      namespace   = data.oci_objectstorage_namespace.tenancy.namespace
      compartment = var.compartment_id
      region      = local.region
    }
  })

  # Every host waits for this object, so no GPU is billed until all that it needs is there.
  depends_on = [
    oci_objectstorage_object.package,
    oci_core_network_security_group_security_rule.ingress,
    oci_core_network_security_group_security_rule.web_egress,
    oci_core_network_security_group_security_rule.private_egress,
  ]

  lifecycle {
    precondition {
      condition     = alltrue([for metadata in values(local.metadata) : length(jsonencode(metadata)) <= 32000])
      error_message = "An instance's metadata holds 32,000 bytes: give fewer ssh_public_keys."
    }
  }
}
