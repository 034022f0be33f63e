"""For every alert, readings that must fire it and readings just short of that.

A series' values are in promtool's notation, one a minute. Each design has two nodes and no spare.
"""

from dataclasses import dataclass, field

BLANK = 9223372036854775794  # DCGM's "no value"
MOUNT = "/mnt/$(x) {{ .y }} [[z]] \"q\""
GPU = {"node": "a", "gpu": "0"}
PORT = {"node": "a", "device": "mlx5_0"}
NODE = {"node": "a"}


def spec(cluster, **deploy):
    return {"name": "run {{ .x }}", "model": "llama3-8b", "training": {"tokens": "10B"},
            "cluster": {"nodes": 2, "spare_nodes": 0, **cluster},
            "deploy": {"shared_path": MOUNT, "idle": {"below": 0.1, "after": "20min"}, **deploy}}


DESIGNS = {
    "infiniband": spec({"node": "dgx-h100"}, rdma_devices=[f"mlx5_{i}" for i in range(8)],
                       alert_email="ops@example.com"),
    "roce": spec({"node": "dgx-b200", "fabric": {"kind": "roce"}}),
    "amd": spec({"offer": "BM.GPU.MI300X.8"}),
}


@dataclass
class Case:
    alert: str
    labels: dict
    firing: dict
    quiet: dict
    minutes: int = 40
    more_firing: list = field(default_factory=list)
    more_quiet: list = field(default_factory=list)


def series(metric, **labels):
    quoted = (f'{name}="' + str(value).replace('"', '\\"') + '"' for name, value in labels.items())
    return metric + "{" + ",".join(quoted) + "}"


def steady(value):
    return f"{value}x60"


def rising(each_minute):
    return f"0+{each_minute}x60"


def up(job, value=1):
    return {series("up", node="a", job=job): steady(value)}


def gpus(metric, values, node="a", count=8):
    return {series(metric, node=node, gpu=gpu): values for gpu in range(count)}


def on_gpu(alert, metric, firing, quiet, **more):
    name = series(metric, **GPU)
    return Case(alert, GPU, {name: firing}, {name: quiet}, **more)


def on_port(alert, metric, firing, quiet, **more):
    name = series(metric, **PORT)
    return Case(alert, PORT, {name: firing}, {name: quiet}, **more)


def nvidia_cases(blackwell):
    def xid(values):
        return {series("DCGM_FI_DEV_XID_ERRORS", **GPU): values}

    def reasons(value):
        return {series("DCGM_FI_DEV_CLOCKS_EVENT_REASONS", **GPU): steady(value)}

    retrains, retries = (
        ("COUNT_LINK_RECOVERY_EVENTS", "COUNT_RX_ERRORS") if blackwell
        else ("RECOVERY_ERROR_COUNT_TOTAL", "REPLAY_ERROR_COUNT_TOTAL"))
    return [
        Case("GpuXidFatal", GPU | {"xid": "79"}, xid("0x9 79x50"), xid("0x9 13x50"),
             more_firing=[xid("0x9 79 45x50")], more_quiet=[xid(steady(BLANK))]),
        Case("GpuXid", GPU | {"xid": "31"}, xid("0x34 31x25"), xid(steady(31)),
             more_quiet=[xid("0x34 43x25"), xid("0x34 79x25")]),
        on_gpu("GpuRemapFailed", "DCGM_FI_DEV_ROW_REMAP_FAILURE", steady(1), steady(BLANK)),
        on_gpu("GpuRemapPending", "DCGM_FI_DEV_ROW_REMAP_PENDING", steady(1), steady(0)),
        on_gpu("GpuEccUncorrected", "DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", steady(2), steady(BLANK)),
        on_gpu("GpuEccCorrected", "DCGM_FI_DEV_ECC_SBE_VOL_TOTAL", rising(50), f"0x30 {BLANK}x30"),
        Case("GpuThrottled", GPU, reasons(0x44), reasons(0x4),
             more_firing=[reasons(0x8), reasons(0x20), reasons(0x80)],
             more_quiet=[reasons(0x111), reasons(BLANK)]),
        on_gpu("GpuPcieErrors", "DCGM_FI_DEV_PCIE_REPLAY_COUNTER", rising(10), rising(5)),
        on_gpu("GpuLinkErrors", "DCGM_FI_DEV_NVLINK_" + retries, rising(10), rising(5),
               more_firing=[{series("DCGM_FI_DEV_NVLINK_" + retrains, **GPU): "0x35 1x25"}]),
    ]


def amd_cases():
    def hot(share):
        causes = {"processor_hot": 0, "socket_thermal": 0, "hbm_thermal": share}
        return {series("gpu_violation_current_accumulated_counter", **GPU): rising(1000)} | {
            series(f"gpu_violation_{cause}_residency_accumulated", **GPU): rising(1000 * part)
            for cause, part in causes.items()}

    return [
        on_gpu("GpuUnhealthy", "gpu_health", steady(0), steady(1)),
        on_gpu("GpuEccUncorrected", "gpu_ecc_uncorrect_total", steady(1), steady(0)),
        on_gpu("GpuEccCorrected", "gpu_ecc_correct_total", rising(50), rising(10)),
        Case("GpuThrottled", GPU, hot(0.3), hot(0.1)),
        on_gpu("GpuPcieErrors", "pcie_replay_count", rising(10), rising(5)),
        on_gpu("GpuLinkErrors", "gpu_ecc_uncorrect_xgmi_wafl", "0x35 1x25", steady(1)),
    ]


def node_cases(temperature, busy):
    healthy = gpus(temperature, steady(60))
    both = healthy | gpus(temperature, steady(60), "b")
    one_idle = gpus(busy, steady(9))
    all_idle = one_idle | gpus(busy, steady(0), "b")
    last_gpu = series(busy, node="b", gpu=7)
    return [
        Case("NodeSilent", NODE | {"job": "gpu"}, up("gpu", 0), up("gpu") | up("railyard", 0)),
        Case("GpuMissing", NODE, gpus(temperature, steady(60), count=7), healthy | up("gpu"),
             more_firing=[up("gpu")], more_quiet=[up("gpu", 0)]),
        Case("TooFewNodes", {}, healthy, both, more_firing=[up("gpu", 0)]),
        Case("ClusterIdle", {}, all_idle, all_idle | {last_gpu: steady(11)}, more_quiet=[
            one_idle,  # the other node is silent
            all_idle | {last_gpu: "0x25 stale"},  # one GPU has stopped reporting
            all_idle | {last_gpu: "0x24 90 0x35"}]),  # for less than `deploy.idle.after`
        Case("NodesIdle", {}, one_idle, gpus(busy, steady(11)),
             more_quiet=[up("gpu", 0), gpus(busy, steady(0), count=7)]),
    ]


def ports(count, last_rate=50e9, first=0):
    found = {}
    for index in range(first, first + count):
        labels = {"node": "a", "device": f"mlx5_{index}", "port": 1}
        found[series("node_infiniband_state_id", **labels)] = steady(4)
        found[series("node_infiniband_rate_bytes_per_second", **labels)] = steady(
            last_rate if index == first + count - 1 else 50e9)
    return found


def fabric_cases(name):
    # These have a value every five minutes, for a day and a half.
    day_and_a_half = {"minutes": 2150}

    def growing(before, after):
        return f"0+{before}x400 {401 * before}+{after}x40"

    cases = [
        on_port("InterfaceErrors", "node_network_receive_errs_total", rising(1), rising(0.5)),
        Case("PortMissing", NODE, ports(7), ports(8), more_firing=[ports(8, 25e9), up("node")]),
        on_port("PortDown", "node_infiniband_state_id", "4x20 1x40", steady(1)),
        on_port("LinkFlapping", "node_infiniband_link_downed_total", "0x9 1x9 2x40", "0x9 1x50"),
        on_port("LinkErrors", "node_infiniband_port_errors_received_total", rising(1), steady(99)),
    ]
    if name == "infiniband":
        cases[1].more_firing.append(ports(8, first=1))  # the eighth is a storage adapter
        cases.append(on_port("LinkErrorsDrifting", "node_infiniband_symbol_error_total",
                             growing(1, 50), growing(50, 50), **day_and_a_half))
    else:
        bits = "node_ethtool_received_corrected_bits_phy"
        pauses_sent = "node_ethtool_transmitted_prio3_pause_duration"
        cases += [
            on_port("LinkErrorsDrifting", bits, growing(10**6, 10**8), growing(10**8, 10**8),
                    more_quiet=[{series(bits, **PORT): growing(1, 1000)}], **day_and_a_half),
            on_port("PfcStorm", "node_ethtool_received_prio3_pause_duration", rising(18e6),
                    rising(6e6), more_firing=[{series(pauses_sent, **PORT): rising(6e7)}]),
        ]
    if name != "amd":
        labels = {"node": "a", "interface": "eth2"}
        light = series("transceiver_exporter_laser_rx_power_milliwatts", laser_index=2, **labels)
        cases.append(Case("OpticDimming", labels, {light: "1.2x400 0.7x40"},
                          {light: "1.2x400 0.9x40"}, **day_and_a_half))
    return cases


def work_cases(design, busy):
    mount = {"mountpoint": MOUNT}
    tier = next(tier for tier in design["storage"]["tiers"] if tier["kind"] == "file-system")
    needed = tier["needed"]["capacity_bytes"]
    room = max(design["storage"]["checkpoint_bytes"], 0.05 * needed)

    def file_system(what, size):
        return {series(f"node_filesystem_{what}_bytes", **NODE, **mount): steady(int(size))}

    def waiting(share, percent_busy):
        return gpus(busy, steady(percent_busy)) | {
            series("node_pressure_io_waiting_seconds_total", **NODE): rising(60 * share)}

    job = {"job_id": "7", "user": "u"}

    def step(factor, name="run-x"):
        return {series("railyard_job_step_seconds", job_name=name, **job, **NODE):
                steady(round(factor * design["step"]["time_high_s"], 4))}

    interval = round(design["run"]["checkpoint_interval_s"])
    minutes = 2 * interval // 60 + 60

    def saved(times, percent_busy=98):
        readings = {"railyard_checkpoint_timestamp_seconds": times}
        for node in "ab":
            readings |= gpus(busy, f"{percent_busy}x{minutes}", node, count=1)
        return readings

    # These series have a value every five minutes.
    on_time = " ".join(str(at // interval * interval) for at in range(0, 60 * minutes + 1, 300))
    return [
        Case("CheckpointStale", {}, saved(f"0x{minutes}"), saved(on_time), minutes=minutes,
             more_quiet=[saved(f"0x{minutes}", percent_busy=0)]),
        Case("StorageUnmounted", NODE, up("node"), up("node") | file_system("size", needed)),
        Case("StorageTooSmall", mount, file_system("size", needed / 2),
             file_system("size", needed)),
        Case("StorageFull", mount, file_system("avail", 0.9 * room),
             file_system("avail", 1.1 * room)),
        Case("StorageStarved", NODE, waiting(0.4, 40), waiting(0.4, 98),
             more_quiet=[waiting(0.02, 40)]),
        Case("JobSlow", job, step(1.02), step(0.98), more_quiet=[step(3, "another")]),
    ]


def agent_cases():
    def state(name, values=steady(1)):
        return {series("railyard_node_state", state=name, **NODE): values}

    def quiet_for(values):
        return {series("railyard_node_idle_seconds", **NODE): values}

    job = {"job_id": "7", "user": "u"}

    def cost(values, **labels):
        return {series("railyard_idle_cost_usd_total", **NODE, **job | labels): values}

    def scraped(values):
        return {series("up", job="railyard", **NODE): values}

    fault = series("railyard_node_fault", code="xid-fault", **NODE)
    loss = series("railyard_job_loss", **job, **NODE)
    return [
        Case("NodeFaulty", NODE | {"code": "xid-fault"}, {fault: steady(1)},
             {fault: "1x30 stale"}),
        Case("NodeHung", NODE, state("hung"), state("hung", steady(0)) | state("busy")),
        Case("NodeUnknown", NODE, state("unknown") | quiet_for(steady(0)),
             state("unknown") | quiet_for(rising(60)),
             more_quiet=[state("unknown", "0x30 1x30") | quiet_for(steady(0))]),
        Case("AgentSilent", NODE, scraped("1x20 0x40"), scraped(steady(0)),
             more_quiet=[scraped("1x35 0x25")]),
        Case("JobIdle", job, state("idle") | cost(rising(1)),
             state("idle", steady(0)) | cost(rising(1)),
             more_quiet=[state("idle") | cost(steady(9)),
                         state("idle") | cost(rising(1), job_id="", user="")]),
        Case("JobLossNan", job, {loss: "2.5x20 " + "NaN " * 40}, {loss: "2.5x20 NaN 2.5x40"}),
    ]


def cases_for(name, design):
    amd = name == "amd"
    temperature, busy = (("gpu_junction_temperature", "gpu_gfx_activity") if amd
                         else ("DCGM_FI_DEV_GPU_TEMP", "DCGM_FI_DEV_GPU_UTIL"))
    return [*(amd_cases() if amd else nvidia_cases(blackwell=name == "roce")),
            *node_cases(temperature, busy), *fabric_cases(name), *work_cases(design, busy),
            *agent_cases()]
