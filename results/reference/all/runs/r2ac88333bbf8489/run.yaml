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
  large: "s8e5595003d4e122"
  small: ["sf23d5709e36cef6", "s8bf46e3efef62b0", "s9d0519a915a7e60", "sdcfc596d236c147"]
link:
  up: 10000000000.0
  down: 10000000000.0
  rtt: 0.0002
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "emulated"
sources:
  shared: "36e347d85c0e1d69e2ffa3542ccb04c5a8b76d0f0c501b41f7b92c26277362e5"
  protocol: "e8d4bf12321a00a35a838daedfb7da053f90217be37b8e8832a69c22e5f8cf4e"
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
