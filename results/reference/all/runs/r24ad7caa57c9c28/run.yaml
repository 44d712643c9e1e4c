format_version: 1
protocol: "cm25"
preset: "fast-intersection"
large_size: 56981
small_sizes: [64]
synthetic: true
item_bits: 28
parameters:
  fhe.coeff_bits: [27, 27, 27, 28]
  fhe.flooding_bits: 0
  fhe.plain_modulus: 40961
  fhe.receiver_coeff_bits: [27, 27, 27, 28]
  fhe.receiver_ring_degree: 4096
  fhe.ring_degree: 4096
  hashing.bins: 65536
  hashing.functions: 4
  hashing.max_evictions: 1024
  hashing.tables: 1
  options.packed: false
  options.receiver_partitioning: 0
  options.sender_partitioning: 0
threads:
  large: 1
  small: 1
sets:
  large: "sd4d732038d19995"
  small: ["s3f3b650c5922ae2"]
link:
  up: 10000000000.0
  down: 10000000000.0
  rtt: 0.0002
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "2f8409e1b3af3393fc953203efac6b27aa8a8d8c29c3ccbca50f034323067924"
  protocol: "efe79f9aa648e3936e3d65d63eb3b9052120a93e24344a438969cda43593eb5a"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: "none"
  error_bound_log2: -86.6
  false_matches_log2: null
  flooding_bits: 0
  hashing_failure_log2: -165.57
  security_bits: 128
notes: ["These moduli leave no room for flooding, so the run has no circuit privacy."]
may_fall_back: false
