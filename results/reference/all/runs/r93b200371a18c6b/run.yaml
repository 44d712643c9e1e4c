format_version: 1
protocol: "jsz22"
preset: null
large_size: 65536
small_sizes: [1024]
synthetic: true
item_bits: 128
parameters:
  hashing.bins: 75387
  hashing.functions: 3
  hashing.max_evictions: 1024
  options.group: "gls254"
  options.item_bytes: 16
threads:
  large: 1
  small: 1
sets:
  large: "sa2826fa77b22057"
  small: ["se5a94b1bddbf174"]
link:
  up: 10000000.0
  down: 10000000.0
  rtt: 0.08
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "2f8409e1b3af3393fc953203efac6b27aa8a8d8c29c3ccbca50f034323067924"
  protocol: "c5581079c699f9d14f8e20f13ab3f8b064a73bbc4d4909905c2573804b20aa2c"
result: "union"
output_party: "large"
guarantees:
  circuit_privacy: null
  error_bound_log2: -42.14
  false_matches_log2: -43.31
  flooding_bits: null
  hashing_failure_log2: -43.0
  security_bits: 128
notes: []
may_fall_back: false
