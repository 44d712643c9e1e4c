# The study as psilab resolved it. It runs as it stands. Edit a copy: psilab rewrites this file.
title: A results folder of format 1
seed: 1
repeats: 1
experiments:
  two-parties:
    sets: {large: 1000, small: 10}
    network: wan-100
    repeats: 2
    cases:
    - {protocol: cm25}
    - {protocol: ra18, preset: paper}
  union:
    protocol: tclz23
    preset: sym
    fidelity: modelled
    sets: {large: 100, small: 10}
  servers:
    protocol: dopsi
    fidelity: modelled
    servers: 2
    sets: {large: 16, small: 4}
    fhe: {security: none}
  curve:
    kind: cuckoo
    trials: 256
    hashing: {bins: 64}
    sweep:
      items: [40, 50]
