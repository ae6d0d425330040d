//! What the examples share: data, and how they report a failure.

#![allow(dead_code, reason = "each example uses a part")]

pub mod array;
pub mod dataset;
mod karate;
pub mod npy;

use std::process::ExitCode;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Prints a failure as one line.
pub fn exit_code(outcome: Result<()>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
