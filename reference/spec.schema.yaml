# `railyard schema spec` prints this as JSON. It guides an editor; `plan` has the last word, and also
# takes other letter cases and spellings of the choices.
$schema: http://json-schema.org/draft-07/schema#
title: A railyard spec
definitions:
  amount: &amount {type: [number, string]}
  amounts: &amounts {type: [number, string, array], items: *amount}
  text: &text {type: [string, number]}
  texts: &texts {type: [string, number, array], items: *text}
  switch: &switch {type: boolean}
  section: &section
    type: [object, "null"]
    additionalProperties: false
    # A quantity's unit may end its key.
    patternProperties:
      "_(s|hours|days|years|usd|kw|bytes|gib|tb|gbps|gbytes_per_s|usd_per_[a-z_]+)$": *amount

  shape: &shape
    <<: *section
    properties:
      name: *text
      layers: {<<: *amount, description: "Transformer layers"}
      hidden: {<<: *amount, description: "The model's width"}
      vocab: {<<: *amount, description: "Tokens in the vocabulary"}
      heads: {<<: *amount, description: "Attention heads"}
      kv_heads: {<<: *amount, description: "Key and value heads; by default as many"}
      head_dim: *amount
      attention: {enum: [mha, gqa, mla]}
      latent: {type: object, description: "Of mla: q_rank, kv_rank, rope_head_dim, v_head_dim"}
      attention_layers: *amount
      gated_attention: *switch
      sliding_window: *amount
      sliding_layers: *amount
      recurrent: {type: object, description: "layers, heads, head_dim, state_size, groups, kind"}
      gated_mlp: {<<: *switch, description: "Three matrices, as in SwiGLU"}
      ffn_hidden: {<<: *amount, description: "The width of a dense MLP"}
      dense_layers: *amount
      experts: {<<: *amount, description: "Routed experts in a layer"}
      experts_active: {<<: *amount, description: "Those that a token uses"}
      expert_layers: *amount
      expert_ffn_hidden: *amount
      shared_expert_ffn_hidden: *amount
      expert_latent: *amount
      expert_groups: *amount
      expert_groups_active: *amount
      tied_embeddings: *switch
      embedding_dim: *amount
      mtp_layers: {<<: *amount, description: "For multi-token prediction"}
      small_tensors: {type: object, description: "Biases and norms"}
  measured: &measured
    <<: *section
    required: [gpu]
    properties:
      gpu: {<<: *text, description: "On which it was measured"}
      step_time: {<<: *amount, description: "Of one micro-batch on one GPU: 0.8s"}
      micro_batch: *amount
      gradient_size: {<<: *amount, description: "5 GB"}
      memory: {<<: *amount, description: "Its peak on one GPU"}
  model: &model
    description: "An id from `railyard catalog models`, a config.json, a size (30B), a shape, or measured work"
    anyOf: [*text, *shape, *measured]

  training: &training
    <<: *section
    description: "The recipe. A list offers choices; nothing else of it is searched"
    properties:
      tokens: {<<: *amount, description: "Over the whole run: 2T. Absent: as many as the budget buys"}
      samples: {<<: *amount, description: "The same, for measured work"}
      sequence_length: {<<: *amounts, description: "8192, 128k"}
      global_batch_seqs: {<<: *amounts, description: "Sequences in one optimizer step"}
      global_batch_tokens: {<<: *amounts, description: "The same in tokens: 4M"}
      precision: {anyOf: [&precision {enum: [bf16, fp16, fp8]}, {type: array, items: *precision}]}
      gradient_precision: {enum: [fp32, bf16]}
      software: {<<: *texts, description: "From `railyard catalog software`: megatron-core"}
      flash_attention: *switch
      lora_rank: {<<: *amount, description: "0 trains all weights"}

  layout: &layout
    <<: *section
    description: "What is left out is searched"
    properties:
      tp: {<<: *amounts, description: "Tensor parallelism"}
      pp: {<<: *amounts, description: "Pipeline stages"}
      vp: {<<: *amounts, description: "Chunks of the model on each stage"}
      cp: {<<: *amounts, description: "Context parallelism"}
      ep: {<<: *amounts, description: "Expert parallelism"}
      dp: {<<: *amounts, description: "Data parallelism"}
      zero: {<<: *amounts, description: "1 shards the optimizer, 2 gradients too, 3 weights too"}
      shard_degree: {<<: *amounts, description: "Ranks that share one sharded copy"}
      micro_batch: {<<: *amounts, description: "Sequences in one forward pass"}
      recompute: {anyOf: [&again {enum: [none, selective, full]}, {type: array, items: *again}]}
      sequence_parallel: {type: [boolean, array], items: *switch}
      memory_headroom: {<<: *amount, description: "Of GPU memory, to leave free: 5%"}

  floors: &floors
    <<: *section
    description: "Bus bandwidths: 400 GB/s"
    properties: {node: *amount, pair: *amount, cluster: *amount}

type: object
additionalProperties: false
properties:
  version: {const: 1}
  name: *text
  model: *model
  training: *training
  layout: *layout
  calibration: {type: string, description: "A profile from `railyard calibrate`"}
  seed: {<<: *amount, description: "Of a mix's replays"}

  goal:
    <<: *section
    properties:
      deadline: {<<: *amount, description: "45 days, 6 weeks"}
      budget: {<<: *amount, description: "The most that the work may cost: $8M"}
      capital_budget: {<<: *amount, description: "The most that a purchase may cost"}
      confidence: {<<: *amount, description: "Of keeping the deadline and the budget: 0.9"}
      minimize: {enum: [cost, time, energy, gpus]}
      start: {type: string, description: "The date of day 0"}
      horizon: {<<: *amount, description: "Over which a mix's runs are submitted"}
      max_wait: {<<: *amount, description: "Of a job that has no limit of its own"}
      on_time: {<<: *amount, description: "The share of each job's runs that must keep its limits"}

  cluster:
    <<: *section
    description: "One value pins a choice, a list offers choices, and what is left out is searched"
    properties:
      gpu: {<<: *texts, description: "From `railyard catalog gpus`"}
      hosting: {<<: *texts, description: "Providers, or owned"}
      offer: {<<: *texts, description: "From `railyard catalog offers`"}
      node: {<<: *texts, description: "Servers to buy, from `railyard catalog nodes`"}
      region: *texts
      pricing: {<<: *texts, description: "on-demand, 1-year, 3-year, spot"}
      nodes: {<<: *amounts, description: "That run the job; spares come on top"}
      gpus: {<<: *amounts, description: "The same, counted in GPUs"}
      max_gpus: *amount
      spare_nodes: *amounts
      host_names: {<<: *texts, description: "gpu[001-064]"}
      address_prefix: {type: string, description: "10.0.0.0/8"}
      cable_map: {type: string, description: "A CSV file of your own cabling"}
      fabric:
        <<: *section
        description: "Of an owned cluster"
        properties:
          kind: {anyOf: [&kind {enum: [infiniband, roce, slingshot, tcp]}, {type: array, items: *kind}]}
          oversubscription: {description: "2, 4:3, or {leaf: 1, spine: 7}"}
          topology:
            anyOf:
              - &topology {enum: [rail-optimised, top-of-rack, rail-only]}
              - {type: array, items: *topology}
          planes: {<<: *amounts, description: "Links into which each adapter splits"}
          nics: {<<: *amounts, description: "Compute adapters of each node"}
          nic_rate: {<<: *amounts, description: "400G"}
          switch: {<<: *text, description: "From `railyard catalog switches`"}
          spine_switch: *text
          breakout: {<<: *amount, description: "Node links that share a leaf's port"}
          extra_links: {<<: *amount, description: "Leaf ports for fabric managers"}
          unit_nodes: {<<: *amount, description: "Nodes under one leaf"}
          parallel_links: {<<: *amount, description: "The most between two switches"}
          grow_to: {<<: *amount, description: "Nodes to leave room for"}
          last_unit: {enum: [whole, trimmed]}

  jobs:
    type: array
    description: "Several workloads, in place of `model` and `training`"
    items:
      <<: *section
      properties:
        name: *text
        model: *model
        training: *training
        layout: *layout
        gpus: *amount
        hours: {<<: *amount, description: "A run's length, in place of a model"}
        sacct: {type: string, description: "A Slurm export, in place of either"}
        columns: *texts
        gpu: {<<: *text, description: "On which the hours were measured"}
        start: {<<: *amount, description: "A date, or a time from day 0"}
        deadline: {<<: *amount, description: "A date, or a time from day 0"}
        max_wait: *amount
        priority: {<<: *amount, description: "Higher goes first"}
        repeat: {type: string, description: "daily, every 2 weeks, 3 a week"}
        until: *amount
        growth: {<<: *amount, description: "30% a year"}

  checkpoint:
    <<: *section
    properties:
      size: {<<: *amount, description: "By default 14 bytes for each trained parameter"}
      interval: {<<: *amount, description: "By default the best"}
      asynchronous: *switch
      overhead: {<<: *amount, description: "The most that saves should add: 2%"}
      write_time: {<<: *amount, description: "The longest that a save should take"}
      read_time: {<<: *amount, description: "The longest that a restart should read"}
      read_once: {<<: *switch, description: "Replicas share a restart's reads"}
      keep: {<<: *amount, description: "On the file system"}
      archive_every: *amount
      keep_archived: {<<: *amount, description: "In the object store"}

  data:
    <<: *section
    properties:
      kind: {enum: [text, image, video]}
      sample_size: *amount
      packed: {<<: *switch, description: "Into large shards"}
      size: {<<: *amount, description: "Of the dataset"}
      epochs: *amount
      read_rate: {<<: *amount, description: "Of the whole job"}
      versions: {<<: *amount, description: "Kept in the object store"}
      headroom: *amount
      cache: {enum: [none, local, nvme-of]}
      backup_share: {<<: *amount, description: "Of the file system's reads"}
      transport: {enum: [tcp, rdma]}
      gpudirect: *switch
      guidance: {enum: [good, better, best], description: "At least this level of NVIDIA's"}
      file_system: {<<: *text, description: "From `railyard catalog storage`"}
      source:
        <<: *section
        description: "Another cloud that holds the dataset"
        properties: {provider: *text, route: {enum: [internet, interconnect]}, link: *amount}

  reliability:
    <<: *section
    properties:
      failures_per_1000_node_days: {<<: *amount, description: "3.79"}
      hardware_share: {<<: *amount, description: "Of stops, those that take a node out"}
      restart: {<<: *amount, description: "Before the checkpoint is read"}
      repair: {<<: *amount, description: "Until a failed node is back"}

  site:
    <<: *section
    description: "The hall of an owned cluster"
    properties:
      facility: *text
      power: {<<: *amount, description: "The most, with cooling: 6 MW"}
      racks: *amount
      floor_m2: *amount
      rack_power: {<<: *amount, description: "40 kW"}
      rack_weight_kg: *amount
      rack_units: *amount
      racks_per_row: *amount
      all_optical: *switch
      redundancy: {enum: ["N", N+1, 2N]}
      feed_power: *amount
      cooling: {enum: [air, rear-door, direct-to-chip, immersion]}
      heat_rejection: {enum: [evaporative, dry]}
      outdoor_c: {<<: *amount, description: "On the hottest day"}
      water_scarce: *switch
      cdu_power: *amount
      cdu_l_per_min: *amount
      pue: *amount
      load: {<<: *amount, description: "The mean draw, as a share of the peak"}
      carbon_kg_per_kwh: *amount

  prices:
    <<: *section
    properties:
      sunk: {<<: *switch, description: "The pinned cluster is paid for"}
      discount: {<<: *amount, description: "Off the list rent of GPUs: 30%"}
      life: {<<: *amount, description: "Of a purchase: 4 years"}
      utilisation: {<<: *amount, description: "The share of that life in which it works"}
      interest_per_year: *amount
      electricity: {<<: *amount, description: "For a kWh"}
      colocation: {<<: *amount, description: "For a kW and a month"}
      staff: {<<: *amount, description: "For an engineer and a year"}
      operations: {<<: *amount, description: "A host's flat fee, for a node and a year"}
      support_per_year: *amount
      installation: *amount
      resale: *amount
      spare_parts: *amount
      leave_out: {<<: *texts, description: "Groups that you have already: [storage, racks]"}

  quotes:
    type: array
    items:
      <<: *section
      required: [name]
      properties:
        name: *text
        offer: *text
        gpu: *text
        per_gpu_hour: *amount
        per_node_hour: *amount
        per_node_month: *amount
        discount: *amount
        list_rate: {<<: *text, description: "The rate that the discount comes off"}
        term: {<<: *amount, description: "Absent: by the hour"}
        min_nodes: *amount
        max_nodes: *amount
        prepayment: {<<: *amount, description: "25%, or $500k"}
        credits: *amount
        credits_expire: *amount
        start: *amount
        lead_time: *amount
        region: *text
        gpus_per_node: *amount
        network: {enum: [infiniband, roce, efa, slingshot, tcpx, tcp, none]}
        node_bandwidth: {<<: *amount, description: "3.2 Tb/s"}
        oversubscription: *amount
        nonblocking_nodes: *amount
        included_storage: *amount
        included_egress: *amount
        egress: {<<: *amount, description: "For each TB beyond that"}
        free_spares: *amount
        availability: {<<: *amount, description: "Of a node: 99.9%"}

  acceptance:
    <<: *section
    description: "The floors that a contract sets; the rest follow from the design"
    properties:
      margin: {<<: *amount, description: "Below every prediction"}
      all_reduce: *floors
      all_gather: *floors
      storage_read: *amount
      storage_write: *amount
      burn_in: {<<: *amount, description: "72 h"}

  deploy:
    <<: *section
    description: "For the files that `emit` writes"
    properties:
      cluster_name: {type: string, pattern: "^[a-z][a-z0-9-]{0,23}$"}
      controller: {<<: *text, description: "The host of Slurm's controller"}
      shared_path: {type: string, description: "Where the file system is mounted"}
      scratch_path: {type: string, description: "Where a node's own drives are mounted"}
      shared_source: {type: string, description: "host:/export"}
      data_path: *text
      tokenizer: *text
      checkpoint_path: *text
      archive: {type: string, description: "An rclone remote: store:bucket/run"}
      program: {<<: *texts, description: "What each rank runs, with your own arguments"}
      image: {type: string, description: "A container"}
      rdma_devices: {<<: *texts, description: "A node's compute adapters, in the order of the rails"}
      socket_interface: *text
      slurm_version: *text
      accounts: {type: object, description: "Slurm's accounts and their shares"}
      tags: {type: object, description: "Cost tags"}
      alert_email: {type: string}
      idle: {<<: *section, properties: {below: *amount, after: *amount}}
      switch_os: {enum: [cumulus, sonic]}

  security:
    <<: *section
    properties:
      admin_networks: {<<: *texts, description: "The prefixes that may reach the bastion"}
      private_link: {<<: *section, properties: {rate: *amount, networks: *texts}}

  catalog:
    type: [object, "null"]
    description: "Changed and added entries, by id; `like` names one to start from"
    additionalProperties: false
    properties:
      gpus: &shelf {type: object}
      nodes: *shelf
      switches: *shelf
      adapters: *shelf
      cables: *shelf
      optics: *shelf
      storage: *shelf
      providers: *shelf
      offers: *shelf
      facilities: *shelf
      models: *shelf
      software: *shelf
