# A spec for `railyard plan`. Only `model` and `training.tokens` are needed.
# For completion in an editor, save `railyard schema spec > spec.schema.json` beside this file.
# yaml-language-server: $schema=spec.schema.json
name: my-run

# An id from `railyard catalog models`, the path of a Hugging Face config.json, or a size: 30B.
model: llama3-8b

training:
  tokens: 1T                 # or leave it out, to plan for as many as `goal.budget` buys
  # The recipe is yours, and is never changed. The batch limits how many GPUs can share a step.
  sequence_length: 8192
  global_batch_seqs: 512
  precision: bf16            # or fp8; a list such as [bf16, fp8] offers both
  software: megatron-core    # see `railyard catalog software`

goal:
  deadline: 30 days
  # budget: $400k
  confidence: 0.9            # the chance of keeping to both
  minimize: cost             # or time, energy, gpus

# What is left out here is searched. One value pins a choice, and a list offers choices.
# cluster:
#   gpu: [h100-sxm, h200, b200]   # see `railyard catalog gpus`
#   hosting: [oci, aws, owned]    # a purchase is recommended only if you list `owned`

# Prices are list prices until you give your own.
# prices:
#   discount: 25%

# The limits of your hall, if you buy.
# site:
#   power: 2 MW
#   rack_power: 40 kW
