# These only tell people. Nothing here stops or deletes a node.

locals {
  # An alarm can be pending for an hour at most, so the query's window covers the rest.
  idle_pending_minutes = min(var.idle.after_minutes, 60)
  idle_window_minutes  = max(var.idle.after_minutes - 60, 1)
  idle_window          = local.idle_window_minutes <= 60 ? "${local.idle_window_minutes}m" : "${ceil(local.idle_window_minutes / 60)}h"

  # From Oracle's own agent.
  gpu_alarms = {
    # grouping() makes one series of all GPUs, so an idle spare raises nothing.
    gpus-idle = {
      namespace       = "gpu_infrastructure_health"
      query           = "GpuUtilization[${local.idle_window}].grouping().max() < ${var.idle.below_percent}"
      pending_minutes = local.idle_pending_minutes
      severity        = "WARNING"
      body            = "Every GPU of ${var.name} that reports has been idle for ${var.idle.after_minutes} minutes, and is still billed."
    }
    node-silent = {
      namespace       = "gpu_infrastructure_health"
      query           = "GpuUtilization[1m].groupBy(resourceId).absent()"
      pending_minutes = 15
      severity        = "WARNING"
      body            = "A node of ${var.name} has stopped reporting its GPUs, so the idle alarm cannot see it."
    }
  }

  # railyard's agents post 1 for a node that they have seen to be idle, and otherwise 0. Each node
  # counts once, so one that is busy, silent or unreadable keeps the sum short.
  agent_alarms = {
    cluster-idle = {
      namespace       = "railyard"
      query           = "(NodeIdle[5m].min() > 0).grouping().sum() >= ${length(var.node_names)}"
      pending_minutes = 5
      severity        = "CRITICAL"
      body            = "Every node of ${var.name} has been idle for ${var.idle.after_minutes} minutes, and is still billed."
    }
    node-hung = {
      namespace       = "railyard"
      query           = "NodeHung[5m].grouping().max() > 0"
      pending_minutes = 5
      severity        = "CRITICAL"
      body            = "A job on ${var.name} keeps its GPUs busy and does no work."
    }
  }
}

resource "oci_ons_notification_topic" "alerts" {
  compartment_id = var.compartment_id
  name           = "${var.name}-alerts"
  freeform_tags  = var.tags
}

resource "oci_ons_subscription" "email" {
  count          = var.alert_email != null ? 1 : 0
  compartment_id = var.compartment_id
  topic_id       = oci_ons_notification_topic.alerts.id
  protocol       = "EMAIL"
  endpoint       = var.alert_email
}

resource "oci_monitoring_alarm" "cluster" {
  for_each                     = merge(local.gpu_alarms, local.package_sha256 == null ? {} : local.agent_alarms)
  compartment_id               = var.compartment_id
  metric_compartment_id        = var.compartment_id
  display_name                 = "${var.name}-${each.key}"
  namespace                    = each.value.namespace
  query                        = each.value.query
  pending_duration             = "PT${each.value.pending_minutes}M"
  body                         = each.value.body
  severity                     = each.value.severity
  message_format               = "ONS_OPTIMIZED"
  repeat_notification_duration = "PT4H"
  destinations                 = [oci_ons_notification_topic.alerts.id]
  is_enabled                   = true
}

resource "oci_budget_budget" "cluster" {
  count          = var.monthly_budget != null ? 1 : 0
  compartment_id = local.tenancy_id
  display_name   = var.name
  amount         = var.monthly_budget
  reset_period   = "MONTHLY"
  target_type    = "COMPARTMENT"
  targets        = [var.compartment_id]
}

resource "oci_budget_alert_rule" "cluster" {
  for_each       = var.monthly_budget != null ? { ACTUAL = 100, FORECAST = 110 } : {}
  budget_id      = oci_budget_budget.cluster[0].id
  display_name   = "${var.name}-${lower(each.key)}"
  type           = each.key
  threshold_type = "PERCENTAGE"
  threshold      = each.value
  recipients     = var.alert_email
  message        = "The ${lower(each.key)} spend of ${var.name} this month is above its design's."
}
