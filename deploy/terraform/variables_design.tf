# What the design decides. railyard writes these into terraform.tfvars.json.

variable "name" {
  description = "Begins the name of every resource."
  type        = string

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{0,23}$", var.name))
    error_message = "A name has at most 24 lower-case letters, digits and hyphens, and begins with a letter."
  }
}

variable "shape" {
  description = "Of the GPU nodes."
  type        = string

  validation {
    condition     = can(regex("^(BM|VM)\\.GPU(\\.(A10|A100-v2|B4|L40S|H100|H100T|H200|B200|B300|GB200(-v[23])?|GB300|MI300X|MI355X)|4)\\.[1248]$", var.shape))
    error_message = "This is not a GPU shape that the module knows, such as BM.GPU.H100.8."
  }
}

variable "placement" {
  description = "How the nodes are launched."
  type        = string

  validation {
    condition     = contains(["cluster-network", "gpu-memory-clusters", "instances"], var.placement)
    error_message = "The placement is cluster-network, gpu-memory-clusters or instances."
  }
}

variable "node_names" {
  description = "As in slurm.conf, with the spares. There is one GPU node for each."
  type        = list(string)

  validation {
    condition     = length(var.node_names) > 0 && length(toset(var.node_names)) == length(var.node_names)
    error_message = "Give at least one node, and each name once."
  }
  validation {
    condition     = alltrue([for name in var.node_names : can(regex("^[A-Za-z]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?$", name))])
    error_message = "A host name in OCI has at most 63 letters, digits and hyphens, and begins with a letter."
  }
}

variable "nodes_per_rack" {
  description = "Of one GPU memory cluster, which is one NVLink domain."
  type        = number
  default     = 18

  validation {
    condition     = contains(range(1, 19), var.nodes_per_rack)
    error_message = "A GPU memory fabric has from 1 to 18 hosts."
  }
}

variable "controller" {
  description = "The VM for Slurm, Prometheus and logins."
  type        = object({ name = string, shape = string, ocpus = number })

  validation {
    condition     = can(regex("^[A-Za-z]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?$", var.controller.name)) && !contains(var.node_names, var.controller.name)
    error_message = "The controller needs a host name of its own, of letters, digits and hyphens."
  }
  validation {
    condition     = can(regex("^VM\\.Standard[A-Z0-9.]+\\.Flex$", var.controller.shape)) && contains(range(1, 65), var.controller.ocpus)
    error_message = "The controller is a flexible shape, such as VM.Standard.E5.Flex, with 1 to 64 OCPUs."
  }
}

variable "vcn_cidr" {
  description = "Its first half holds the hosts."
  type        = string

  validation {
    condition     = can(cidrnetmask(var.vcn_cidr)) && can(regex("^(10|172\\.(1[6-9]|2[0-9]|3[01])|192\\.168)\\.[0-9.]+/(1[6-9]|2[0-2])$", var.vcn_cidr)) && try(cidrsubnet(var.vcn_cidr, 0, 0) == var.vcn_cidr, false)
    error_message = "Give a private IPv4 network from /16 to /22, such as 172.16.0.0/16."
  }
  validation {
    condition     = !can(regex("^10\\.(22[4-9]|23[0-9])\\.", var.vcn_cidr))
    error_message = "OCI gives the RDMA interfaces addresses in 10.224.0.0/12."
  }
  validation {
    # OCI keeps three addresses of a subnet, and the controller takes one.
    condition     = try(pow(2, 31 - split("/", var.vcn_cidr)[1]) >= length(var.node_names) + 4, true)
    error_message = "Half of this network is too small for the nodes."
  }
}

variable "admin_networks" {
  description = "The public addresses that may reach the bastion."
  type        = list(string)
  default     = []

  validation {
    condition     = length(var.admin_networks) <= 20 && alltrue([for cidr in var.admin_networks : can(cidrnetmask(cidr)) && try(split("/", cidr)[1] >= 8, false)])
    error_message = "Give up to 20 IPv4 networks, such as 203.0.113.0/24, none wider than /8 and never 0.0.0.0/0."
  }
}

variable "ports" {
  description = "The first and last TCP port of each service, as in Slurm's files."
  type        = map(tuple([number, number]))

  validation {
    condition     = alltrue([for range in values(var.ports) : range[0] >= 1024 && range[0] <= range[1] && range[1] <= 65535])
    error_message = "Ports run upwards, from 1,024 to 65,535."
  }
}

variable "lustre" {
  description = "The shared file system, if it is Lustre."
  type        = object({ capacity_gb = number, mb_per_s_per_tb = number })
  default     = null

  validation {
    condition     = var.lustre == null || try(contains([125, 250, 500, 1000], var.lustre.mb_per_s_per_tb), false)
    error_message = "Lustre's tiers are 125, 250, 500 and 1000 MB/s for each TB."
  }
  validation {
    condition     = var.lustre == null || try(var.lustre.capacity_gb >= 31200 && var.lustre.capacity_gb % (var.lustre.capacity_gb > 124800 ? 41600 : 10400) == 0, false)
    error_message = "Lustre grows from 31,200 GB in steps of 10,400, and above 124,800 GB in steps of 41,600."
  }
}

variable "file_storage" {
  description = "The shared file system, if it is File Storage."
  type        = object({ mount_targets = number, gbps = number })
  default     = null

  validation {
    condition     = var.file_storage == null || try(contains([1, 20, 40, 80], var.file_storage.gbps) && var.file_storage.mount_targets >= 1 && var.file_storage.mount_targets % 1 == 0, false)
    error_message = "Give one mount target or more, of 1, 20, 40 or 80 Gb/s."
  }
  validation {
    condition     = var.file_storage == null || var.lustre == null
    error_message = "Choose File Storage or Lustre: the hosts mount one shared file system."
  }
}

variable "private_link" {
  description = "A FastConnect line, and the networks at your site that it reaches."
  type        = object({ gbps = number, networks = list(string) })
  default     = null

  validation {
    condition     = var.private_link == null || try(contains(range(1, 401), var.private_link.gbps) && contains(range(1, 11), length(var.private_link.networks)), false)
    error_message = "A private link has 1 to 400 Gb/s, and 1 to 10 networks at your site."
  }
  validation {
    # Two networks overlap if they agree within the shorter prefix.
    condition = alltrue([for cidr in try(var.private_link.networks, []) : try(
      can(cidrnetmask(cidr)) && split("/", cidr)[1] >= 8 && length(distinct([
        for network in [cidr, var.vcn_cidr] :
        cidrhost("${split("/", network)[0]}/${min(split("/", cidr)[1], split("/", var.vcn_cidr)[1])}", 0)
      ])) == 2,
    false)])
    error_message = "Your site's networks must be IPv4, no wider than /8, and apart from vcn_cidr."
  }
}

variable "monthly_budget" {
  description = "In your account's currency. The design's figure is in US dollars. With null, there is no budget."
  type        = number

  validation {
    condition     = var.monthly_budget == null || try(var.monthly_budget >= 1 && var.monthly_budget % 1 == 0, false)
    error_message = "A budget is a whole amount of 1 or more."
  }
}

variable "idle" {
  description = "The idle alarms fire once every GPU has been less busy than this for that long."
  type        = object({ below_percent = number, after_minutes = number })

  validation {
    condition     = var.idle.below_percent > 0 && var.idle.below_percent <= 50 && var.idle.after_minutes >= 1 && var.idle.after_minutes <= 1500 && var.idle.after_minutes % 1 == 0
    error_message = "Idle is below 50% at most, for 1 to 1,500 whole minutes."
  }
}

variable "alert_email" {
  description = "Gets the alarms and the budget's alerts."
  type        = string
  default     = null

  validation {
    condition     = var.alert_email == null || can(regex("^[^@\\s,]+@[^@\\s,]+$", var.alert_email))
    error_message = "Give one e-mail address."
  }
}

variable "tags" {
  description = "Free-form tags for all that is billed."
  type        = map(string)
  default     = {}

  validation {
    condition     = length(var.tags) <= 10 && alltrue([for key, value in var.tags : can(regex("^[!-\\-/-~]{1,100}$", key)) && length(value) <= 256])
    error_message = "OCI takes 10 tags. A key has up to 100 ASCII characters, with no space or period, and a value up to 256."
  }
}
