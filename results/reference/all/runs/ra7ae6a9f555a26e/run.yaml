format_version: 1
protocol: "baldi"
preset: null
large_size: 1048576
small_sizes: [5535]
synthetic: true
item_bits: 32
parameters:
  options.group: "gls254"
  options.mask_bits: 74
threads:
  large: 1
  small: 1
sets:
  large: "s177c0e31b94da97"
  small: ["scbd43a405d4dd1b"]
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
  protocol: "35ece83944f216de2794bf9de06bc32e7991cec6dcdb002c655163e79ca77af4"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: null
  error_bound_log2: -41.56
  false_matches_log2: -41.56
  flooding_bits: null
  hashing_failure_log2: null
  security_bits: 128
notes: []
may_fall_back: false
