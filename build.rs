//! Refuses a feature whose instructions the target cannot have.
//!
//! The assembly loops name their own CPU, so they would assemble for any target and fault on the
//! device. Stable Rust has no `cfg` that tells Arm's architectures apart.

use std::env;

const WITHOUT_DSP_OR_FPU: [&str; 5] = ["v4t", "v5te", "v6m", "v7m", "v8m.base"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = env::var("TARGET").unwrap_or_default();
    let architecture = target.split('-').next().unwrap_or_default();
    let Some(version) = architecture.strip_prefix("thumb").or(architecture.strip_prefix("arm"))
    else {
        return;
    };
    let is_basic = WITHOUT_DSP_OR_FPU.contains(&version);
    for (feature, is_absent) in
        [("helium", !version.ends_with("m.main")), ("dsp", is_basic), ("fpu", is_basic)]
    {
        if is_absent && env::var_os(format!("CARGO_FEATURE_{}", feature.to_uppercase())).is_some() {
            println!(
                "cargo::error=no core of {target} has the instructions of kernlet's feature \
                 `{feature}`. Turn the feature off, or build for your core's own target"
            );
        }
    }
}
