#![no_main]

kernlet_fuzz::target!(attention);
