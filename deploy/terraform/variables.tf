# What only you know. Put these in site.auto.tfvars, which railyard never writes.

variable "compartment_id" {
  description = "A compartment for this cluster alone: the budget, alarms and policies cover all of it."
  type        = string

  validation {
    condition     = can(regex("^ocid1\\.compartment\\.[a-z0-9.-]+$", var.compartment_id))
    error_message = "Give a compartment's OCID, which begins with ocid1.compartment. The tenancy's root is too wide."
  }
}

variable "availability_domain" {
  description = "Where Oracle has granted you the GPUs."
  type        = string

  validation {
    condition     = can(regex("^[^:]+:.*AD-[0-9]$", var.availability_domain))
    error_message = "Give a name from `oci iam availability-domain list`, such as Uocm:PHX-AD-1."
  }
}

variable "gpu_optimized_image_id" {
  description = "One of Oracle's Ubuntu 24.04 HPC images for this shape, imported into your tenancy."
  type        = string

  validation {
    condition     = startswith(var.gpu_optimized_image_id, "ocid1.image.")
    error_message = "Give an image's OCID, which begins with ocid1.image."
  }
}

variable "tenancy_id" {
  description = "Needed only if the compartment lies within another."
  type        = string
  default     = null

  validation {
    condition     = var.tenancy_id == null || can(regex("^ocid1\\.tenancy\\.", var.tenancy_id))
    error_message = "Give the tenancy's OCID, which begins with ocid1.tenancy."
  }
}

variable "cluster_region" {
  description = "The cluster's region, for Object Storage's policy. By default, read from the domain's name."
  type        = string
  default     = null

  validation {
    condition     = var.cluster_region == null || can(regex("^[a-z]+(-[a-z]+)+-[0-9]+$", var.cluster_region))
    error_message = "Give a region's identifier, such as us-ashburn-1."
  }
}

variable "ssh_public_keys" {
  description = "For the user ubuntu on every host. A host gets them only when it is created."
  type        = list(string)
  default     = []

  validation {
    condition     = alltrue([for key in var.ssh_public_keys : can(regex("^(ssh|ecdsa|sk)-\\S+ AAAA.+$", trimspace(key)))])
    error_message = "Give each key as the one line of its .pub file, and never a private key."
  }
}

variable "capacity_reservation_id" {
  description = "The reservation to launch the GPU nodes from."
  type        = string
  default     = null

  validation {
    condition     = var.capacity_reservation_id == null || can(regex("^ocid1\\.capacityreservation\\.", var.capacity_reservation_id))
    error_message = "Give a reservation's OCID, which begins with ocid1.capacityreservation."
  }
}

variable "gpu_memory_fabric_ids" {
  description = "For GB200 and GB300: an available, healthy fabric for each rack, the fullest first."
  type        = list(string)
  default     = []

  validation {
    condition     = contains([0, length(local.racks)], length(var.gpu_memory_fabric_ids)) && length(distinct(var.gpu_memory_fabric_ids)) == length(var.gpu_memory_fabric_ids)
    error_message = "Give a different fabric for each of the ${length(local.racks)} racks, or none."
  }
}

variable "boot_volume_gb" {
  description = "Of every host."
  type        = number
  default     = 250

  validation {
    condition     = var.boot_volume_gb >= 50 && var.boot_volume_gb <= 32768 && var.boot_volume_gb % 1 == 0
    error_message = "A boot volume has a whole number of GB, from 50 to 32,768."
  }
}

variable "controller_image_id" {
  description = "By default the nodes' image, so that Slurm and the Lustre client match."
  type        = string
  default     = null

  validation {
    condition     = var.controller_image_id == null || can(regex("^ocid1\\.image\\.", var.controller_image_id))
    error_message = "Give an image's OCID, which begins with ocid1.image."
  }
}

variable "controller_encrypts_boot_traffic" {
  description = "Turn this off if the image does not support in-transit encryption."
  type        = bool
  default     = true
}

variable "file_storage_tls" {
  description = "Mounts File Storage through stunnel. File locks then hold only within a host."
  type        = bool
  default     = true
}

variable "upgrade_mount_targets" {
  description = "OCI creates a mount target at 1 Gb/s. Set this after the first apply; it bills 30 days at least."
  type        = bool
  default     = false
}

variable "private_link_site" {
  description = "Your end of the FastConnect line. Give a partner's service or your own cross-connect."
  type = object({
    provider_service_id = optional(string)
    cross_connect_id    = optional(string)
    vlan                = optional(number)
    asn                 = number
    peering_cidr        = string       # a /30: Oracle takes its first address and you the second
    router_ip           = string       # where your router ends the tunnels
    oracle_tunnel_ips   = list(string) # two private addresses that nothing else uses
  })
  default = null

  validation {
    condition     = (var.private_link_site == null) == (var.private_link == null)
    error_message = "private_link and private_link_site go together. To build without the line for now, set private_link = null."
  }
  validation {
    condition = var.private_link_site == null || try(alltrue([
      length(compact([var.private_link_site.provider_service_id, var.private_link_site.cross_connect_id])) == 1,
      (var.private_link_site.cross_connect_id == null) == (var.private_link_site.vlan == null),
      cidrnetmask(var.private_link_site.peering_cidr) == "255.255.255.252",
      length(distinct(var.private_link_site.oracle_tunnel_ips)) == 2,
      alltrue([for ip in concat([var.private_link_site.router_ip], var.private_link_site.oracle_tunnel_ips) : can(cidrnetmask("${ip}/32"))]),
    ]), false)
    error_message = "Give provider_service_id, or cross_connect_id with vlan; a /30 as peering_cidr; and IPv4 addresses for router_ip and two oracle_tunnel_ips."
  }
}

variable "allow_reclaim" {
  description = "Lets the controller terminate the cluster network, as `railyard reclaim` does when it acts."
  type        = bool
  default     = false
}

variable "extra_policy_statements" {
  description = "Added to the services' policy, before anything that needs it is created."
  type        = list(string)
  default     = []
}

variable "policy_wait_seconds" {
  description = "The time that new policies and tags get to reach the region."
  type        = number
  default     = 60

  validation {
    condition     = var.policy_wait_seconds >= 0 && var.policy_wait_seconds <= 3600
    error_message = "Wait from 0 to 3,600 seconds."
  }
}
