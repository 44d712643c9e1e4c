# A first look, in about a minute: recurrent PSI (cm25) on shaped links.
title: Recurrent PSI at a glance

defaults:
  protocol: cm25
  sets: {large: 2^16, small: 16, item_bits: 32}
  network: wan-100

experiments:
  variants:
    label: The paper's two presets, and packed queries
    cases:
      - {preset: fast-setup}
      - {preset: fast-intersection}
      - {options.packed: true}
    sweep:
      sets.small: [4, 16, 64]

  links:
    label: The same query on three links
    cases:
      - {preset: fast-intersection}
      - {options.packed: true}
    sweep:
      network: [lan, wan-100, wan-10]

  failure-curve:
    label: How often cuckoo hashing fails
    kind: cuckoo
    hashing: {functions: 3, bins: 8192, max_evictions: 150}
    trials: 2^15
    options: {estimate_trials: 256}
    sweep:
      items: [5535, 6200, 6600, 6800, 7000]
