//! Detection agrees with the standard library's, and every backend that it offers runs.

use kernlet::{Backend, Graph, Message, Reduce, View, ViewMut, gspmm};

#[test]
fn available_backends_match_the_cpu() {
    let mut expected = Vec::new();
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        if cfg!(feature = "avx512") && has!("avx512f") && has!("avx512vl") && has!("avx512dq") {
            expected.push("avx512");
        }
        if has!("avx2") && has!("fma") {
            expected.push("avx2");
        }
    }
    if cfg!(target_arch = "aarch64") {
        expected.push("neon");
    }
    expected.push(if cfg!(all(target_arch = "arm", feature = "dsp")) { "dsp" } else { "scalar" });
    assert_eq!(Backend::available().map(Backend::name).collect::<Vec<_>>(), expected);
    assert_eq!(Backend::detect().to_string(), expected[0]);
    assert_eq!(Backend::default(), Backend::detect());
    assert_eq!(Backend::detect() == Backend::SCALAR, expected.len() == 1);
    // Runs under an emulated CPU say which backend it must get.
    if let Ok(name) = std::env::var("KERNLET_EXPECT_BACKEND") {
        assert_eq!(Backend::detect().name(), name);
    }
}

#[test]
fn every_available_backend_runs() {
    let graph = Graph::from_csr(2, &[0, 2], &[0, 1]).unwrap();
    let message = Message::CopyLhs(View::new(&[1.5f32; 80], &[2, 40]).unwrap());
    for backend in Backend::available() {
        let mut out = [0.0; 40];
        gspmm(backend, &graph, message, Reduce::Sum, ViewMut::new(&mut out, &[1, 40]).unwrap())
            .unwrap();
        assert_eq!(out, [3.0; 40], "{backend}");
    }
}
