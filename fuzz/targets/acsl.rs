#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| quod_fuzz::run(bytes, quod_fuzz::acsl));
