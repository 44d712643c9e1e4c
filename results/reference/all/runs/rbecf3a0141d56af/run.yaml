format_version: 1
protocol: "dopsi"
preset: "paper"
large_size: 4096
small_sizes: [2048]
synthetic: true
item_bits: 128
parameters:
  fhe.ring_degree: 32768
  fhe.security: "standard"
  fhe.towers: 14
  hashing.bins: 4096
  hashing.functions: 3
  options.merge: 1
  options.npm: "probabilistic"
held_sizes: [2320]
servers: [{"count": 2000, "large_size": 4096, "slowdown": 1.0}]
dropouts: 0
extrapolate: true
fanout: 4
live_servers: 1
threshold: 1000
topology: "tree"
links:
  leader:
    up: 200000000.0
    down: 200000000.0
    rtt: 0.08
    jitter: 0.0
    loss: 0.0
    tcp: "warm"
  client:
    up: 200000000.0
    down: 200000000.0
    rtt: 0.08
    jitter: 0.0
    loss: 0.0
    tcp: "warm"
  servers: [{"count": 2000, "link": {"up": 200000000.0, "down": 200000000.0, "rtt": 0.08, "jitter": 0.0, "loss": 0.0, "tcp": "warm"}}]
threads:
  large: 1
  small: 1
sets:
  large: "s0e8e8429a4e3db4"
  small: ["s161d4ee839c561a"]
link:
  up: 200000000.0
  down: 200000000.0
  rtt: 0.08
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "2f8409e1b3af3393fc953203efac6b27aa8a8d8c29c3ccbca50f034323067924"
  protocol: "61ca0e86f561334a7d42d7566cd1eeb622341caa862c4b1487692e7cb8d25ad6"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: "flooded"
  error_bound_log2: -37.02
  false_matches_log2: -37.03
  flooding_bits: 70
  hashing_failure_log2: -43.99
  noise_headroom_bits: 93
  security_bits: 128
notes: ["The run expects up to 2^-37 false matches, which takes its errors past 2^-40. The probabilistic NPM errs once in 2^64 comparisons, and the exact one never.", "1 of the 2000 servers are live. The others stand in: they reply and decrypt for real, and borrow the time of their evaluation."]
figures:
  ciphertext_bytes: 6881280
  depth: 19
  modulus_bits: 840
  plain_modulus: 65537
  query_tables: 1
  table_columns: 32
disk_bytes: 165150720
may_fall_back: false
