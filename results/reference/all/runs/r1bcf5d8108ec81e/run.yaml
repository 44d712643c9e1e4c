format_version: 1
protocol: "dopsi-pepsi"
preset: "paper"
large_size: 1048576
small_sizes: [2048]
synthetic: true
item_bits: 80
parameters:
  fhe.ring_degree: 16384
  fhe.security: "standard"
  fhe.towers: 6
  hashing.bins: 4096
  hashing.functions: 3
  options.weight: 32
held_sizes: [2387]
servers: [{"count": 1024, "large_size": 1048576, "slowdown": 1.0}]
dropouts: 0
extrapolate: true
fanout: null
live_servers: 1
threshold: 512
topology: "star"
links:
  leader:
    up: 10000000000.0
    down: 10000000000.0
    rtt: 0.0002
    jitter: 0.0
    loss: 0.0
    tcp: "warm"
  client:
    up: 10000000000.0
    down: 10000000000.0
    rtt: 0.0002
    jitter: 0.0
    loss: 0.0
    tcp: "warm"
  servers: [{"count": 1024, "link": {"up": 10000000000.0, "down": 10000000000.0, "rtt": 0.0002, "jitter": 0.0, "loss": 0.0, "tcp": "warm"}}]
threads:
  large: 1
  small: 1
sets:
  large: "s3e25e7e09336ab6"
  small: ["sb0d88a246d0dfb3"]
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
  protocol: "e014fced825c9f9eecda8ae87a3a3105b387d3f294fc8c25221a59f048a370d0"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: "flooded"
  error_bound_log2: -43.97
  false_matches_log2: null
  flooding_bits: 59
  hashing_failure_log2: -43.99
  noise_headroom_bits: 81
  security_bits: 128
notes: ["1 of the 1024 servers are live. The others stand in: they reply and decrypt for real, and borrow the time of their evaluation."]
figures:
  ciphertext_bytes: 1474560
  depth: 7
  modulus_bits: 360
  plain_modulus: 65537
  query_tables: 1
  table_columns: 1040
disk_bytes: 787415040
may_fall_back: false
