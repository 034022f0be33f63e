name: rented-run
model: llama3-8b
training: {tokens: 500B, sequence_length: 8192, global_batch_seqs: 512, precision: bf16}
goal: {deadline: 30 days, budget: $2M, confidence: 0.9, minimize: cost}
cluster: {gpu: [h100-sxm, h200], hosting: oci}
layout: {tp: [1, 2]}
prices: {discount: 30%}
calibration: ../profile.json
deploy: {cluster_name: rented, archive: "store:bucket/run", tags: {team: research}}
security: {admin_networks: [192.0.2.0/24]}
