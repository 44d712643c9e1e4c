# The study as psilab resolved it. To run it, put the files that it names beside it.
title: Set intersection over many servers (dopsi26), measured again
seed: 1
repeats: 1
defaults:
  protocol: dopsi
  preset: paper
  sets: {large: 2^20, small: 2048}
  live_servers: 1
  extrapolate: true
  network: lan
  model_above: 1 min
  timeout: 2 h
experiments:
  headline:
    label: The runs behind the paper's claims
    compare_with: [dopsi26-table2, dopsi26-table6, dopsi26-table7]
    repeats: 5
    servers: 1024
    cases:
    - {model_above: 1 h}
    - {sets.small: 1}
    - {protocol: dopsi-apsi}
    - {protocol: dopsi-pepsi}
    - {servers: 1, sets.small: 1, options.npm: none}
    - {servers: 1, sets.small: 1, options.npm: probabilistic}
  headline-8192:
    label: 8,192 servers in the paper's star, and in our tree
    compare_with: [dopsi26-table6]
    servers: 8192
    cases:
    - {topology: star, network: lan, model_above: 1 h}
    - {topology: star, network: wan-200}
    - {topology: tree, network: lan}
    - {topology: tree, network: wan-200, model_above: 1 d}
  baselines:
    label: DO-PSI and its baselines
    compare_with: [dopsi26-table2, dopsi26-table3, dopsi26-table4, 
        dopsi26-table6, dopsi26-table7]
    sweep:
      protocol: [dopsi, dopsi-apsi, dopsi-pepsi]
      sets.small: [1, 2048]
      servers: [16, 64, 256, 1024]
      network: [lan, wan-200]
  koirala:
    label: The baseline of Koirala et al.
    compare_with: [dopsi26-table3, dopsi26-table4, dopsi26-table7]
    protocol: dopsi-koirala
    sets: {small: 1}
    sweep:
      servers: [16, 64, 256, 1024]
      network: [lan, wan-200]
  apsi-rings:
    label: The baseline APSI at the other numbers of servers
    compare_with: [dopsi26-table4]
    protocol: dopsi-apsi
    sets: {small: 1}
    sweep:
      servers: [32, 128, 512]
  one-server:
    label: One server's time, by equality test
    compare_with: [dopsi26-table6]
    servers: 1
    sets: {small: 1}
    sweep:
      options.npm: [none, exact, probabilistic]
      sets.large: [2^15, 2^16, 2^17, 2^18, 2^19, 2^20, 2^21, 2^22, 2^23, 2^24]
  many-servers:
    label: The other numbers of servers
    compare_with: [dopsi26-table6]
    sweep:
      servers: [32, 128, 512, 2048, 4096]
      network: [lan, wan-200]
  poly:
    label: Our own protocol, dopsi-poly, on the same job
    repeats: 5
    sets: {item_bits: 128}
    servers: 1024
    network: wan-200
    cases:
    - {protocol: dopsi-poly, preset: auto, topology: tree}
    - {protocol: dopsi}
  dopsi26-bins:
    kind: bin-load
    label: Bin loads at dopsi26's sizes
    compare_with: [dopsi26-table5]
    hashing: {functions: 3}
    sweep:
      hashing.bins: [2048, 4096]
      items: [2^15, 2^16, 2^17, 2^18, 2^19, 2^20, 2^21, 2^22, 2^23]
  published-sizes:
    kind: cuckoo
    label: The paper's table sizes, with and without distinct locations
    compare_with: [cuckoo-parameters]
    trials: 2^10
    cases:
    - items: 2048
      hashing: {functions: 3, bins: 4096}
    sweep:
      hashing.distinct: [false, true]
