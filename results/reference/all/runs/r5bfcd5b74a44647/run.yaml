format_version: 1
protocol: "clr17"
preset: "SEAL8192-1"
large_size: 16777216
small_sizes: [5535]
synthetic: true
item_bits: 32
parameters:
  fhe.coeff_bits: [49, 49, 49, 49, 22]
  fhe.flooding_bits: 48
  fhe.plain_modulus: 8519681
  fhe.ring_degree: 8192
  hashing.bins: 8192
  hashing.functions: 3
  hashing.max_evictions: 1024
  options.item_slots: 1
  options.output: "small"
  options.partitions: 128
  options.window: 2
threads:
  large: 1
  small: 1
sets:
  large: "sa9ddf47b25e8561"
  small: ["sfd4a65c584d15ad"]
link:
  up: 1000000.0
  down: 1000000.0
  rtt: 0.08
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "2f8409e1b3af3393fc953203efac6b27aa8a8d8c29c3ccbca50f034323067924"
  protocol: "6b1516ce9ace32b05d345de9d7f703fbe5394cb4c4947539d82f5fe4e0ca8e9f"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: "flooded"
  error_bound_log2: -58.23
  false_matches_log2: null
  flooding_bits: 48
  hashing_failure_log2: -58.23
  security_bits: 128
notes: ["The paper's SEAL8192-1 has a modulus of 226 bits, above the 218 that 128-bit security allows. The preset has 196, and a special prime of 22."]
may_fall_back: false
