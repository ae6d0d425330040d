version: "0.2.0"
description: Heap-free tensor and graph kernels, for the RISC-V chips
license: MIT OR Apache-2.0
dependencies:
  idf: ">=5.0"
