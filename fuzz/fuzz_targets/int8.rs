#![no_main]

kernlet_fuzz::target!(int8);
