//! Reads the results of other libraries from `tests/fixtures`.

use serde_json::Value;

use crate::cases::{Element, Tensor};

/// The cases under `group` in a fixture file. There is at least one.
pub fn cases(file: &str, group: &str) -> Vec<Value> {
    let path = format!("{}/tests/fixtures/{file}.json", env!("CARGO_MANIFEST_DIR"));
    let root: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let cases = root[group].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

/// JSON has no NaN or infinity, so those are strings.
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
}

pub fn count(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// An array, stored as its shape and its row-major values.
pub fn tensor<T: Element>(value: &Value) -> Tensor<T> {
    let shape: Vec<_> = value[0].as_array().unwrap().iter().map(count).collect();
    let values: Vec<_> = value[1].as_array().unwrap().iter().map(|x| T::of(number(x))).collect();
    Tensor::new(&shape, &values)
}
