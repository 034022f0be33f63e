"""A small clean file of every kind that users give, with a command that reads it."""

import json
from dataclasses import dataclass

import benchmark_logs as logs
import bills
import node_reports as reports
import terraform_plans

FILE = "{}"


@dataclass
class Sample:
    name: str
    text: str
    command: tuple = ("inspect", FILE)

    def run(self, railyard, content, name=None, code=0):
        """The command's result for a file with `content`."""
        return self.run_on(railyard, railyard.write(name or self.name, content).name, code)

    def run_on(self, railyard, path, code=0):
        if "design.json" in self.command and not (railyard.folder / "design.json").exists():
            railyard.run("plan", railyard.write("clean.yaml", SPEC), "-o", "design.json")
        return railyard.json(*(path if word == FILE else word for word in self.command), code=code)


SPEC = """name: café
model: llama3-8b
training:
  tokens: 100B
  sequence_length: 4096
  global_batch_seqs: 256
cluster:
  gpu: h100-sxm
  hosting: nebius
  nodes: 2
layout: {tp: 2, pp: 1, cp: 1, zero: 1, micro_batch: 1}
"""
CONFIG = {"model_type": "llama", "hidden_size": 4096, "intermediate_size": 14336,
          "num_hidden_layers": 32, "num_attention_heads": 32, "num_key_value_heads": 8,
          "vocab_size": 128256, "tie_word_embeddings": False}
RUNS = (
    "id,framework,year,layers,hidden,ffn_hidden,heads,kv_heads,head_dim,vocab,gated_mlp,"
    "tied_embeddings,experts,experts_active,expert_ffn_hidden,shared_expert_ffn_hidden,"
    "dense_layers,mtp_layers,attention,gpu,gpus,gpus_per_node,nvlink_domain,net_gbps_per_node,"
    "net_kind,precision,flash_attention,seq_len,global_batch_seqs,micro_batch,tp,pp,vp,cp,ep,dp,"
    "zero,sequence_parallel,recompute,step_time_s\n" + "".join(
        f"run-{tp},megatron-core,2024,32,4096,14336,32,8,128,128256,true,false,0,0,0,0,32,0,gqa,"
        f"h100-sxm,16,8,8,3200,infiniband,bf16,true,4096,256,1,{tp},1,1,1,1,{16 // tp},1,false,"
        f"none,{time}\n" for tp, time in ((1, 7.125), (2, 8.5), (4, 9.875))))
COLLECTIVES = (
    "gpu,nodes,gpus_per_node,net_kind,net_gbps_per_node,in_network_reduction,collective,bytes,"
    "time_us\n" + "".join(f"h100-sxm,2,8,infiniband,3200,none,all_reduce,{size},{time}\n"
                          for size, time in ((1024, 23.125), (1048576, 81.5), (1 << 30, 4410.25))))
FLOWS = "src,dst,bytes,start_s\n0,2,1000000000,0\n1,2,2500000,0.125\n3,0,4096,1.375\n"
FAULTS = [{"node_id": node, "event_time": day + length * ends,
           "event_type": "fault_end" if ends else "fault_start"}
          for node, day, length in (("a", 0.5, 0.25), ("b", 2.25, 1)) for ends in (0, 1)]
BILL = bills.table([bills.charge("1.624", 1, ServiceName="Café"), bills.charge("1234.5", 13),
                    bills.charge("-0.125", 32, ChargeCategory="Credit")])
JOBS = bills.sacct(bills.job(101, 13, 2, 8, user="zoë"), bills.job(102, 14, 30, 16))

IBNETDISCOVER = (
    '# Topology file: generated on Mon Mar  1 14:06:12 2027\n\ndevid=0xd2f2\n'
    'Switch\t65 "S-0000000000001000"\t\t# "leaf01" enhanced port 0 lid 1 lmc 0\n' + "".join(
        f'[{n}]\t"H-000000000000200{n}"[1](200{n}) \t\t# "gpu00{n} mlx5_0" lid {n + 1} 4xNDR\n'
        for n in (1, 2)) + "".join(
        f'\ndevid=0x1021\nCa\t1 "H-000000000000200{n}"\t\t# "gpu00{n} mlx5_0"\n[1](200{n}) \t'
        f'"S-0000000000001000"[{n}]\t\t# lid {n + 1} lmc 0 "leaf01" lid 1 4xNDR\n' for n in (1, 2)))
LINK = "==( 4X        106.25 Gbps Active/  LinkUp)==>"
IBLINKINFO = (
    f'CA: gpu001 mlx5_0:\n      0x0000000000002001  2  1[  ] {LINK}  1  1[  ] "leaf01" ( )\n'
    f'Switch: 0x0000000000001000 leaf01:\n   1  1[  ] {LINK}  2  1[  ] "gpu001 mlx5_0" ( )\n')
IBSTAT = ("CA 'mlx5_0'\n\tCA type: MT4129\n\tNumber of ports: 1\n\tPort 1:\n\t\tState: Active\n"
          "\t\tPhysical state: LinkUp\n\t\tRate: 400\n\t\tPort GUID: 0x0000000000002001\n"
          "\t\tLink layer: InfiniBand\n")
FIO = ("fio-3.33\nseq: (g=0): rw=read, bs=(R) 1024KiB-1024KiB\n"
       "seq: (groupid=0, jobs=1): err= 0: pid=7: Mon Mar  1 14:06:12 2027\n"
       "  read: IOPS=2048, BW=2048MiB/s (2147MB/s)(120GiB/60001msec)\n\n"
       "Run status group 0 (all jobs):\n"
       "   READ: bw=2048MiB/s (2147MB/s), io=120GiB (129GB), run=60001-60001msec\n")

# What tools print, by the name of its format.
OUTPUTS = {
    "ibnetdiscover": IBNETDISCOVER,
    "iblinkinfo": IBLINKINFO,
    "ibstat": IBSTAT,
    "perfquery": "# Port counters: Lid 4 port 1\nSymbolErrorCounter:....7\nVL15Dropped:....0\n"
                 "PortRcvPkts:....9\n",
    "ibqueryerrors": 'Errors for 0x1000 "leaf01"\n'
                     "   GUID 0x1000 port 1: [SymbolErrorCounter == 500]\n\n"
                     "## Summary: 3 nodes checked, 1 bad nodes found\n"
                     "##          4 ports checked, 1 ports have errors beyond threshold\n",
    "lldpctl": "lldp.eth0.via=LLDP\nlldp.eth0.chassis.mac=02:00:00:00:00:01\n"
               "lldp.eth0.chassis.name=leaf01\nlldp.eth0.port.ifname=swp1\n",
    "topology.conf": "SwitchName=leaf01 Nodes=gpu[001-004]\nSwitchName=top Switches=leaf01\n",
    "nccl-tests": logs.nccl_log(["gpu001", "gpu002"], {1 << 20: 20.5, 1 << 30: 450.25}, gpus=1),
    "fio": FIO,
    "fio.json": logs.fio_json(("read", 2.5)),
    "ior": logs.ior_log(2, 10, 20),
    "gdsio": logs.gdsio_log(10, 20),
    "gdscheck": logs.gdscheck_log(),
    "nvidia-smi.xml": reports.smi_xml(1),
    "nvidia-smi.csv": reports.smi_csv(2),
    "nvidia-smi-list": reports.smi_list(2),
    "nvidia-smi-topology": reports.topology(2),
    "amd-smi.json": reports.amd_smi("static", 1),
    "amd-smi-topology.json": reports.amd_smi("topology", 2),
    "rocm-smi.json": reports.rocm_smi(1),
    "dcgm-exporter": reports.dcgm_metrics(2),
    "dcgmi-diag.json": reports.dcgm_diag(1),
    "kernel-log": reports.CLEAN_LOG + "[   12.000000] NVRM: Xid (PCI:0000:9b:00): 79, pid=20, "
                                      "name=python, GPU has fallen off the bus.\n",
    "burn-in": reports.burn_in(),
    "acceptance-steps": "nodes/gpu001/topo.txt\tok\nnodes/gpu002\twent down\n",
    "scontrol": "NodeName=gpu001 Arch=x86_64\n   CPUAlloc=8 CPUTot=112\n   Gres=gpu:h100:8\n"
                "   State=MIXED\n   AllocTRES=cpu=8,gres/gpu=2\n   CurrentWatts=0 AveWatts=0\n",
}
PLAN = terraform_plans.plan({"oci_core_vcn": {"cidr_blocks": ["10.0.0.0/16"]}})
FABRIC = ("--leaves", "2", "--hosts-per-leaf", "2", "--spines", "2", "--link", "400Gb/s")

SAMPLES = {name: Sample(name, text) for name, text in OUTPUTS.items()} | {
    sample.name: sample for sample in [
        Sample("spec.yaml", SPEC, ("estimate", FILE)),
        Sample("config.json", json.dumps(CONFIG, indent=2) + "\n", ("model", FILE)),
        Sample("runs.csv", RUNS, ("estimate", "--runs", FILE)),
        Sample("collectives.csv", COLLECTIVES, ("estimate", "--collectives", FILE)),
        Sample("flows.csv", FLOWS, ("simulate", "flows", FILE, *FABRIC)),
        Sample("faults.json", json.dumps(FAULTS, indent=2) + "\n",
               ("simulate", "run", "design.json", "--faults", FILE, "--fault-nodes", "4")),
        Sample("bill.csv", BILL, ("spend", FILE)),
        Sample("sacct.txt", JOBS, ("spend", FILE)),
        Sample("plan.json", json.dumps(PLAN, indent=2) + "\n", ("audit", FILE)),
    ]}
