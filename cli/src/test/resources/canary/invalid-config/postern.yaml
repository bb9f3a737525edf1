canarykey: 1
