#![no_main]

kernlet_fuzz::target!(layer_norm);
