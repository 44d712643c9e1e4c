format_version: 1
protocol: "jsz22"
preset: null
large_size: 1024
small_sizes: [1024]
synthetic: true
item_bits: 128
parameters:
  hashing.bins: 1256
  hashing.functions: 3
  hashing.max_evictions: 1024
  options.group: "gls254"
  options.item_bytes: 16
threads:
  large: 1
  small: 1
sets:
  large: "s6895b4c6c3f7374"
  small: ["s89de25c0953dc77"]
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
  protocol: "c5581079c699f9d14f8e20f13ab3f8b064a73bbc4d4909905c2573804b20aa2c"
result: "union"
output_party: "large"
guarantees:
  circuit_privacy: null
  error_bound_log2: -41.48
  false_matches_log2: -41.85
  flooding_bits: null
  hashing_failure_log2: -43.64
  security_bits: 128
notes: []
may_fall_back: false
