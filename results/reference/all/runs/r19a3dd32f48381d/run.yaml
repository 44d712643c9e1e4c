format_version: 1
protocol: "clr17"
preset: "SEAL8192-1"
large_size: 16777216
small_sizes: [5535]
synthetic: true
item_bits: 32
parameters:
  fhe.coeff_bits: [49, 49, 49, 49, 22]
  fhe.flooding_bits: 47
  fhe.plain_modulus: 8519681
  fhe.ring_degree: 8192
  hashing.bins: 8192
  hashing.functions: 3
  hashing.max_evictions: 1024
  options.item_slots: 1
  options.output: "small"
  options.partitions: 256
  options.window: 1
threads:
  large: 1
  small: 1
sets:
  large: "s24db648cd7721ee"
  small: ["s0e6a65890c8d803"]
link:
  up: 10000000000.0
  down: 10000000000.0
  rtt: 0.0002
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "36e347d85c0e1d69e2ffa3542ccb04c5a8b76d0f0c501b41f7b92c26277362e5"
  protocol: "49afa42da86a369f88ae021187e2a83a20b8424d2313448702069920cf004241"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: "flooded"
  error_bound_log2: -58.23
  false_matches_log2: null
  flooding_bits: 47
  hashing_failure_log2: -58.23
  security_bits: 128
notes: ["The paper's SEAL8192-1 has a modulus of 226 bits, above the 218 that 128-bit security allows. The preset has 196, and a special prime of 22."]
may_fall_back: false
