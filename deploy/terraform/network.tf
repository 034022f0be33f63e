# There is no internet gateway, so nothing can have a public address. RDMA has a network of its own.

data "oci_core_services" "all" {
  filter {
    name   = "name"
    values = ["All .* Services In Oracle Services Network"]
    regex  = true
  }
}

data "oci_identity_availability_domains" "here" {
  compartment_id = var.compartment_id
}

locals {
  domains_here = [for name in data.oci_identity_availability_domains.here.availability_domains[*].name : lower(name)]

  oracle_services_id   = join("", data.oci_core_services.all.services[*].id)
  oracle_services_cidr = join("", data.oci_core_services.all.services[*].cidr_block)

  vcn_label     = substr(replace(var.name, "-", ""), 0, 15)
  site_networks = try(var.private_link.networks, [])
  subnets = {
    hosts   = cidrsubnet(var.vcn_cidr, 1, 0)
    storage = cidrsubnet(var.vcn_cidr, 2, 2)
    bastion = cidrsubnet(var.vcn_cidr, 6, 48)
  }
}

resource "oci_core_vcn" "cluster" {
  compartment_id = var.compartment_id
  display_name   = var.name
  cidr_blocks    = [var.vcn_cidr]
  dns_label      = local.vcn_label

  # Seen from another region nothing of the cluster exists, and an apply would forget it all.
  lifecycle {
    precondition {
      condition     = length(local.domains_here) == 0 || contains(local.domains_here, lower(var.availability_domain))
      error_message = "availability_domain is not among this region's (${join(", ", local.domains_here)}). Check its spelling, or set OCI_REGION=${local.region}."
    }
  }
}

resource "oci_core_nat_gateway" "cluster" {
  compartment_id = var.compartment_id
  vcn_id         = oci_core_vcn.cluster.id
  display_name   = var.name
}

resource "oci_core_service_gateway" "cluster" {
  compartment_id = var.compartment_id
  vcn_id         = oci_core_vcn.cluster.id
  display_name   = var.name

  services {
    service_id = local.oracle_services_id
  }
}

resource "oci_core_route_table" "cluster" {
  for_each       = local.subnets
  compartment_id = var.compartment_id
  vcn_id         = oci_core_vcn.cluster.id
  display_name   = each.key

  route_rules {
    destination_type  = "SERVICE_CIDR_BLOCK"
    destination       = local.oracle_services_cidr
    network_entity_id = oci_core_service_gateway.cluster.id
  }

  dynamic "route_rules" {
    for_each = each.key == "hosts" ? ["0.0.0.0/0"] : []
    content {
      destination_type  = "CIDR_BLOCK"
      destination       = route_rules.value
      network_entity_id = oci_core_nat_gateway.cluster.id
    }
  }

  dynamic "route_rules" {
    for_each = each.key == "hosts" ? local.site_networks : []
    content {
      destination_type  = "CIDR_BLOCK"
      destination       = route_rules.value
      network_entity_id = oci_core_drg_attachment.vcn[0].drg_id
    }
  }
}

# Lets hosts find each other by the short names of slurm.conf.
resource "oci_core_dhcp_options" "cluster" {
  compartment_id = var.compartment_id
  vcn_id         = oci_core_vcn.cluster.id
  display_name   = var.name

  options {
    type        = "DomainNameServer"
    server_type = "VcnLocalPlusInternet"
  }

  options {
    type                = "SearchDomain"
    search_domain_names = ["hosts.${local.vcn_label}.oraclevcn.com"]
  }
}

resource "oci_core_subnet" "cluster" {
  for_each                   = local.subnets
  compartment_id             = var.compartment_id
  vcn_id                     = oci_core_vcn.cluster.id
  display_name               = each.key
  dns_label                  = each.key
  cidr_block                 = each.value
  prohibit_public_ip_on_vnic = true
  route_table_id             = oci_core_route_table.cluster[each.key].id
  dhcp_options_id            = oci_core_dhcp_options.cluster.id
  security_list_ids          = [each.key == "bastion" ? oci_core_security_list.bastion.id : oci_core_default_security_list.closed.id]
}

resource "oci_bastion_bastion" "cluster" {
  compartment_id   = var.compartment_id
  name             = replace(var.name, "-", "")
  bastion_type     = "STANDARD"
  target_subnet_id = oci_core_subnet.cluster["bastion"].id

  # No client on the internet comes from the VCN's own addresses, so that default admits nobody.
  client_cidr_block_allow_list = coalescelist(var.admin_networks, [var.vcn_cidr])
}
