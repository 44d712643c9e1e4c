format_version: 1
protocol: "cm25"
preset: "fast-intersection"
large_size: 911705
small_sizes: [64, 64, 64, 64]
synthetic: true
item_bits: 32
parameters:
  fhe.coeff_bits: [27, 27, 27, 28]
  fhe.flooding_bits: 27
  fhe.plain_modulus: 40961
  fhe.receiver_coeff_bits: [27, 27, 27, 28]
  fhe.receiver_ring_degree: 4096
  fhe.ring_degree: 4096
  hashing.bins: 1048576
  hashing.functions: 4
  hashing.max_evictions: 1024
  hashing.tables: 1
  options.packed: true
threads:
  large: 1
  small: 1
sets:
  large: "s6591f598eba379d"
  small: ["sd12bf4220f9cae4", "s3da7540877e111b", "s1a76b52f6ed67a4", "sada6729fccf3502"]
link:
  up: 10000000000.0
  down: 10000000000.0
  rtt: 0.0002
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "emulated"
sources:
  shared: "2f8409e1b3af3393fc953203efac6b27aa8a8d8c29c3ccbca50f034323067924"
  protocol: "efe79f9aa648e3936e3d65d63eb3b9052120a93e24344a438969cda43593eb5a"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: "flooded"
  error_bound_log2: -90.51
  false_matches_log2: null
  flooding_bits: 27
  hashing_failure_log2: -209.57
  security_bits: 128
notes: ["These moduli flood by 27 bits, short of the 40 that full circuit privacy takes."]
may_fall_back: true
