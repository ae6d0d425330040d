//! Checks the hand-written part of `include/kernlet.h` against the library, with the C compiler.

use super::std::io::Write;
use super::std::prelude::rust_2024::*;
use super::std::process::{Command, Stdio};
use super::std::{format, vec};
use crate::capi::boundary::{RawBytes, RawDetail, RawGraph, RawRows, RawShape, RawView};
use crate::capi::int8::RawLayer;
use crate::capi::rank::RawRankOptions;
use crate::capi::training::RawAdam;
use crate::{Graph, Rng};

/// Runs the C compiler on the header followed by `source`, and returns what it prints.
fn compile(flag: &str, source: &str) -> String {
    let header = concat!(env!("CARGO_MANIFEST_DIR"), "/include/kernlet.h");
    let mut compiler = Command::new("cc")
        .args(["-std=c11", "-P", flag, "-include", header, "-xc", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("this test needs a C compiler, cc");
    compiler.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = compiler.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn assert_in_c(facts: impl IntoIterator<Item = (String, usize)>) {
    let assertion = |(text, value)| format!("_Static_assert(({text}) == {value}, \"{text}\");\n");
    compile("-fsyntax-only", &facts.into_iter().map(assertion).collect::<String>());
}

/// The size and alignment of a struct, and the place and size of its fields.
macro_rules! layout {
    ($name:expr, $type:ty $(, $field:ident)*) => {{
        fn field_size<F>(_: fn(&$type) -> &F) -> usize {
            size_of::<F>()
        }
        let _ = field_size::<$type>;
        let name = $name;
        vec![
            (format!("sizeof({name})"), size_of::<$type>()),
            (format!("_Alignof({name})"), align_of::<$type>()),
            $(
                (format!("offsetof({name}, {})", stringify!($field)), core::mem::offset_of!($type, $field)),
                (format!("sizeof((({name} *)0)->{})", stringify!($field)), field_size(|raw| &raw.$field)),
            )*
        ]
    }};
}

#[test]
fn layouts_match() {
    let mut facts = [
        layout!("kl_graph", RawGraph),
        layout!("kl_rng", Rng),
        layout!("kl_detail", RawDetail, status, argument, axis, expected, actual),
        layout!("kl_view_u8", RawView<u8, false>, data, len, offset, ndim, shape, strides),
        layout!("kl_view_mut_f64", RawView<f64, true>, data, len, offset, ndim, shape, strides),
        layout!("kl_rows_f32", RawRows, data, rows, width, stride),
        layout!("kl_rows_mut_f32", RawRows, data, rows, width, stride),
        layout!("kl_rows_i32", RawRows, data, rows, width, stride),
        layout!("kl_rows_mut_i32", RawRows, data, rows, width, stride),
        layout!("kl_rows_i8", RawBytes, scale, zero_point),
        layout!("kl_rows_mut_i8", RawBytes, scale, zero_point),
        layout!(
            "kl_layer_i8",
            RawLayer,
            inputs,
            outputs,
            weights,
            scales,
            bias,
            input_scale,
            output_scale,
            low,
            high
        ),
        layout!("kl_shape", RawShape, len, ndim, shape),
        layout!("kl_adam_f32", RawAdam<f32>, learning_rate, beta1, beta2, epsilon, weight_decay),
        layout!("kl_adam_f64", RawAdam<f64>, learning_rate, beta1, beta2, epsilon, weight_decay),
        layout!("kl_rank_options", RawRankOptions, method, nan, descending, pct),
    ]
    .concat();
    // SAFETY: an `Rng` is two words.
    let words: [u64; 2] = unsafe { core::mem::transmute(Rng::from_state(2, 1).unwrap()) };
    facts.push(("offsetof(kl_rng, state)".into(), 8 * usize::from(words[0] != 2)));
    assert_in_c(facts);
}

#[test]
fn values_match() {
    let mut facts = vec![
        ("KL_NO_EDGE".into(), crate::NO_EDGE as usize),
        ("KL_NO_LABEL".into(), crate::NO_LABEL as usize),
        ("KL_MAX_AXES".into(), crate::MAX_AXES),
    ];
    let version = env!("CARGO_PKG_VERSION");
    for (part, number) in ["MAJOR", "MINOR", "PATCH"].iter().zip(version.split('.')) {
        facts.push((format!("KL_VERSION_{part}"), number.parse().unwrap()));
    }
    assert!(compile("-E", "KL_VERSION").trim_end().ends_with(&format!("\"{version}\"")));
    assert_in_c(facts);
}

#[test]
fn scratch_macros_match() {
    let lens = [0, 1, 31, 32, 33, 63, 64, 65, 2047, 2048, 2049, 100_000];
    // Sums as arguments, so that a missing parenthesis shows.
    assert_in_c(lens.into_iter().flat_map(|n| {
        [
            (format!("KL_GRAPH_STORAGE_LEN(3 + 4, {n} + 0)"), Graph::storage_len(7, n)),
            (format!("KL_GRAPH_SCRATCH_LEN(0 + {n})"), Graph::scratch_len(n)),
            (format!("KL_GCN_NORM_SCRATCH_LEN(0 + {n})"), crate::gcn_norm_scratch_len(n)),
            (
                format!("KL_RADIUS_GRAPH_STORAGE_LEN(0 + {n}, 1 + 2)"),
                crate::radius_graph_storage_len(n, 3),
            ),
            (format!("KL_RANK_SCRATCH_LEN(0 + {n})"), crate::rank_scratch_len(n)),
            (format!("KL_RANK_FAST_SCRATCH_LEN(0 + {n})"), crate::rank_fast_scratch_len(n)),
            (format!("KL_SPEARMAN_SCRATCH_LEN(0 + {n})"), crate::spearman_scratch_len(n)),
            (
                format!("KL_SPEARMAN_MATRIX_SCRATCH_LEN({n} + 0, 2 + 3)"),
                crate::spearman_matrix_scratch_len(n, 5),
            ),
        ]
    }));
}
