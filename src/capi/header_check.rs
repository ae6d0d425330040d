//! Checks `include/kernlet.h` against the exports, with the system's C compiler.

extern crate std;

use std::collections::BTreeSet;
use std::io::Write;
use std::prelude::rust_2024::*;
use std::process::{Command, Stdio};
use std::{format, vec};

use super::enums::RawRankOptions;
use super::handle::RawGraph;
use super::learning::RawAdam;
use super::view::{RawShape, RawView};
use super::{enums, exports, status};
use crate::{Graph, Rng};

const NUMBERS: [&str; 10] = ["f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"];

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

/// How C spells the type that Rust calls `name`.
fn c_type(name: &str) -> String {
    if let Some(target) = name.strip_prefix("*const ") {
        return format!("const {}*", c_type(target));
    }
    if let Some(target) = name.strip_prefix("*mut ") {
        return format!("{}*", c_type(target));
    }
    let name = name.rsplit("::").next().unwrap();
    if let Some(element) = name.strip_prefix("RawAdam<") {
        return format!("kl_adam_{}", element.trim_end_matches('>'));
    }
    match name.strip_prefix("RawView<").and_then(|params| params.split_once(", ")) {
        Some((element, "true>")) => format!("kl_view_mut_{element}"),
        Some((element, _)) => format!("kl_view_{element}"),
        None => match (name, name.split_at(1)) {
            ("f32", _) => "float".into(),
            ("f64", _) => "double".into(),
            ("usize", _) => "size_t".into(),
            (_, ("i", bits)) => format!("int{bits}_t"),
            (_, ("u", bits)) => format!("uint{bits}_t"),
            _ => format!("kl{}", snake_case(name.trim_start_matches("Raw"))),
        },
    }
}

/// With an underscore in front.
fn snake_case(name: &str) -> String {
    let spell =
        |c: char| if c.is_uppercase() { format!("_{}", c.to_lowercase()) } else { c.into() };
    name.chars().map(spell).collect()
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn prototypes_match_down_to_the_argument_names() {
    let _: extern "C" fn(i32) -> *const core::ffi::c_char = exports::kl_status_text;
    let _: [extern "C" fn() -> *const core::ffi::c_char; 2] =
        [exports::kl_version, exports::kl_backend_name];
    let _: extern "C" fn(usize) -> usize = exports::kl_rank_fast_scratch_len;
    let mut exported = vec![
        "const char *kl_status_text(kl_status status)".to_owned(),
        "const char *kl_version(void)".into(),
        "const char *kl_backend_name(void)".into(),
        "size_t kl_rank_fast_scratch_len(size_t lane_len)".into(),
    ];
    exports::operators(|name, args| {
        let args: Vec<_> = args.iter().map(|(name, kind)| c_type(kind) + name).collect();
        exported.push(format!("kl_status {name}({})", args.join(",")));
    });
    let exported: BTreeSet<_> = exported.iter().map(|text| without_spaces(text)).collect();

    let header = compile("-E", "");
    let statements =
        header.split_inclusive([';', '{', '}']).filter_map(|text| text.strip_suffix(");"));
    let declared: BTreeSet<_> = statements
        .filter(|text| text.contains("kl_"))
        .map(|text| without_spaces(text) + ")")
        .collect();
    let missing: Vec<_> = exported.difference(&declared).collect();
    let extra: Vec<_> = declared.difference(&exported).collect();
    assert!(
        missing.is_empty() && extra.is_empty(),
        "not declared: {missing:#?}\nnot exported: {extra:#?}"
    );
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
        layout!("kl_shape", RawShape, len, ndim, shape),
        layout!("kl_adam_f32", RawAdam<f32>, learning_rate, beta1, beta2, epsilon, weight_decay),
        layout!("kl_adam_f64", RawAdam<f64>, learning_rate, beta1, beta2, epsilon, weight_decay),
        layout!("kl_rank_options", RawRankOptions, method, nan, descending, pct),
    ]
    .concat();
    // SAFETY: an `Rng` is two words.
    let words: [u64; 2] = unsafe { core::mem::transmute(Rng::from_state(2, 1).unwrap()) };
    facts.push(("offsetof(kl_rng, state)".into(), 8 * usize::from(words[0] != 2)));
    for view in
        NUMBERS.iter().flat_map(|name| [format!("kl_view_{name}"), format!("kl_view_mut_{name}")])
    {
        facts.extend(layout!(&view, RawView<u8, true>, data, len, offset, ndim, shape, strides));
        let element = c_type(view.rsplit('_').next().unwrap());
        let qualifier = if view.contains("mut") { "" } else { "const" };
        facts.push((format!("_Generic((({view} *)0)->data, {qualifier} {element} *: 1)"), 1));
    }
    assert_in_c(facts);
}

#[test]
fn values_match() {
    let status_name =
        |status| format!("KL_ERR{}", snake_case(&format!("{status:?}")).to_uppercase());
    let mut facts: Vec<_> =
        status::ALL.iter().map(|&code| (status_name(code), code as usize)).collect();
    facts.extend(enums::ALL.iter().map(|&(name, value)| (name.into(), value as usize)));
    facts.push(("KL_OK".into(), 0));
    // After preprocessing, the only names that start so are those of enums.
    let header = compile("-E", "");
    let words = header.split(|c: char| !c.is_alphanumeric() && c != '_');
    let declared: BTreeSet<_> = words.filter(|word| word.starts_with("KL_")).collect();
    assert_eq!(declared, facts.iter().map(|(name, _)| name.as_str()).collect());

    facts.push(("KL_NO_EDGE".into(), crate::NO_EDGE as usize));
    facts.push(("KL_NO_LABEL".into(), crate::NO_LABEL as usize));
    facts.push(("KL_MAX_AXES".into(), crate::MAX_AXES));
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
