format_version: 1
protocol: "clr17"
preset: "SEAL8192-2"
large_size: 1048576
small_sizes: [4]
synthetic: true
item_bits: 32
parameters:
  fhe.coeff_bits: [48, 47, 47, 47, 29]
  fhe.flooding_bits: 78
  fhe.plain_modulus: 8519681
  fhe.ring_degree: 8192
  hashing.bins: 8192
  hashing.functions: 3
  hashing.max_evictions: 1024
  options.item_slots: 1
  options.output: "small"
  options.partitions: 32
  options.window: 3
threads:
  large: 1
  small: 1
sets:
  large: "s177c0e31b94da97"
  small: ["s8228966dd58383e"]
link:
  up: 100000000.0
  down: 100000000.0
  rtt: 0.08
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
  error_bound_log2: -51.88
  false_matches_log2: null
  flooding_bits: 78
  hashing_failure_log2: -51.88
  security_bits: 128
notes: []
may_fall_back: false
