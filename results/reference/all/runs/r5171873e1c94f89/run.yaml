format_version: 1
protocol: "dopsi"
preset: "paper"
large_size: 65536
small_sizes: [1]
synthetic: true
item_bits: 128
parameters:
  fhe.ring_degree: 32768
  fhe.security: "standard"
  fhe.towers: 14
  hashing.bins: 1
  hashing.functions: 3
  options.merge: 1
  options.npm: "exact"
held_sizes: [65536]
servers: [{"count": 1, "large_size": 65536, "slowdown": 1.0}]
dropouts: 0
extrapolate: false
fanout: null
live_servers: 1
threshold: 2
topology: "star"
links:
  leader:
    up: null
    down: null
    rtt: 0.0
    jitter: 0.0
    loss: 0.0
    tcp: "warm"
  client:
    up: null
    down: null
    rtt: 0.0
    jitter: 0.0
    loss: 0.0
    tcp: "warm"
  servers: [{"count": 1, "link": {"up": null, "down": null, "rtt": 0.0, "jitter": 0.0, "loss": 0.0, "tcp": "warm"}}]
threads:
  large: 1
  small: 1
sets:
  large: "sa2826fa77b22057"
  small: ["sf80ec326af2329f"]
link:
  up: null
  down: null
  rtt: 0.0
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
  error_bound_log2: -50.0
  false_matches_log2: null
  flooding_bits: 76
  hashing_failure_log2: null
  noise_headroom_bits: 93
  security_bits: 128
notes: []
figures:
  ciphertext_bytes: 6881280
  depth: 20
  modulus_bits: 840
  plain_modulus: 65537
  query_tables: 1
  table_columns: 65536
disk_bytes: 110100480
may_fall_back: false
