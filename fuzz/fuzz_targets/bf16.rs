#![no_main]

kernlet_fuzz::target!(bf16);
